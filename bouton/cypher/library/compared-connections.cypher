// The inputs and outputs of a type or cell in each compared connectome. Needs `bouton compare`.
// $type: text = null  the cell type
// $name: text = null  or one cell
// $comparison: text = null  only this comparison, as `comparisons` lists it
// $lacking: text = null  only connections that just this connectome lacks, although it has both cells
// $found: text = null  only connections that just this connectome has; or both, or all
// $differs: boolean = null  only those that differ by more than the usual scatter, or only the rest
// $limit: integer = 100  the most rows
// Needs: comparison, compared-label, matched
// Example: type=AVA limit=10
CALL () {
  MATCH (n:Segment {type: $type}) RETURN n UNION MATCH (n:Segment {name: $name}) RETURN n
}
UNWIND COLLECT { MATCH (n)-[:InGroup]->(g) RETURN g } AS g
WITH DISTINCT g
WITH g, head(COLLECT { MATCH (g)<-[:HasGroup]-(k) RETURN k.name }) AS comparison
WHERE $comparison IS NULL OR comparison = $comparison
MATCH (g)-[c:Compared|ComparedAcross]-()
WHERE ($lacking IS NULL OR c.lacking = $lacking) AND ($found IS NULL OR c.found = $found)
  AND ($differs IS NULL OR c.differs = $differs)
WITH DISTINCT comparison, c
RETURN comparison, startNode(c).name AS pre, endNode(c).name AS post,
       type(c) = 'ComparedAcross' AS crossing,
       coalesce(c.weights, [c.weight, c.otherWeight]) AS weights, c.found AS found, c.q AS q,
       c.stability AS stability
ORDER BY reduce(total = 0, weight IN weights | total + weight) DESC, pre, post, comparison
LIMIT $limit
