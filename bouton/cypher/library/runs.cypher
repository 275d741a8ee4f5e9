// The latest loads and analyses, with their parameters.
// $limit: integer = 20  the most rows
// Example: limit=5
MATCH (run:Run)
RETURN run.id AS run, run.analysis AS analysis, run.status AS status, run.started AS started,
       run.version AS version, run.parameters AS parameters
ORDER BY started DESC LIMIT $limit
