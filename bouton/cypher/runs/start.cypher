MERGE (run:Run {id: $run.id})
SET run += $run, run.status = 'running', run.started = coalesce(run.started, datetime())
WITH run
MATCH (earlier:Run {status: 'finished'})
WHERE earlier.id IN $outdated
SET earlier.status = 'stale'
