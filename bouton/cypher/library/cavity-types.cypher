// The cell types that lie on the most cavities
// $order: integer = 1  the cavities' order
// $complex: text = null  a complex's key or description; by default the latest whole basis
// $limit: integer = 100  the most rows
// Needs: complex cavities
// Example: order=1 limit=10
MATCH (complex:Complex {analysis: 'cavities'})-[:FromRun]->(run:Run)
WHERE $complex IS NULL OR $complex IN [complex.key, complex.description]
WITH complex ORDER BY complex.through IS NOT NULL, run.started DESC LIMIT 1
MATCH (complex)-[:HasCavity]->(cavity:Cavity {order: $order})-[:Includes]->(n:Segment)
WHERE n.type IS NOT NULL
RETURN n.type AS type, count(DISTINCT cavity) AS cavities, count(DISTINCT n) AS cellsOnCavities,
  complex.description AS complex
ORDER BY cavities DESC, type LIMIT $limit
