// The labels and relationship types in use.
RETURN COLLECT { CALL db.labels() YIELD label RETURN label }
     + COLLECT { CALL db.relationshipTypes() YIELD relationshipType RETURN relationshipType }
