// How many cliques and cavities of each order hold a neuron, in every stored complex
// $name: text  the neuron
// Needs: any-complex
// Example: name=AVAL
MATCH (n:Segment {name: $name})-[member:InComplex]->(complex:Complex)
USING INDEX n:Segment(name)
RETURN complex.key AS key, complex.analysis AS analysis, complex.description AS description,
  member.cliques AS cliques, member.cavities AS cavities
ORDER BY analysis, description
