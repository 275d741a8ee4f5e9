// The cells that a neuron both sends to and receives from, by the weaker of the two connections.
// $name: text  the neuron
// $min_weight: number = 0  the fewest synapses each way
// $limit: integer = 100  the most rows
// Example: name=AVAL min_weight=3
MATCH (n:Segment {name: $name})-[sent:ConnectsTo]->(partner)-[received:ConnectsTo]->(m:Segment {name: $name})
USING JOIN ON partner
WITH partner, sent, received,
     CASE WHEN sent.weight < received.weight THEN sent.weight ELSE received.weight END AS weaker
WHERE weaker >= $min_weight
WITH partner, sent, received ORDER BY weaker DESC, partner.name LIMIT $limit
RETURN partner.name AS partner, partner.type AS type, sent.weight AS sent,
       received.weight AS received, sent.sign AS sentSign, received.sign AS receivedSign
