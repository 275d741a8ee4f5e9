MATCH (n:Segment)-[r:Releases]->(t:Transmitter)
RETURN n.name AS cell, t.name AS name, toFloat(coalesce(r.level, 1)) AS level
