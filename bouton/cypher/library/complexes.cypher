// Every stored complex, with its selection, clique counts and Betti numbers
// Needs: any-complex
// Example:
MATCH (complex:Complex)-[:FromRun]->(run:Run)
RETURN complex.key AS key, complex.analysis AS analysis, complex.description AS description,
  complex.cliques AS cliques, complex.betti AS betti, complex.euler AS euler,
  complex.leftOut AS leftOut
ORDER BY run.started DESC
