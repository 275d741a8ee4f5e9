UNWIND $ids AS id
MATCH (x) WHERE {{id x}} = id
RETURN labels(x) AS labels, collect(id) AS ids, collect(properties(x)) AS properties
