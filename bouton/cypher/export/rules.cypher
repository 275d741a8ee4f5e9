MATCH (t:Transmitter)-[x:Rule]->(r:Receptor)
RETURN t.name AS transmitter, r.name AS receptor, properties(x)
ORDER BY transmitter, receptor
