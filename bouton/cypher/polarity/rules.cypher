MATCH (t:Transmitter)-[rule:Rule]->(r:Receptor)
RETURN t.name AS transmitter, r.name AS receptor, rule.sign AS sign
