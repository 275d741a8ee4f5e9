// All the partners of some cells or types, by cell or by type, with signs, shares and regions.
// $names: texts = null  the cells
// $types: texts = null  or the types
// $side: text = null  only their cells on this side
// $direction: text = "inputs"  inputs or outputs
// $by: text = "cell"  a row for each cell, or for each type
// $sign: integer = null  only connections of this sign: 1, -1, or 0 for those with none
// $region: text = null  only synapses in this region
// $min_weight: number = 0  the fewest synapses of a connection that counts
// Needs: cells, partners
// Example: types=AVA by=type min_weight=5
CALL () {
  MATCH (n:Segment) WHERE n.name IN $names RETURN n
  UNION
  MATCH (n:Segment) WHERE n.type IN $types RETURN n
}
WITH n WHERE ($side IS NULL OR n.side = $side) AND $by IN ['cell', 'type']
CALL (n) {
  CALL (n) {
    WITH n WHERE $direction = 'inputs'
    MATCH (n)<-[c:ConnectsTo]-() RETURN sum(c.weight) AS count
    UNION ALL
    WITH n WHERE $direction = 'outputs'
    MATCH (n)-[c:ConnectsTo]->() RETURN sum(c.weight) AS count
    UNION ALL
    // The source may count more synapses on the cell than are loaded.
    UNWIND CASE $direction WHEN 'inputs' THEN [n.post, n.upstream] ELSE [n.pre, n.downstream] END AS count
    RETURN count
  }
  RETURN max(toFloatOrNull(count)) AS total
}
WITH collect(n) AS chosen, sum(total) AS total
UNWIND chosen AS n
WITH total, n, CASE $direction WHEN 'outputs' THEN n.assignedNt END AS own
CALL (n) {
  WITH n WHERE $direction = 'inputs'
  MATCH (n)<-[c:ConnectsTo]-(m) RETURN c, m
  UNION ALL
  WITH n WHERE $direction = 'outputs'
  MATCH (n)-[c:ConnectsTo]->(m) RETURN c, m
}
// Cypher has no JSON reader. roiInfo is like {"LH_R":{"post":3},"SLP_R":{"pre":1,"post":2}}.
WITH total, own, m, c, coalesce(c.sign, 0) AS sign,
     CASE WHEN $region IS NULL THEN c.weight ELSE toFloat(split(split(
       split(split(c.roiInfo, '"' + $region + '":')[1], '}')[0], '"post":')[1], ',')[0])
     END AS weight
WHERE weight >= $min_weight AND ($region IS NULL OR weight > 0) AND ($sign IS NULL OR sign = $sign)
// Adding up for each partner first spares reading its properties for each connection.
WITH total, own, m, sign, c.roiInfo AS roiInfo, count(*) AS connections, sum(weight) AS weight
WITH total, CASE $by WHEN 'cell' THEN m END AS partner, m.type AS type,
     count(DISTINCT m) AS cells, sum(connections) AS connections, sum(weight) AS weight,
     sum(CASE sign WHEN 1 THEN weight ELSE 0 END) AS excitatory,
     sum(CASE sign WHEN -1 THEN weight ELSE 0 END) AS inhibitory,
     sum(CASE sign WHEN 0 THEN weight ELSE 0 END) AS unsigned,
     collect(DISTINCT toStringOrNull(CASE $direction WHEN 'inputs' THEN m.assignedNt ELSE own END)) AS released,
     collect(CASE WHEN roiInfo IS NOT NULL THEN [roiInfo, connections] END) AS roiInfos
WITH *, CASE WHEN size(released) < 2 THEN released
             ELSE COLLECT { UNWIND released AS each RETURN each ORDER BY each } END AS released,
     CASE WHEN size(roiInfos) = 0 THEN [] ELSE COLLECT {
       UNWIND roiInfos AS repeated
       UNWIND split(repeated[0], '}') AS part
       WITH split(part, '"')[1] AS region,
            sum(repeated[1] * toFloat(split(split(part, '"post":')[1], ',')[0])) AS synapses
       WHERE synapses > 0 AND ($region IS NULL OR region = $region)
       RETURN region + ': ' + toString(CASE synapses % 1 WHEN 0 THEN toInteger(synapses) ELSE synapses END)
       ORDER BY synapses DESC, region
     } END AS regions
RETURN partner.name AS partner, type, partner.side AS side, cells, connections, weight,
       weight / nullIf(total, 0.0) AS share,
       CASE WHEN 2 * excitatory > weight THEN 1 WHEN 2 * inhibitory > weight THEN -1 END AS sign,
       excitatory, inhibitory, unsigned,
       reduce(text = released[0], each IN tail(released) | text + ', ' + each) AS transmitter,
       reduce(text = regions[0], each IN tail(regions) | text + ', ' + each) AS regions
ORDER BY weight DESC, partner, type
