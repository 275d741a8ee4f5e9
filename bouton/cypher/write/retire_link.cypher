CREATE (a)-[kept:Retired]->(b)
SET kept = properties(x), kept += $blank, kept.retiredFrom = $was
DELETE x
