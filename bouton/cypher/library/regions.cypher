// A neuron's input and output synapses in each region. Where regions nest, do not add the rows.
// $name: text  the neuron
// Needs: regions
// Example: name=720575940632403986
MATCH (n:Segment {name: $name})
CALL (n) {
  MATCH (n)<-[c:ConnectsTo]-() RETURN c.roiInfo AS roiInfo, count(*) AS inputs, 0 AS outputs
  UNION ALL
  MATCH (n)-[c:ConnectsTo]->() RETURN c.roiInfo AS roiInfo, 0 AS inputs, count(*) AS outputs
}
// Cypher has no JSON reader. roiInfo is like {"LH_R":{"post":3},"SLP_R":{"pre":1,"post":2}}.
UNWIND split(roiInfo, '}') AS part
WITH part, sum(inputs) AS inputs, sum(outputs) AS outputs WHERE part CONTAINS '"post":'
WITH split(part, '"')[1] AS region, inputs, outputs,
     toFloat(split(split(part, '"post":')[1], ',')[0]) AS synapses
WITH region, sum(inputs * synapses) AS inputs, sum(outputs * synapses) AS outputs
RETURN region, CASE inputs % 1 WHEN 0 THEN toInteger(inputs) ELSE inputs END AS inputs,
       CASE outputs % 1 WHEN 0 THEN toInteger(outputs) ELSE outputs END AS outputs
ORDER BY inputs + outputs DESC, region
