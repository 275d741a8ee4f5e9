// The strongest inputs and outputs of each of some cells, or of each of some types, as connections.
// $names: texts = null  the cells
// $types: texts = null  or the types, whose partners are then types too
// $partners: integer = 8  the most inputs, and the most outputs, of each
// Needs: cells
// Example: names=AVAL,AVBL partners=5
CALL () {
  MATCH (n:Segment) WHERE n.name IN $names RETURN n, n.name AS centre, false AS pooled
  UNION
  MATCH (n:Segment) WHERE n.type IN $types RETURN n, n.type AS centre, true AS pooled
}
WITH centre, pooled, collect(n) AS cells
UNWIND [true, false] AS incoming
CALL (cells, pooled, incoming) {
  UNWIND cells AS n
  CALL (n, incoming) {
    WITH n WHERE incoming MATCH (n)<-[c:ConnectsTo]-(m) RETURN c, m
    UNION ALL
    WITH n WHERE NOT incoming MATCH (n)-[c:ConnectsTo]->(m) RETURN c, m
  }
  WITH CASE WHEN pooled THEN m.type ELSE m.name END AS partner, sum(c.weight) AS weight,
       sum(CASE c.sign WHEN 1 THEN c.weight ELSE 0 END) AS excitatory,
       sum(CASE c.sign WHEN -1 THEN c.weight ELSE 0 END) AS inhibitory,
       sum(CASE WHEN c.sign IS NULL THEN c.weight ELSE 0 END) AS unsigned
  WHERE partner IS NOT NULL
  RETURN partner, weight, excitatory, inhibitory, unsigned
  ORDER BY weight DESC, partner LIMIT $partners
}
RETURN DISTINCT CASE WHEN incoming THEN partner ELSE centre END AS pre,
       CASE WHEN incoming THEN centre ELSE partner END AS post, weight,
       CASE WHEN 2 * excitatory > weight THEN 1 WHEN 2 * inhibitory > weight THEN -1 END AS sign,
       excitatory, inhibitory, unsigned
ORDER BY weight DESC, pre, post
