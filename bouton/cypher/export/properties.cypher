// As a map, the stored properties are walked once, and not once for each key.
UNWIND $ids AS id
MATCH {{pattern}} WHERE {{id a}} = id
WITH {{identity}} AS identity, properties({{element}}) AS x
RETURN keys(x), {{columns}}
