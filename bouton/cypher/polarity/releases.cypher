MATCH (t:Transmitter)<-[r:Releases]-(n:Segment)
RETURN t.name AS name, collect(n.name) AS cells, collect(toFloat(coalesce(r.level, 1))) AS levels
