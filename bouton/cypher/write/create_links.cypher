UNWIND range(0, size($start) - 1) AS i
MATCH (a) WHERE {{id a}} = $start[i]
MATCH (b) WHERE {{id b}} = $end[i]
WITH a, b, i WHERE a:{{start}} AND b:{{end}}
CREATE (a)-[x:{{type}} {{{properties}}}]->(b)
RETURN count(*)
