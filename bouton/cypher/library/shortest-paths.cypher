// The paths with the fewest connections between two neurons, strongest first, with net signs.
// $pre: text  where the paths start
// $post: text  where they end
// $min_weight: number = 0  the fewest synapses of each connection
// $limit: integer = 20  the most rows
// Example: pre=ASHL post=VA8 min_weight=5
MATCH (a:Segment {name: $pre}), (b:Segment {name: $post}) WHERE a <> b
MATCH p = allShortestPaths((a)-[:ConnectsTo*]->(b))
WHERE all(c IN relationships(p) WHERE c.weight >= $min_weight)
WITH p, [n IN nodes(p) | n.name] AS path, [c IN relationships(p) | c.weight] AS weights
WITH *, reduce(least = weights[0], w IN weights | CASE WHEN w < least THEN w ELSE least END) AS weakest
ORDER BY weakest DESC, path LIMIT $limit
RETURN path, weights, weakest, reduce(net = 1, c IN relationships(p) | net * c.sign) AS netSign
