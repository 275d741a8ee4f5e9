// Each connection and gap junction of the cells $names, once. Lists are quicker to send than rows.
MATCH (n:Segment) WHERE n.name IN $names
MATCH (n)-[c:ConnectsTo|GapJunction]-(:Segment)
WITH DISTINCT c
RETURN type(c) = 'GapJunction' AS gap, toString(startNode(c).name) AS pre,
  coalesce(sign(toFloatOrNull(c.sign)), 0) AS sign, coalesce(toStringOrNull(c.signBasis), '') AS basis,
  collect(toString(endNode(c).name)) AS post, collect(coalesce(toFloatOrNull(c.weight), 0.0)) AS weight
