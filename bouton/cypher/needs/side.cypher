MATCH (n:Segment {type: $type})
WITH n ORDER BY n.side
WITH count(n) AS cells, collect(DISTINCT toStringOrNull(n.side)) AS sides
WHERE cells > 0 AND $side IS NOT NULL AND NOT $side IN sides
RETURN 'No cell of the type ' + $type + ' has the side ' + $side + '. ' + coalesce(
  'Their sides are: ' + reduce(text = sides[0], each IN tail(sides) | text + ', ' + each) + '.',
  'None of them has a side.'
)
