// The neurons that are in the most cliques of one order
// $order: integer = 2  the order; 2 is triangles
// $complex: text = null  a complex's key or description; by default that of the latest run
// $limit: integer = 20  the most rows
// Needs: complex topology
// Example: order=5
MATCH (complex:Complex)-[:FromRun]->(run:Run)
WHERE complex.key = $complex
  OR complex.analysis = 'topology' AND ($complex IS NULL OR complex.description = $complex)
WITH complex ORDER BY run.started DESC LIMIT 1
MATCH (complex)<-[member:InComplex]-(n:Segment)
WITH complex, n, member.cliques[$order] AS cliques
WHERE $order >= 0 AND toFloat(cliques) > 0
// Counts past 2^63 are text, which sorts as a number by its length first.
WITH complex, n, cliques ORDER BY size(toString(cliques)) DESC, cliques DESC, n.name LIMIT $limit
RETURN n.name AS name, n.type AS type, cliques,
  toFloat(cliques) / toFloat(complex.cliques[$order]) AS share, complex.description AS complex
