MATCH (n:Segment)-[e:Expresses]->(r:Receptor)
RETURN n.name AS cell, r.name AS name, toFloat(coalesce(e.level, 1)) AS level
