// Pairs of recorded neurons that no recording saw together: their weights are unknown, not zero.
// $name: text = null  only this neuron's pairs
// $limit: integer = 1000  the most rows
// Needs: recordings
// Example: limit=20
CALL () {
  MATCH (recording:Recording) WITH recording
  MATCH (recording)-[:Saw]->(n) RETURN collect(DISTINCT n) AS recorded
}
UNWIND [n IN recorded WHERE $name IS NULL OR n.name = $name] AS a
UNWIND [n IN recorded WHERE n <> a AND ($name IS NOT NULL OR n.name > a.name)] AS b
WITH a, b WHERE NOT EXISTS {
  MATCH (a)<-[:Saw]-(recording)
  // A trace that the latest recovery left out, as constant or full of gaps, does not count.
  WHERE NOT EXISTS {
    (recording)<-[pooled:Pooled]-() WHERE a.name IN pooled.leftOut OR b.name IN pooled.leftOut
  } AND EXISTS { (b)<-[:Saw]-(recording) }
}
RETURN a.name AS first, b.name AS second, EXISTS { (a)-[:ConnectsTo|GapJunction]-(b) } AS connected
ORDER BY first, second LIMIT $limit
