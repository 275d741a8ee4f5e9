OPTIONAL MATCH (meta:Meta)
RETURN collect(meta {.*}) AS metas,
       EXISTS { MATCH (run:Run) WHERE run.status IN ['running', 'stale'] } AS unfinished,
       EXISTS { MATCH (node) WHERE NOT node:Lock } AS occupied
