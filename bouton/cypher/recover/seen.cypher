// The cells that the recordings saw, and whether the anatomy says anything of each.
MATCH (recording:Recording)-[:Saw]->(n:Segment) WHERE recording.name IN $recordings
WITH DISTINCT n
RETURN n.name AS name, EXISTS { (n)-[:ConnectsTo|GapJunction]-() } AS wired ORDER BY name
