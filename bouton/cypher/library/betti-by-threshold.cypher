// Cliques and holes at each least weight of `bouton topology --thresholds`
// $complex: text = null  a complex's key or description; by default the latest with thresholds
// Needs: thresholds
// Example:
MATCH (complex:Complex)-[:FromRun]->(run:Run)
WHERE complex.thresholds IS NOT NULL
  AND ($complex IS NULL OR $complex IN [complex.key, complex.description])
WITH complex ORDER BY run.started DESC LIMIT 1
MATCH (complex)-[:HasThreshold]->(threshold:Threshold)
RETURN threshold.minWeight AS minWeight, threshold.cliques AS cliques, threshold.betti AS betti,
  threshold.euler AS euler, threshold.leftOut AS leftOut, complex.description AS complex
ORDER BY minWeight
