UNWIND $nodes AS node
MATCH (a)-[x:{{type}}]->(b)
WHERE id({{anchor}}) = node {{condition}}
RETURN {{columns}}
