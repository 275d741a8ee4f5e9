MATCH (x:Segment) WHERE x.{{key}} IS NOT NULL AND x.name IS :: STRING NOT NULL
RETURN x.name, x.{{key}}
