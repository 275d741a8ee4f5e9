UNWIND range(0, size($start) - 1) AS i
MATCH (a) WHERE {{id a}} = $start[i]
MATCH (b) WHERE {{id b}} = $end[i]
{{verb}} (a)-[x:{{type}}]->(b)
SET x = $properties[i]
