MATCH (a:Segment)-[c:ConnectsTo]->(b:Segment)
WHERE c.manualSign IN [1, -1] OR c.measuredSign IN [1, -1]
WITH a, b, c, coalesce(c.manualSign IN [1, -1], false) AS manual
RETURN a.name AS pre, b.name AS post,
       toInteger(CASE WHEN manual THEN c.manualSign ELSE c.measuredSign END) AS sign,
       CASE WHEN manual THEN 'manual' ELSE 'measured' END AS signBasis
ORDER BY pre, post
