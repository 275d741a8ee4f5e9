// Each new key gets a transaction of its own, as graph/commits.py counts on.
CALL { UNWIND keys($meta) + ['error'] AS key CALL db.createProperty(key) }
CALL {
  MATCH (meta:Meta) WHERE meta.formatVersion > 0
  SET meta += $meta
}
UNWIND keys($runs) AS id
MATCH (run:Run {id: id})
// Setting what is already there makes no transaction, which would spoil the count of commits.
SET run += $runs[id], run.updated = datetime.realtime()
SET run.finished = CASE WHEN id = $finished THEN datetime() ELSE run.finished END
