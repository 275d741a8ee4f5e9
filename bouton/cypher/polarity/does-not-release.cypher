MATCH (t:Transmitter)<-[:DoesNotRelease]-(n:Segment)
RETURN t.name AS name, collect(n.name) AS cells
ORDER BY name
