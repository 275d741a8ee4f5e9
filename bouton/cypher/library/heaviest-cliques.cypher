// The heaviest cliques that `bouton cliques` stored, with their neurons' types
// $order: integer = null  only this order
// $complex: text = null  a complex's key or description; by default that of the latest run
// $limit: integer = 20  the most rows
// Needs: complex cliques
// Example: limit=5
MATCH (complex:Complex {analysis: 'cliques'})-[:FromRun]->(run:Run)
WHERE $complex IS NULL OR $complex IN [complex.key, complex.description]
WITH complex ORDER BY run.started DESC LIMIT 1
MATCH (complex)-[:HasClique]->(clique:Clique)
WHERE $order IS NULL OR clique.order = $order
WITH complex, clique ORDER BY clique.weight DESC, clique.order DESC, clique.key LIMIT $limit
WITH *, COLLECT { MATCH (clique)-[:Includes]->(cell) RETURN cell ORDER BY cell.name } AS cells
RETURN clique.key AS key, clique.order AS order, clique.weight AS weight,
  [cell IN cells | cell.name] AS cells, [cell IN cells | cell.type] AS types,
  complex.description AS complex
ORDER BY weight DESC, order DESC, key
