UNWIND $ids AS id
MATCH (a)-[x]->(b) WHERE {{id x}} = id
RETURN type(x) AS type, collect({{id a}}) AS start, collect({{id b}}) AS end,
       collect(id) AS ids, collect(properties(x)) AS properties
