WITH COLLECT {
       MATCH (complex:Complex)-[:FromRun]->(run:Run)
       WHERE complex.analysis = $analysis OR complex.key = $complex AND $analysis = 'topology'
       RETURN complex ORDER BY run.started DESC
     } AS stored
WITH stored, [c IN stored WHERE $complex IS NULL OR $complex IN [c.key, c.description]][0] AS chosen
RETURN CASE
  WHEN $key IS NOT NULL THEN null
  WHEN size(stored) = 0
    THEN 'There are no results of ' + $analysis + '. Run `bouton ' + $analysis + '` first.'
  WHEN chosen IS NULL
    THEN 'No run of ' + $analysis + ' has the key or description ' + $complex
         + '. `bouton query complexes` lists them.'
  WHEN $order < 0 OR $order >= size(chosen.cliques)
    THEN 'The run of ' + $analysis + ' (' + chosen.description + ') has nothing of order '
         + toString($order) + '.'
  WHEN EXISTS { (n:Segment {name: $name}) WHERE NOT EXISTS {
         (n)-[:InComplex]->(c) WHERE c IN stored AND ($complex IS NULL OR c = chosen)
       } }
    THEN $name + ' is not among the cells on which ' + $analysis + ' was run.'
END
