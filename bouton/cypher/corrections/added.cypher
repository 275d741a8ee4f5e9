UNWIND $pairs AS pair
MATCH (a)-[x:{{type}}]->(b)
WHERE {{id a}} = pair[0] AND {{id b}} = pair[1]
  AND a.{{start}} IS :: STRING NOT NULL AND b.{{end}} IS :: STRING NOT NULL
WITH a, b, x ORDER BY elementId(x)
RETURN a.{{start}}, b.{{end}}, head(collect({{value}}))
