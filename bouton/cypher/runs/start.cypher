// Each new key gets a transaction of its own, as graph/commits.py counts on.
CALL { UNWIND keys($run) AS key CALL db.createProperty(key) }
MERGE (run:Run {id: $run.id})
SET run += $run, run.status = 'running', run.error = null,
    run.started = coalesce(run.started, datetime())
WITH run
MATCH (earlier:Run)
WHERE earlier.id IN $outdated AND earlier.status IN ['finished', 'stale']
SET earlier.status = 'stale', earlier.error = null
