// The cells of a type.
// $type: text  the cell type
// $side: text = null  only this side
// $limit: integer = 1000  the most rows
// Needs: side
// Example: type=AVA
MATCH (n:Segment {type: $type})
WHERE $side IS NULL OR n.side = $side
WITH n ORDER BY n.name LIMIT $limit
RETURN n.name AS name, n.instance AS instance, n.side AS side, n.predictedNt AS predictedNt,
       n.pre AS pre, n.post AS post, n.assignedNt AS transmitter
