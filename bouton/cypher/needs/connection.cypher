MATCH (a:Segment {name: $pre}), (b:Segment {name: $post})
RETURN $pre + ' makes no chemical connection onto ' + $post + ', so there is no sign to explain.'
       + CASE WHEN EXISTS { (b)-[:ConnectsTo]->(a) } THEN ' There is one the other way.' ELSE '' END
