// The balance of excitation and inhibition in the whole connectome, by connection and by synapse.
// Needs: run polarity
// Example:
MATCH ()-[c:ConnectsTo]->()
WITH c.sign AS sign, count(*) AS connections, sum(c.weight) AS synapses
UNWIND [['connections', connections], ['synapses', synapses]] AS amount
WITH amount[0] AS unit,
     sum(CASE sign WHEN 1 THEN amount[1] ELSE 0 END) AS excitatory,
     sum(CASE sign WHEN -1 THEN amount[1] ELSE 0 END) AS inhibitory,
     sum(CASE WHEN sign IS NULL THEN amount[1] ELSE 0 END) AS unsigned
RETURN unit, excitatory, inhibitory, unsigned,
       toFloat(excitatory) / nullIf(excitatory + inhibitory, 0) AS excitatoryShare
ORDER BY unit
