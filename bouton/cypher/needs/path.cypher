WITH 1 AS one WHERE size($names) < 2
RETURN 'A path takes at least two names.'
