// One cavity as a table: its neurons' types, and its connections' weights and signs
// $key: text = null  the cavity's key; the other parameters are then ignored
// $order: integer = null  its order; by default the highest
// $rank: integer = 1  its place in that order, shortest first
// $complex: text = null  a complex's key or description; by default that of the latest run
// Needs: complex cavities, cavity
// Example: order=2 rank=1
CALL {
  MATCH (cavity:Cavity {key: $key})<-[:HasCavity]-(complex:Complex)
  RETURN complex, cavity
  UNION
  MATCH (complex:Complex)-[:FromRun]->(run:Run)
  WHERE $key IS NULL AND ($complex = complex.key
    OR complex.analysis = 'cavities' AND ($complex IS NULL OR $complex = complex.description))
  WITH complex ORDER BY run.started DESC LIMIT 1
  MATCH (complex)-[:HasCavity]->(cavity:Cavity {rank: $rank})
  WHERE $order IS NULL OR cavity.order = $order
  RETURN complex, cavity ORDER BY cavity.order DESC LIMIT 1
}
UNWIND range(0, size(cavity.pre) - 1) AS i
MATCH (a:Segment {name: cavity.pre[i]})-[link:ConnectsTo|GapJunction]-(b:Segment {name: cavity.post[i]})
WHERE CASE type(link)
  WHEN 'GapJunction' THEN complex.connections <> 'chemical'
  ELSE complex.connections <> 'gap' AND startNode(link) = a
    AND (complex.sign IS NULL OR link.sign = complex.sign)
END
WITH DISTINCT cavity, link, startNode(link) AS a, endNode(link) AS b
RETURN cavity.key AS key, a.name AS pre, a.type AS preType, b.name AS post, b.type AS postType,
  type(link) AS connection, link.weight AS weight, link.sign AS sign, link.signBasis AS signBasis
ORDER BY pre, post, connection
