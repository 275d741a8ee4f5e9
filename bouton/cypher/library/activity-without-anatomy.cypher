// Recovered drive that no connection or gap junction explains, with any two-step path that might.
// $name: text = null  only drive from or to this neuron
// $limit: integer = 100  the most rows
// Needs: recordings, run recover, supported-recovery
// Example: limit=20
CALL () {
  MATCH (:Segment {name: $name})-[drive:Drives]-() RETURN drive
  UNION
  WITH 1 AS everyone WHERE $name IS NULL
  MATCH (:Recovery)-[:Pooled]->()-[:Saw]->(n) WITH DISTINCT n
  MATCH (n)-[drive:Drives]->() RETURN drive
}
WITH drive, startNode(drive) AS pre, endNode(drive) AS post
WHERE pre <> post
  AND NOT EXISTS { (pre)-[:ConnectsTo]->(post) } AND NOT EXISTS { (pre)-[:GapJunction]-(post) }
  AND all(n IN [pre, post] WHERE EXISTS { (n)-[:ConnectsTo|GapJunction]-() })
WITH drive, pre, post ORDER BY abs(drive.weight) DESC, pre.name, post.name LIMIT $limit
RETURN pre.name AS pre, post.name AS post, drive.weight AS weight, drive.recordings AS recordings,
       COLLECT {
         MATCH (pre)-[a:ConnectsTo]->(via)-[b:ConnectsTo]->(post) WHERE NOT via IN [pre, post]
         RETURN via.name ORDER BY a.weight * b.weight DESC, via.name LIMIT 5
       } AS via
