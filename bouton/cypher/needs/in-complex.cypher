MATCH (complex:Complex {analysis: $analysis})-[:FromRun]->(run:Run)
WHERE $complex IS NULL OR $complex IN [complex.key, complex.description]
WITH complex ORDER BY run.started DESC LIMIT 1
WITH complex WHERE $names IS NOT NULL
  AND NOT EXISTS { (n:Segment)-[:InComplex]->(complex) WHERE n.name IN $names }
RETURN 'The run of ' + $analysis + ' (' + complex.description + ') did not cover '
       + CASE size($names) WHEN 1 THEN $names[0] ELSE 'any of these cells' END + '.'
