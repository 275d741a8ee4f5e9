// Loops of two or three steps, out by a neuron's strongest outputs and back by its strongest inputs.
// $name: text  the neuron
// $partners: integer = 30  how many of its outputs, and of its inputs, to look among
// $limit: integer = 100  the most rows, by the weakest connection
// Example: name=AVAL
MATCH (n:Segment {name: $name})
CALL (n) {
  MATCH (n)<-[c:ConnectsTo]-(partner) WHERE partner <> n
  WITH c, partner ORDER BY c.weight DESC, partner.name LIMIT $partners
  RETURN collect(c) AS inputs, collect(partner) AS senders
}
MATCH (n)-[first:ConnectsTo]->(via) WHERE via <> n
WITH n, inputs, senders, first, via ORDER BY first.weight DESC, via.name LIMIT $partners
CALL (senders, first, via) {
  WITH via WHERE via IN senders
  RETURN [first] AS out, via AS last
  UNION ALL
  MATCH (via)-[second:ConnectsTo]->(last) WHERE last IN senders AND last <> via
  RETURN [first, second] AS out, last
}
WITH n, out + [c IN inputs WHERE startNode(c) = last] AS links
WITH links, [n.name] + [c IN links | endNode(c).name] AS path, [c IN links | c.weight] AS weights
WITH *, reduce(least = weights[0], w IN weights | CASE WHEN w < least THEN w ELSE least END) AS weakest
ORDER BY weakest DESC, path LIMIT $limit
RETURN path, weights, [c IN links | c.sign] AS signs,
       CASE reduce(net = 1, c IN links | net * c.sign)
         WHEN 1 THEN 'positive' WHEN -1 THEN 'negative'
       END AS feedback
