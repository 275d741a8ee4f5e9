MATCH (t:Transmitter)-[rule:Rule]->(r:Receptor)
RETURN DISTINCT t.name AS transmitter, r.name AS receptor, rule.sign AS sign
