// The connections and synapses from each of some types to each other. Unconnected pairs have no row.
// $types: texts  the cell types
// $min_weight: number = 0  the fewest synapses of a connection that counts
// Example: types=AVA,AVB,AVD,PVC
MATCH (a:Segment) WHERE a.type IN $types
CALL (a) {
  MATCH (a)-[c:ConnectsTo]->(b) WHERE b.type IN $types AND c.weight >= $min_weight
  RETURN b, c
}
RETURN a.type AS pre, b.type AS post, count(c) AS connections, sum(c.weight) AS weight
ORDER BY pre, post
