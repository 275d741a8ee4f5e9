CALL {
  WITH x
  MATCH (x)-[link:FromRun]->(:Run)
  DELETE link
}
SET x:Retired, x.retiredFrom = $was, x.retiredKey = x.key
SET x += $blank
REMOVE x:{{label}}
