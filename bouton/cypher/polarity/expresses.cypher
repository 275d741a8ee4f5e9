MATCH (r:Receptor)<-[e:Expresses]-(n:Segment)
RETURN r.name AS name, collect(n.name) AS cells, collect(toFloat(coalesce(e.level, 1))) AS levels
