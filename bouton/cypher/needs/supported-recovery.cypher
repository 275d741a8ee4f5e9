MATCH (recovery:Recovery) WHERE recovery.verdict = 'unsupported' OR recovery.withheld
RETURN 'The recordings did not support a recovery, so there is no drive to compare with the anatomy. '
       + 'The summary of `bouton recover` says why. For undirected coupling, use the queries '
       + 'coupling-without-anatomy and anatomy-without-coupling.'
