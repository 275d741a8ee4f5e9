// The signs of each cavity's connections, as `neuron-cavities` counts them.
UNWIND $keys AS key
MATCH (cavity:Cavity {key: key})<-[:HasCavity]-(complex:Complex)
RETURN key, COLLECT {
  UNWIND range(0, size(cavity.pre) - 1) AS i
  MATCH (a:Segment {name: cavity.pre[i]}), (b:Segment {name: cavity.post[i]})
  MATCH (a)-[link:ConnectsTo]->(b)
  WHERE complex.connections <> 'gap' AND (complex.sign IS NULL OR link.sign = complex.sign)
  RETURN coalesce(sign(toFloatOrNull(link.sign)), 0)
} AS signs
