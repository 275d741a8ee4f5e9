RETURN CASE WHEN EXISTS { (n:Segment) WHERE n.type IS NOT NULL }
            THEN 'No type starts with ' + $prefix + '. Case matters.'
            ELSE 'No cell has a type. Load a neuron table that gives them.' END
