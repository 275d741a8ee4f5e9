// The strongest inputs and outputs of some cells or types, each with its connections to all of them.
// $names: texts = null  the cells
// $types: texts = null  or the types, whose partners are then types too
// $partners: integer = 8  how many inputs, and how many outputs, each brings in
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
  WITH * ORDER BY weight DESC, partner
  RETURN collect(partner)[..$partners] AS strongest,
         collect([partner, weight, excitatory, inhibitory, unsigned]) AS rows
}
WITH incoming, collect([centre, rows]) AS found, collect(strongest + centre) AS lists
WITH incoming, found, reduce(kept = [], each IN lists | kept + each) AS kept
UNWIND found AS each
UNWIND [row IN each[1] WHERE row[0] IN kept] AS row
WITH incoming, each[0] AS centre, row[0] AS partner, row[1] AS weight,
     row[2] AS excitatory, row[3] AS inhibitory, row[4] AS unsigned
RETURN DISTINCT CASE WHEN incoming THEN partner ELSE centre END AS pre,
       CASE WHEN incoming THEN centre ELSE partner END AS post, weight,
       CASE WHEN 2 * excitatory > weight THEN 1 WHEN 2 * inhibitory > weight THEN -1 END AS sign,
       excitatory, inhibitory, unsigned
ORDER BY weight DESC, pre, post
