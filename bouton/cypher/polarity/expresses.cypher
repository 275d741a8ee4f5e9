MATCH (r:Receptor) WHERE $learning OR EXISTS { (r)<-[:Rule]-() }
WITH DISTINCT r
MATCH (r)<-[e:Expresses]-(n:Segment)
RETURN r.name AS name, collect(n.name) AS cells, collect(toFloat(coalesce(e.level, 1))) AS levels
