// The holes that last over the widest range of weights, after `persistence`
// $order: integer = null  only this order
// $complex: text = null  a complex's key or description; by default that of the latest run
// $limit: integer = 100  the most rows
// Needs: complex persistence
// Example: order=1 limit=10
MATCH (complex:Complex {analysis: 'persistence'})-[:FromRun]->(run:Run)
WHERE $complex IS NULL OR $complex IN [complex.key, complex.description]
WITH complex ORDER BY run.started DESC LIMIT 1
MATCH (complex)-[:HasCavity]->(cavity:Cavity)
WHERE $order IS NULL OR cavity.order = $order
RETURN cavity.key AS key, cavity.order AS order, cavity.rank AS rank, cavity.born AS born,
  cavity.filled AS filled, cavity.lifetime AS lifetime, cavity.length AS length,
  cavity.cells AS cells
ORDER BY lifetime DESC, order, rank LIMIT $limit
