// The cells that a neuron frees by inhibiting an inhibitor, through its strongest inhibitory outputs.
// $name: text  the neuron
// $partners: integer = 20  how many of its inhibitory outputs to follow
// $limit: integer = 100  the most rows, by the weaker of the two connections
// Needs: run polarity
// Example: name=AWCL
MATCH (n:Segment {name: $name})-[first:ConnectsTo {sign: -1}]->(via) WHERE via <> n
WITH n, first, via ORDER BY first.weight DESC, via.name LIMIT $partners
MATCH (via)-[second:ConnectsTo {sign: -1}]->(target) WHERE NOT target IN [n, via]
WITH *, CASE WHEN first.weight < second.weight THEN first.weight ELSE second.weight END AS weaker
ORDER BY weaker DESC, via.name, target.name LIMIT $limit
RETURN via.name AS via, target.name AS target, target.type AS targetType,
       first.weight AS toVia, second.weight AS toTarget
