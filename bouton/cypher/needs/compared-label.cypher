WITH COLLECT {
  MATCH (k:Comparison) WHERE $comparison IS NULL OR k.name = $comparison
  UNWIND k.connectomes AS label RETURN DISTINCT label
} AS labels
WITH labels, [word IN [$lacking, $found] WHERE NOT word IN labels + ['both', 'all']] AS unknown
WHERE size(unknown) > 0 AND NOT unknown[0] CONTAINS ', '
RETURN 'No compared connectome is labelled ' + unknown[0] + '. There are:'
       + reduce(text = '', label IN labels | text + ' ' + label) + '.'
