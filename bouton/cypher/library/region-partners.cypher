// A neuron's partners in one region, with the synapses that they have there.
// $name: text  the neuron
// $region: text  the region
// $limit: integer = 100  the most rows
// Needs: regions
// Example: name=720575940632403986 region=AL_R
MATCH (n:Segment {name: $name})
WITH n, '"' + $region + '":' AS key
CALL (n) {
  MATCH (n)<-[c:ConnectsTo]-(partner) RETURN 'input' AS direction, partner, c.roiInfo AS roiInfo
  UNION ALL
  MATCH (n)-[c:ConnectsTo]->(partner) RETURN 'output' AS direction, partner, c.roiInfo AS roiInfo
}
WITH key, direction, partner, roiInfo WHERE roiInfo CONTAINS key
WITH direction, partner, split(split(roiInfo, key)[1], '}')[0] AS counts
WITH direction, partner, toFloat(split(split(counts, '"post":')[1], ',')[0]) AS weight
WHERE weight > 0
WITH direction, partner, weight ORDER BY weight DESC, partner.name, direction LIMIT $limit
RETURN direction, partner.name AS partner, partner.type AS type,
       CASE weight % 1 WHEN 0 THEN toInteger(weight) ELSE weight END AS weight
