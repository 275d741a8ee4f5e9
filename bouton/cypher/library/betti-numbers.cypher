// Cliques and holes of each order, beside random networks if `bouton topology` drew any
// $complex: text = null  a complex's key or description; by default that of the latest run
// Needs: complex topology
// Example: complex=defaults
MATCH (complex:Complex)-[:FromRun]->(run:Run)
WHERE complex.key = $complex
  OR complex.analysis = 'topology' AND ($complex IS NULL OR complex.description = $complex)
WITH complex ORDER BY run.started DESC LIMIT 1
UNWIND range(0, size(complex.cliques) - 1) AS order
RETURN order, complex.cliques[order] AS cliques, complex.betti[order] AS betti,
  complex.randomCliquesMean[order] AS randomCliques, complex.randomBettiMean[order] AS randomBetti,
  complex.randomBettiP[order] AS bettiP, complex.description AS complex
