// One neuron: its type, its numbers of partners and synapses, and what it releases and expresses.
// $name: text  the neuron
// Example: name=AVAL
MATCH (n:Segment {name: $name})
CALL (n) { MATCH (n)<-[c:ConnectsTo]-() RETURN count(c) AS inputs, sum(c.weight) AS inputSynapses }
CALL (n) { MATCH (n)-[c:ConnectsTo]->() RETURN count(c) AS outputs, sum(c.weight) AS outputSynapses }
RETURN n.name AS name, n.type AS type, n.side AS side, inputs, inputSynapses, outputs,
       outputSynapses, n.predictedNt AS predictedNt,
       COLLECT { MATCH (n)-[:Releases]->(t) RETURN t.name ORDER BY t.name } AS releases,
       COLLECT { MATCH (n)-[:Expresses]->(r) RETURN r.name ORDER BY r.name } AS expresses,
       n.assignedNt AS transmitter, n.assignedNtBasis AS transmitterBasis
