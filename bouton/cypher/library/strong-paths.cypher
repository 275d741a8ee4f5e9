// Paths between two neurons, ranked by their weakest connection, each with its net sign.
// $pre: text  where the paths start
// $post: text  where they end
// $three_steps: boolean = false  besides paths of one and two steps; slower around hubs
// $min_weight: number = 0  the fewest synapses of each connection
// $limit: integer = 20  the most rows
// Example: pre=ASHL post=AVAL three_steps=true min_weight=5
CALL () {
  MATCH (a:Segment {name: $pre})-[x:ConnectsTo]->(b:Segment {name: $post})
  RETURN [a, b] AS cells, [x] AS links
  UNION ALL
  MATCH (a:Segment {name: $pre})-[x:ConnectsTo]->(m)-[y:ConnectsTo]->(b:Segment {name: $post})
  USING JOIN ON m
  WHERE NOT m IN [a, b]
  RETURN [a, m, b] AS cells, [x, y] AS links
  UNION ALL
  MATCH (a:Segment {name: $pre})-[x:ConnectsTo]->(m)-[y:ConnectsTo]->(n)-[z:ConnectsTo]->(b:Segment {name: $post})
  USING JOIN ON n
  WHERE $three_steps AND x.weight >= $min_weight AND z.weight >= $min_weight
    AND NOT m IN [a, b] AND NOT n IN [a, m, b]
  RETURN [a, m, n, b] AS cells, [x, y, z] AS links
}
WITH cells, links, [c IN links | c.weight] AS weights
WITH *, reduce(least = weights[0], w IN weights | CASE WHEN w < least THEN w ELSE least END) AS weakest
WHERE weakest >= $min_weight
WITH links, weights, weakest, [n IN cells | n.name] AS path
ORDER BY weakest DESC, size(path), path LIMIT $limit
RETURN path, weights, weakest, reduce(net = 1, c IN links | net * c.sign) AS netSign
