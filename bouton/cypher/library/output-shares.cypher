// The share of a neuron's output synapses to each type. Cells with no type share one row.
// $name: text  the neuron
// $limit: integer = 100  the most rows
// Example: name=AVAL limit=10
MATCH (:Segment {name: $name})-[c:ConnectsTo]->(partner)
WITH partner.type AS type, count(*) AS cells, sum(c.weight) AS weight
WITH collect({type: type, cells: cells, weight: weight}) AS rows, sum(weight) AS total
UNWIND rows AS row
RETURN row.type AS type, row.cells AS cells, row.weight AS weight,
       toFloat(row.weight) / total AS share
ORDER BY weight DESC, type LIMIT $limit
