CALL db.info() YIELD id
RETURN id, COUNT { (:Segment) } AS cells
