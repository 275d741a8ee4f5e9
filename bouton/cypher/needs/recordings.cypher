RETURN CASE
  WHEN NOT EXISTS { (:Recording) } THEN 'No recordings are loaded.'
  WHEN EXISTS { (n:Segment {name: $name}) WHERE NOT EXISTS { (n)<-[:Saw]-() } }
    THEN 'No recording has a trace of ' + $name + '.'
END
