// The cells or types that differ most beyond the usual scatter. Needs `bouton compare`.
// $comparison: text = null  only this comparison, as `comparisons` lists it
// $limit: integer = 20  the most rows
// Needs: comparison
// Example: limit=10
MATCH (k:Comparison)-[:HasGroup]->(g:MatchedGroup)
WHERE ($comparison IS NULL OR k.name = $comparison) AND g.score IS NOT NULL
RETURN g.name AS name, g.other AS other, g.change AS change, g.expected AS expected,
       g.score AS score, g.differing AS differing, g.cells AS cells, g.otherCells AS otherCells
ORDER BY score DESC, name LIMIT $limit
