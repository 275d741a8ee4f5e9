MATCH (recovery:Recovery {verdict: 'unsupported'})
RETURN 'The recordings did not support a recovery, so there is no drive to compare with the anatomy. '
       + 'The summary of `bouton recover` says why.'
