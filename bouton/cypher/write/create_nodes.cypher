OPTIONAL MATCH (run:Run {id: $run})
UNWIND range(0, size($key) - 1) AS i
CREATE (x:{{label}} {{{properties}}})
{{labels}}
FOREACH (_ IN CASE WHEN run IS NULL THEN [] ELSE [1] END | CREATE (x)-[:FromRun]->(run))
RETURN count(*)
