// A type's strong inputs that are on both sides, or in both connectomes. Needs `bouton compare`.
// $type: text  the cell type
// $comparison: text = "sides"  the comparison, as `comparisons` lists it
// $sign: integer = null  only inputs with this sign here, and not the opposite there: 1 or -1
// $min_weight: number = null  the least weight in each; by default that from which 90% recur
// $limit: integer = 100  the most rows
// Needs: comparison, matched, compared-signs
// Example: type=AVA sign=-1
MATCH (n:Segment {type: $type})
UNWIND COLLECT { MATCH (n)-[:InGroup]->(g) RETURN g } AS g
WITH DISTINCT g
WITH g, head(COLLECT { MATCH (g)<-[:HasGroup]-(k) RETURN k }) AS k
WHERE k.name = $comparison
MATCH (g)<-[c:Compared|ComparedAcross]-(partner)
WHERE c.found IN ['both', 'all']
  AND all(weight IN coalesce(c.weights, [c.weight, c.otherWeight])
          WHERE weight >= coalesce($min_weight, k.reliableFrom, 0))
  AND ($sign IS NULL OR (c.sign = $sign AND coalesce(c.signsAgree, true)))
RETURN partner.name AS pre, g.name AS post, type(c) = 'ComparedAcross' AS crossing,
       coalesce(c.weights, [c.weight, c.otherWeight]) AS weights, c.share AS share,
       c.sign AS sign, c.differs AS differs
ORDER BY c.weight DESC, pre, post LIMIT $limit
