// The heaviest stored cliques that hold one of some cells, with the signs of all connections within each.
// $names: texts  the cells or types
// $limit: integer = 1000  the most rows
// Needs: complex cliques, in-complex cliques
// Example: names=AVA limit=5
MATCH (complex:Complex {analysis: 'cliques'})-[:FromRun]->(run:Run)
WITH complex ORDER BY run.started DESC LIMIT 1
CALL (complex) {
  MATCH (n:Segment)<-[:Includes]-(clique)
  WHERE n.name IN $names AND clique:Clique AND clique.key STARTS WITH complex.key
  RETURN DISTINCT clique
}
WITH complex, clique ORDER BY clique.weight DESC, clique.order DESC, clique.key LIMIT $limit
WITH *, COLLECT { MATCH (clique)-[:Includes]->(cell) RETURN cell ORDER BY cell.name } AS cells
WITH *, COLLECT {
  UNWIND cells AS a UNWIND cells AS b
  MATCH (a)-[link:ConnectsTo]->(b) WHERE a <> b
  RETURN coalesce(link.sign, 0)
} AS signs
RETURN clique.key AS key, clique.order AS order, clique.weight AS weight,
  size([s IN signs WHERE s > 0]) AS excitatory, size([s IN signs WHERE s < 0]) AS inhibitory,
  size([s IN signs WHERE s = 0]) AS unsigned, [cell IN cells | cell.name] AS cells,
  complex.description AS complex
ORDER BY weight DESC, order DESC, key
