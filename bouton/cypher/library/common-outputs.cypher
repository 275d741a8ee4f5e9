// The outputs that several neurons all have. `weights` is in the order of `names`.
// $names: texts  the neurons
// $min_weight: number = 0  the fewest synapses with each of them
// $limit: integer = 100  the most rows
// Example: names=AVAL,AVAR min_weight=5
UNWIND range(0, size($names) - 1) AS place
MATCH (:Segment {name: $names[place]})-[c:ConnectsTo]->(partner)
WHERE c.weight >= $min_weight
WITH partner, collect([place, c.weight]) AS found, sum(c.weight) AS total
WHERE size(found) = size($names)
WITH partner, found, total ORDER BY total DESC, partner.name LIMIT $limit
RETURN partner.name AS partner, partner.type AS type, total,
       COLLECT { UNWIND found AS each RETURN each[1] ORDER BY each[0] } AS weights
