// How many cells a type has on each side, with their transmitters.
// $type: text  the cell type
// Example: type=AVA
MATCH (n:Segment {type: $type})
WITH n ORDER BY n.assignedNt
RETURN n.side AS side, count(n) AS cells, collect(DISTINCT n.assignedNt) AS transmitters
ORDER BY side
