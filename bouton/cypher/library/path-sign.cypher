// Each step of a path, and the product of the signs so far: none after an unsigned or missing step.
// $names: texts  the path's neurons, in order
// Needs: path, run polarity
// Example: names=AWCL,AIYL,AIZL,RIAL
WITH COLLECT {
  UNWIND range(1, size($names) - 1) AS step
  OPTIONAL MATCH (:Segment {name: $names[step - 1]})-[c:ConnectsTo]->(:Segment {name: $names[step]})
  RETURN c ORDER BY step
} AS links
UNWIND range(1, size(links)) AS step
WITH links, step, links[step - 1] AS c
RETURN step, $names[step - 1] AS pre, $names[step] AS post, c.weight AS weight, c.sign AS sign,
       c.signBasis AS basis, reduce(net = 1, each IN links[..step] | net * each.sign) AS netSign
ORDER BY step
