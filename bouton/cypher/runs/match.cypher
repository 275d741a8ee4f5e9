MATCH (run:Run)
WHERE all(text IN [run.id, run.analysis, run.status, run.version, run.code, run.owns]
          WHERE text IS :: STRING NOT NULL)
  AND run.started IS :: ZONED DATETIME NOT NULL
WITH run
