WITH COLLECT {
  MATCH (n:Segment {type: $type}) RETURN n UNION MATCH (n:Segment {name: $name}) RETURN n
} AS cells
RETURN CASE
  WHEN $type IS NULL AND $name IS NULL THEN 'Give the parameter type or name.'
  WHEN size(cells) > 0 AND none(n IN cells WHERE EXISTS {
         (n)-[:InGroup]->()<-[:HasGroup]-(k:Comparison)
         WHERE $comparison IS NULL OR k.name = $comparison })
    THEN coalesce($type, $name) + ' has no match in the other connectome, so it was not compared.'
END
