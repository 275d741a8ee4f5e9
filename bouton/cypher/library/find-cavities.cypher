// The stored cavities, by the cells that they pass through, their order and their signs.
// $names: texts = null  only those through one of these cells or types
// $order: integer = null  only this order
// $signs: text = null  only those whose connections are: all excitatory, all inhibitory, mixed, some excitatory, some inhibitory or some unsigned
// $complex: text = null  a complex's key or description; by default that of the latest run
// $key: text = null  only the cavity with this key, of whichever run
// $limit: integer = 1000  the most rows, highest order first and then shortest
// Needs: complex cavities, signs, in-complex cavities
// Example: names=AVA order=1 signs=mixed
MATCH (complex:Complex {analysis: 'cavities'})-[:FromRun]->(run:Run)
WHERE ($complex IS NULL OR $complex IN [complex.key, complex.description])
  AND ($key IS NULL OR $key STARTS WITH complex.key)
WITH complex ORDER BY run.started DESC LIMIT 1
CALL (complex) {
  MATCH (n:Segment)<-[:Includes]-(cavity)
  WHERE n.name IN $names AND cavity:Cavity AND cavity.key STARTS WITH complex.key
  RETURN cavity
  UNION
  WITH complex WHERE $names IS NULL
  MATCH (complex)-[:HasCavity]->(cavity) RETURN cavity
}
WITH complex, cavity WHERE ($order IS NULL OR cavity.order = $order) AND ($key IS NULL OR cavity.key = $key)
WITH complex, cavity ORDER BY cavity.order DESC, cavity.rank
WITH complex, cavity, COLLECT {
  UNWIND range(0, size(cavity.pre) - 1) AS i
  MATCH (:Segment {name: cavity.pre[i]})-[link:ConnectsTo]->(:Segment {name: cavity.post[i]})
  WHERE complex.connections <> 'gap' AND (complex.sign IS NULL OR link.sign = complex.sign)
  RETURN coalesce(link.sign, 0)
} AS signs
WHERE $signs IS NULL OR CASE $signs
  WHEN 'all excitatory' THEN 1 IN signs AND all(sign IN signs WHERE sign = 1)
  WHEN 'all inhibitory' THEN -1 IN signs AND all(sign IN signs WHERE sign = -1)
  WHEN 'mixed' THEN 1 IN signs AND -1 IN signs
  WHEN 'some excitatory' THEN 1 IN signs
  WHEN 'some inhibitory' THEN -1 IN signs
  WHEN 'some unsigned' THEN 0 IN signs
END
RETURN cavity.key AS key, cavity.order AS order, cavity.rank AS rank, cavity.length AS length,
  cavity.weight AS weight, size([s IN signs WHERE s > 0]) AS excitatory,
  size([s IN signs WHERE s < 0]) AS inhibitory, size([s IN signs WHERE s = 0]) AS unsigned,
  cavity.cells AS cells, complex.description AS complex
LIMIT $limit
