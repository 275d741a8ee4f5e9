UNWIND $ids AS id
MATCH (a)-[x]->(b) WHERE {{id a}} = id
RETURN collect({{id x}}), collect(id), collect({{id b}})
