MATCH (n:Segment) WHERE n.name IN $names
RETURN sum(COUNT { (n)-[:ConnectsTo|GapJunction]-() })
