// The connections and synapses from each of some types to each other. Unconnected pairs have no row.
// $types: texts  the cell types
// $min_weight: number = 0  the fewest synapses of a connection that counts
// Example: types=AVA,AVB,AVD,PVC
MATCH (a:Segment) WHERE a.type IN $types
CALL (a) {
  MATCH (a)-[c:ConnectsTo]->(b) WHERE b.type IN $types AND c.weight >= $min_weight
  RETURN b, c
}
WITH a.type AS pre, b.type AS post, count(c) AS connections, sum(c.weight) AS weight,
     sum(CASE c.sign WHEN 1 THEN c.weight ELSE 0 END) AS excitatory,
     sum(CASE c.sign WHEN -1 THEN c.weight ELSE 0 END) AS inhibitory,
     collect(DISTINCT toStringOrNull(a.assignedNt)) AS released
WITH *, COLLECT { UNWIND released AS each RETURN each ORDER BY each } AS released
RETURN pre, post, connections, weight,
       excitatory, inhibitory, weight - excitatory - inhibitory AS unsigned,
       reduce(text = released[0], each IN tail(released) | text + ', ' + each) AS transmitter
ORDER BY pre, post
