UNWIND $properties AS properties
CREATE (x{{labels}})
SET x = properties
RETURN collect({{id x}})
