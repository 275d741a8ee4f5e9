// Each connection from some cells to others, with its share of the postsynaptic cell's input.
// $pre: texts  the presynaptic cells or types
// $post: texts  the postsynaptic cells or types
// $pre_side: text = null  only presynaptic cells on this side
// $post_side: text = null  only postsynaptic cells on this side
// Example: pre=ASH post=AVAL,AVBL
MATCH (b:Segment) WHERE b.name IN $post AND ($post_side IS NULL OR b.side = $post_side)
CALL (b) {
  MATCH (b)<-[c:ConnectsTo]-(a)
  WITH sum(c.weight) AS loaded,
       collect(CASE WHEN a.name IN $pre AND ($pre_side IS NULL OR a.side = $pre_side) THEN c END) AS found
  // The source may count more synapses on the cell than are loaded.
  UNWIND [loaded, b.post, b.upstream] AS count
  RETURN found, max(toFloatOrNull(count)) AS total
}
UNWIND found AS c
RETURN startNode(c).name AS pre, b.name AS post, c.weight AS weight,
       c.weight / nullIf(total, 0.0) AS share, c.sign AS sign, c.signBasis AS signBasis,
       c.roiInfo AS roiInfo
ORDER BY weight DESC, pre, post
