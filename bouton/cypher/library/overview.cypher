// What the graph holds: its species, and how many cells and connections.
// Example:
OPTIONAL MATCH (meta:Meta) WHERE meta.formatVersion > 0
CALL () { MATCH (n:Segment) RETURN count(n) AS cells }
CALL () { MATCH (n:Neuron) RETURN count(n) AS neurons }
CALL () { MATCH ()-[c:ConnectsTo]->() RETURN count(c) AS connections }
CALL () { MATCH ()-[g:GapJunction]->() RETURN count(g) AS gapJunctions }
RETURN meta.species AS species, meta.dataset AS dataset, cells, neurons, connections, gapJunctions
