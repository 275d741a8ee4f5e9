UNWIND $ids AS id
MATCH (a)-[x]->(b) WHERE {{id a}} = id
RETURN type(x) AS type, collect(id) AS start, collect({{id b}}) AS end,
       collect({{id x}}) AS ids, collect(properties(x)) AS properties
