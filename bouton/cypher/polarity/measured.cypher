MATCH (a:Segment)-[c:ConnectsTo]->(b:Segment)
WHERE c.measuredSign IN [1, -1]
RETURN a.name AS pre, b.name AS post, toInteger(c.measuredSign) AS sign
ORDER BY pre, post
