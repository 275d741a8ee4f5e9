WITH collect(x) AS made
MATCH (run:Run {id: $run})
UNWIND made AS x
CREATE (x)-[:FromRun]->(run)
