MATCH (k:Comparison) WHERE k.reliableFrom IS NOT NULL
RETURN k.name, k.by, k.reliableFrom ORDER BY k.name, k.key
