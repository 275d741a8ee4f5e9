// The cavities through a neuron, with their excitatory and inhibitory connections
// $name: text  the neuron
// $order: integer = null  only this order
// $complex: text = null  a complex's key or description; by default that of the latest run
// $limit: integer = 100  the most rows, highest order first and then shortest
// Needs: complex cavities
// Example: name=AVAL order=2
MATCH (n:Segment {name: $name})-[:InComplex]->(complex:Complex)-[:FromRun]->(run:Run)
USING INDEX n:Segment(name)
WHERE complex.analysis = 'cavities'
  AND ($complex IS NULL OR $complex IN [complex.key, complex.description])
WITH n, complex ORDER BY run.started DESC LIMIT 1
MATCH (n)<-[:Includes]-(cavity)
WITH DISTINCT complex, cavity
WHERE cavity:Cavity AND cavity.key STARTS WITH complex.key AND ($order IS NULL OR cavity.order = $order)
WITH complex, cavity ORDER BY cavity.order DESC, cavity.rank LIMIT $limit
WITH complex, cavity, COLLECT {
  UNWIND range(0, size(cavity.pre) - 1) AS i
  MATCH (:Segment {name: cavity.pre[i]})-[link:ConnectsTo]->(:Segment {name: cavity.post[i]})
  WHERE complex.connections <> 'gap' AND (complex.sign IS NULL OR link.sign = complex.sign)
  RETURN coalesce(link.sign, 0)
} AS signs
WITH *, size([s IN signs WHERE s > 0]) AS excitatory, size([s IN signs WHERE s < 0]) AS inhibitory
RETURN cavity.key AS key, cavity.order AS order, cavity.rank AS rank, cavity.length AS length,
  cavity.weight AS weight, excitatory, inhibitory, size(signs) - excitatory - inhibitory AS unsigned,
  CASE WHEN excitatory + inhibitory > 0 THEN 1.0 * excitatory / (excitatory + inhibitory) END
    AS excitatoryShare,
  cavity.cells AS cells, complex.description AS complex
ORDER BY order DESC, rank
