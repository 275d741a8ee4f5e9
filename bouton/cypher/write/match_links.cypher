// Neo4j reuses the id of what was deleted, so the type and both ends are checked too.
UNWIND range(0, size($id) - 1) AS i
MATCH (a)-[x:{{type}}]->(b)
WHERE {{id x}} = $id[i] AND {{id a}} = $start[i] AND {{id b}} = $end[i]
