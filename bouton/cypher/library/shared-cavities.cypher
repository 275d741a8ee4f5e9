// This connectome's cavities that are also holes in a compared one. Needs `bouton compare`.
// $comparison: text = null  only this comparison, as `comparisons` lists it
// $limit: integer = 100  the most rows
// Needs: comparison
// Example: limit=10
MATCH (k:Comparison)-[:HasComparedCavity]->(c:ComparedCavity)
WHERE ($comparison IS NULL OR k.name = $comparison) AND 'hole' IN c.fates
RETURN c.order AS order, c.cells AS cells,
       [place IN range(1, size(c.fates)) WHERE c.fates[place - 1] = 'hole' | k.connectomes[place]]
         AS holeIn
ORDER BY size(holeIn) DESC, order, cells LIMIT $limit
