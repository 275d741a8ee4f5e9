// The cells whose own confident prediction contradicts the transmitter that they were assigned.
// $type: text = null  only cells of this type
// $min_confidence: number = 0.7  the least confidence of the cell's own prediction
// $limit: integer = 100  the most rows, by output synapses
// Needs: run polarity, predictions
// Example: min_confidence=0.8
// A classifier with no class for histamine contradicts every photoreceptor, which says nothing.
WITH EXISTS { (:Segment {predictedNt: 'histamine'}) } AS predictsHistamine
MATCH (n:Segment)
WHERE n.assignedNtBasis IN ['known', 'class', 'consensus', 'type']
  AND ($type IS NULL OR n.type = $type)
  AND n.predictedNtConfidence >= $min_confidence
  AND NOT n.predictedNt IN split(toStringOrNull(n.assignedNt), ' + ')
  AND (predictsHistamine OR NOT toStringOrNull(n.assignedNt) CONTAINS 'histamine')
WITH n, reduce(total = 0, weight IN [(n)-[c:ConnectsTo]->() | coalesce(c.weight, 1)] | total + weight)
        AS outputSynapses
ORDER BY outputSynapses DESC, n.name LIMIT $limit
RETURN n.name AS name, n.type AS type, n.side AS side, n.assignedNt AS transmitter,
       n.assignedNtBasis AS basis, n.predictedNt AS predictedNt,
       n.predictedNtConfidence AS confidence, outputSynapses
