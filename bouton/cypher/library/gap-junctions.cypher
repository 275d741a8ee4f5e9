// The cells that a neuron is electrically coupled to.
// $name: text  the neuron
// $limit: integer = 100  the most rows
// Needs: gap-junctions
// Example: name=AVAL
MATCH (:Segment {name: $name})-[g:GapJunction]-(partner)
RETURN DISTINCT partner.name AS partner, partner.type AS type, g.weight AS weight
ORDER BY weight DESC, partner LIMIT $limit
