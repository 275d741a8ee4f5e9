// The share of a type's input synapses from each type. Cells with no type share one row.
// $type: text  the cell type
// $side: text = null  only its cells on this side
// $limit: integer = 100  the most rows
// Example: type=AVA limit=10
MATCH (n:Segment {type: $type})
WHERE $side IS NULL OR n.side = $side
MATCH (n)<-[c:ConnectsTo]-(partner)
WITH partner, sum(c.weight) AS weight
WITH partner.type AS type, count(*) AS cells, sum(weight) AS weight
WITH collect({type: type, cells: cells, weight: weight}) AS rows, sum(weight) AS total
UNWIND rows AS row
RETURN row.type AS type, row.cells AS cells, row.weight AS weight,
       toFloat(row.weight) / total AS share
ORDER BY weight DESC, type LIMIT $limit
