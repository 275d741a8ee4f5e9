UNWIND $nodes AS node
MATCH (a)-[x:{{type}}]->(b)
WHERE {{anchor}} = node {{condition}}
RETURN {{columns}}
