// A neuron with its strongest connections, in and out, as a graph for Neo4j Browser to draw.
// $name: text  the neuron
// $limit: integer = 25  the most connections
// Example: name=AVAL
MATCH (:Segment {name: $name})-[c:ConnectsTo]-()
WITH DISTINCT c
WITH startNode(c) AS pre, c AS connection, endNode(c) AS post
ORDER BY connection.weight DESC, pre.name, post.name LIMIT $limit
RETURN pre, connection, post
