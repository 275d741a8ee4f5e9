CALL {
  MATCH (meta:Meta) WHERE meta.formatVersion > 0
  SET meta += $meta
}
UNWIND keys($runs) AS id
MATCH (run:Run {id: id})
SET run += $runs[id]
SET run.finished = CASE WHEN id = $finished THEN datetime() ELSE run.finished END
