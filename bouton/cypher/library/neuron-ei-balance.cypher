// The balance of excitation and inhibition among a neuron's inputs and among its outputs.
// $name: text  the neuron
// Needs: run polarity
// Example: name=AVAL
MATCH (n:Segment {name: $name})
CALL (n) {
  MATCH (n)<-[c:ConnectsTo]-() RETURN 'inputs' AS direction, c
  UNION ALL
  MATCH (n)-[c:ConnectsTo]->() RETURN 'outputs' AS direction, c
}
UNWIND [['connections', 1], ['synapses', c.weight]] AS amount
WITH direction, amount[0] AS unit,
     sum(CASE c.sign WHEN 1 THEN amount[1] ELSE 0 END) AS excitatory,
     sum(CASE c.sign WHEN -1 THEN amount[1] ELSE 0 END) AS inhibitory,
     sum(CASE WHEN c.sign IS NULL THEN amount[1] ELSE 0 END) AS unsigned
RETURN direction, unit, excitatory, inhibitory, unsigned,
       toFloat(excitatory) / nullIf(excitatory + inhibitory, 0) AS excitatoryShare
ORDER BY direction, unit
