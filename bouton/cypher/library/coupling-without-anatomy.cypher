// Reliably coupled pairs that no connection or gap junction joins, with inputs that both share.
// $name: text = null  only this neuron's pairs
// $limit: integer = 100  the most rows
// Needs: recordings, run recover
// Example: limit=20
CALL () {
  MATCH (:Segment {name: $name})-[coupled:Coupled]-() RETURN coupled
  UNION
  WITH 1 AS everyone WHERE $name IS NULL
  MATCH (:Recovery)-[:Pooled]->()-[:Saw]->(n) WITH DISTINCT n
  MATCH (n)-[coupled:Coupled]->() RETURN coupled
}
WITH coupled, startNode(coupled) AS a, endNode(coupled) AS b
WHERE NOT EXISTS { (a)-[:ConnectsTo|GapJunction]-(b) }
  AND all(n IN [a, b] WHERE EXISTS { (n)-[:ConnectsTo|GapJunction]-() })
WITH coupled, a, b ORDER BY coupled.strength DESC, a.name, b.name LIMIT $limit
RETURN a.name AS first, b.name AS second, coupled.strength AS strength,
       coupled.standardError AS standardError, coupled.recordings AS recordings,
       COLLECT {
         MATCH (a)<-[one:ConnectsTo]-(input)-[other:ConnectsTo]->(b)
         RETURN input.name ORDER BY one.weight * other.weight DESC, input.name LIMIT 5
       } AS commonInputs
