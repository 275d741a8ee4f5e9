MATCH (run:Run {id: $run})
OPTIONAL MATCH (x)-[link:FromRun]->(earlier:Run)
WITH x, run, link, earlier WHERE earlier IS NULL OR earlier <> run
DELETE link
CREATE (x)-[:FromRun]->(run)
