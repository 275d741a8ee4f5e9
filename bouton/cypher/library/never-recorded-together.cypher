// Pairs of recorded neurons that no recording saw together: their weights are unknown, not zero.
// $name: text = null  only this neuron's pairs
// $limit: integer = 1000  the most rows
// Example: limit=20
CALL () {
  MATCH (n:Segment {name: $name}) RETURN n
  UNION
  WITH 1 AS everyone WHERE $name IS NULL
  MATCH (:Recording)-[:Saw]->(n:Segment) RETURN n
}
// A trace that the latest recovery left out, as constant or full of gaps, does not count.
CALL (n) {
  MATCH (n)<-[:Saw]-(recording:Recording)
  OPTIONAL MATCH (recording)<-[pooled:Pooled]-(:Recovery)
  WITH recording, coalesce(pooled.leftOut, []) AS leftOut WHERE NOT n.name IN leftOut
  MATCH (recording)-[:Saw]->(other) WHERE NOT other.name IN leftOut
  RETURN collect(DISTINCT other) AS together
}
CALL () { MATCH (:Recording)-[:Saw]->(other) RETURN collect(DISTINCT other) AS recorded }
UNWIND recorded AS other
WITH n, other WHERE other <> n AND ($name IS NOT NULL OR n.name < other.name) AND NOT other IN together
RETURN n.name AS first, other.name AS second,
       EXISTS { (n)-[:ConnectsTo|GapJunction]-(other) } AS connected
ORDER BY first, second LIMIT $limit
