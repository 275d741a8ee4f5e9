// A neuron's inputs, strongest first, each with its sign and its share of all input synapses.
// $name: text  the neuron
// $min_weight: number = 0  the fewest synapses
// $limit: integer = 100  the most rows
// Example: name=AVAL min_weight=10
MATCH (n:Segment {name: $name})
CALL (n) { MATCH (n)<-[c:ConnectsTo]-() RETURN sum(c.weight) AS total }
MATCH (n)<-[c:ConnectsTo]-(partner)
WHERE c.weight >= $min_weight
WITH total, c, partner ORDER BY c.weight DESC, partner.name LIMIT $limit
RETURN partner.name AS partner, partner.type AS type, c.weight AS weight,
       toFloat(c.weight) / total AS share, c.sign AS sign
