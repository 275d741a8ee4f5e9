MATCH (t:Transmitter)<-[x:Releases]-(n:Segment) WHERE n.name IN $names
RETURN n.name AS neuron, t.name AS transmitter, properties(x)
ORDER BY neuron, transmitter
