// Each connection from a cell of one type to a cell of another.
// $pre_type: text  the presynaptic type
// $post_type: text  the postsynaptic type
// $min_weight: number = 0  the fewest synapses
// $limit: integer = 1000  the most rows
// Example: pre_type=ASH post_type=AVA
MATCH (a:Segment {type: $pre_type})-[c:ConnectsTo]->(b:Segment {type: $post_type})
USING INDEX a:Segment(type) USING INDEX b:Segment(type) USING JOIN ON b
WHERE c.weight >= $min_weight
RETURN a.name AS pre, b.name AS post, c.weight AS weight, c.sign AS sign,
       a.assignedNt AS transmitter
ORDER BY weight DESC, pre, post LIMIT $limit
