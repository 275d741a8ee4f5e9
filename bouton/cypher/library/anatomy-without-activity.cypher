// Connections between neurons recorded together that show no drive, or drive of the other sign.
// $name: text = null  only connections from or to this neuron
// $min_weight: number = 1  the fewest synapses
// $limit: integer = 100  the most rows
// Needs: recordings, run recover, supported-recovery
// Example: min_weight=10
MATCH (recovery:Recovery) WHERE recovery.verdict <> 'unsupported' AND NOT coalesce(recovery.withheld, false)
CALL (recovery) { MATCH (recovery)-[pooled:Pooled]->() RETURN collect(pooled.neurons) AS recorded }
CALL (recovery) {
  MATCH (:Segment {name: $name})-[connection:ConnectsTo]-() RETURN connection
  UNION
  WITH recovery WHERE $name IS NULL
  MATCH (recovery)-[:Pooled]->()-[:Saw]->(n) WITH DISTINCT n
  MATCH (n)-[connection:ConnectsTo]->() RETURN connection
}
WITH recorded, connection, startNode(connection) AS pre, endNode(connection) AS post
WHERE pre <> post AND connection.weight >= $min_weight AND EXISTS { (post)<-[:Saw]-() }
OPTIONAL MATCH (pre)-[drive:Drives]->(post)
WITH connection, drive, pre, post,
     size([names IN recorded WHERE pre.name IN names AND post.name IN names]) AS recordings
WHERE recordings > 0 AND (drive IS NULL OR drive.weight * connection.sign < 0)
RETURN pre.name AS pre, post.name AS post, connection.weight AS synapses, connection.sign AS sign,
       drive.weight AS drive, recordings
ORDER BY synapses DESC, pre, post LIMIT $limit
