// The heaviest stored cliques that hold a neuron, with the signs of all connections within each
// $name: text  the neuron
// $order: integer = null  only this order
// $complex: text = null  a complex's key or description; by default that of the latest run
// $limit: integer = 20  the most rows
// Needs: complex cliques
// Example: name=AVAL limit=5
MATCH (n:Segment {name: $name})-[:InComplex]->(complex:Complex)-[:FromRun]->(run:Run)
USING INDEX n:Segment(name)
WHERE complex.analysis = 'cliques'
  AND ($complex IS NULL OR $complex IN [complex.key, complex.description])
WITH n, complex ORDER BY run.started DESC LIMIT 1
MATCH (n)<-[:Includes]-(clique)
WITH DISTINCT complex, clique
WHERE clique:Clique AND clique.key STARTS WITH complex.key AND ($order IS NULL OR clique.order = $order)
WITH complex, clique ORDER BY clique.weight DESC, clique.order DESC, clique.key LIMIT $limit
WITH *, COLLECT { MATCH (clique)-[:Includes]->(cell) RETURN cell ORDER BY cell.name } AS cells
WITH *, COLLECT {
  UNWIND cells AS a UNWIND cells AS b
  MATCH (a)-[link:ConnectsTo]->(b) WHERE a <> b
  RETURN coalesce(link.sign, 0)
} AS signs
RETURN clique.key AS key, clique.order AS order, clique.weight AS weight,
  [cell IN cells | cell.name] AS cells, size([s IN signs WHERE s > 0]) AS excitatory,
  size([s IN signs WHERE s < 0]) AS inhibitory, size([s IN signs WHERE s = 0]) AS unsigned,
  complex.description AS complex
ORDER BY weight DESC, order DESC, key
