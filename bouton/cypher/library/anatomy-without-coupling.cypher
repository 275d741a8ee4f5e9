// Connected pairs that were recorded together more than once, and show no reliable coupling.
// $name: text = null  only this neuron's pairs
// $min_weight: number = 1  the fewest synapses and gap junctions, in both directions together
// $limit: integer = 100  the most rows
// Needs: recordings, run recover
// Example: min_weight=10
MATCH (recovery:Recovery) WHERE recovery.mirrorWeight IS NOT NULL
// Only a recovery that estimated coupling has a mirrorWeight.
CALL (recovery) { MATCH (recovery)-[pooled:Pooled]->() RETURN collect(pooled.neurons) AS recorded }
CALL (recovery) {
  MATCH (:Segment {name: $name})-[link:ConnectsTo|GapJunction]-() RETURN link
  UNION
  WITH recovery WHERE $name IS NULL
  MATCH (recovery)-[:Pooled]->()-[:Saw]->(n) WITH DISTINCT n
  MATCH (n)-[link:ConnectsTo|GapJunction]->() RETURN link
}
WITH recorded, link, startNode(link) AS pre, endNode(link) AS post
WHERE pre <> post AND NOT EXISTS { (pre)-[:Coupled]-(post) }
WITH link, CASE WHEN pre.name < post.name THEN [pre.name, post.name] ELSE [post.name, pre.name] END AS pair,
     size([names IN recorded WHERE pre.name IN names AND post.name IN names]) AS recordings
// A pair that only one of several recordings saw was never tested.
WHERE recordings > 1 OR recordings = size(recorded)
WITH pair, recordings, sum(CASE WHEN link:ConnectsTo THEN link.weight ELSE 0 END) AS synapses,
     sum(CASE WHEN link:GapJunction THEN link.weight ELSE 0 END) AS gapJunctions
WHERE synapses + gapJunctions >= $min_weight
RETURN pair[0] AS first, pair[1] AS second, synapses, gapJunctions, recordings
ORDER BY synapses + gapJunctions DESC, first, second LIMIT $limit
