WITH COLLECT { MATCH (g:CellGroup {type: $type}) RETURN g } AS groups
WITH groups, [g IN groups WHERE g.direction = $direction] AS directed
WITH *, [g IN directed WHERE $side IS NULL OR g.side = $side] AS chosen
WHERE EXISTS { (:Segment {type: $type}) }
RETURN CASE
  WHEN NOT $direction IN ['outputs', 'inputs']
    THEN 'The direction is outputs or inputs, not ' + $direction + '.'
  WHEN size(directed) = 0
    THEN 'There are no strengths of the ' + $direction + ' of ' + $type + '. Run `bouton strengths '
         + $type + CASE $direction WHEN 'inputs' THEN ' --direction inputs' ELSE '' END + '` first.'
  WHEN size(chosen) = 0
    THEN 'The strengths of ' + $type + ' have no group on the side ' + $side + '. They have:'
         + reduce(text = '', g IN directed | text + ' ' + coalesce(g.side, '(no side)')) + '.'
  WHEN $population IS NOT NULL AND none(g IN chosen WHERE
         EXISTS { (g)-[:HasCutoff]->(:Cutoff {population: $population}) })
    THEN 'The strengths of ' + $type + ' have no population named ' + $population + '.'
END
