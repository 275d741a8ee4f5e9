// A neuron's inputs, strongest first, each with its sign and its share of all input synapses.
// $name: text  the neuron
// $min_weight: number = 0  the fewest synapses
// $limit: integer = 100  the most rows
// Example: name=AVAL min_weight=10
MATCH (n:Segment {name: $name})
CALL (n) {
  MATCH (n)<-[c:ConnectsTo]-() WITH sum(c.weight) AS loaded
  // The source may count more synapses on the cell than are loaded.
  UNWIND [loaded, n.post, n.upstream] AS count
  RETURN loaded, max(toFloatOrNull(count)) AS total
}
MATCH (n)<-[c:ConnectsTo]-(partner)
WHERE c.weight >= $min_weight
WITH loaded, total, c, partner ORDER BY c.weight DESC, partner.name LIMIT $limit
RETURN partner.name AS partner, partner.type AS type, c.weight AS weight,
       c.weight / total AS share, c.sign AS sign, loaded / total AS loaded
