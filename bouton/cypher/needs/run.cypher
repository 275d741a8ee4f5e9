WITH 1 AS one
WHERE NOT EXISTS { (run:Run {analysis: $analysis}) WHERE run.status IN ['finished', 'stale'] }
RETURN 'There are no results of ' + $analysis + '. Run `bouton ' + $analysis + '` first.'
