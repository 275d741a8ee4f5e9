MATCH (r:Receptor)<-[x:Expresses]-(n:Segment) WHERE n.name IN $names
RETURN n.name AS neuron, r.name AS receptor, properties(x)
ORDER BY neuron, receptor
