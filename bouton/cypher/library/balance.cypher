// The excitatory, inhibitory and unsigned synapses that some cells or types receive and make.
// $names: texts = null  the cells
// $types: texts = null  or the types
// $side: text = null  only their cells on this side
// Needs: cells, run polarity
// Example: types=AVA
CALL () {
  MATCH (n:Segment) WHERE n.name IN $names RETURN n
  UNION
  MATCH (n:Segment) WHERE n.type IN $types RETURN n
}
WITH n WHERE $side IS NULL OR n.side = $side
CALL (n) {
  MATCH (n)<-[c:ConnectsTo]-() RETURN 'inputs' AS direction, c.sign AS sign, sum(c.weight) AS weight
  UNION ALL
  MATCH (n)-[c:ConnectsTo]->() RETURN 'outputs' AS direction, c.sign AS sign, sum(c.weight) AS weight
}
RETURN direction, sum(weight) AS weight,
       sum(CASE sign WHEN 1 THEN weight ELSE 0 END) AS excitatory,
       sum(CASE sign WHEN -1 THEN weight ELSE 0 END) AS inhibitory,
       sum(CASE WHEN sign IS NULL THEN weight ELSE 0 END) AS unsigned
ORDER BY direction
