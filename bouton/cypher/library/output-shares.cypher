// The share of a neuron's output synapses to each type. Cells with no type share one row.
// $name: text  the neuron
// $limit: integer = 100  the most rows
// Example: name=AVAL limit=10
MATCH (n:Segment {name: $name})
CALL (n) {
  MATCH (n)-[c:ConnectsTo]->() WITH sum(c.weight) AS loaded
  // The source may count more synapses on the cell than are loaded.
  UNWIND [loaded, n.pre, n.downstream] AS count
  RETURN loaded, max(toFloatOrNull(count)) AS total
}
WITH collect(n) AS chosen, sum(loaded) AS loaded, sum(total) AS total
UNWIND chosen AS n
MATCH (n)-[c:ConnectsTo]->(partner)
WITH loaded, total, partner.type AS type, count(DISTINCT partner) AS cells, sum(c.weight) AS weight,
     sum(CASE c.sign WHEN 1 THEN c.weight ELSE 0 END) AS excitatory,
     sum(CASE c.sign WHEN -1 THEN c.weight ELSE 0 END) AS inhibitory,
     collect(DISTINCT toStringOrNull(n.assignedNt)) AS released
ORDER BY weight DESC, type LIMIT $limit
WITH *, COLLECT { UNWIND released AS each RETURN each ORDER BY each } AS released
RETURN type, cells, weight, weight / total AS share, loaded / total AS loaded,
       excitatory, inhibitory, weight - excitatory - inhibitory AS unsigned,
       reduce(text = released[0], each IN tail(released) | text + ', ' + each) AS transmitter
ORDER BY weight DESC, type
