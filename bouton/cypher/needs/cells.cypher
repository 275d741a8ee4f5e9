RETURN CASE
  WHEN $names IS NULL AND $types IS NULL THEN 'Give the parameter names or types.'
  WHEN $side IS NOT NULL AND NOT EXISTS {
         MATCH (n:Segment) WHERE n.name IN $names AND n.side = $side RETURN n
         UNION
         MATCH (n:Segment) WHERE n.type IN $types AND n.side = $side RETURN n
       }
    THEN 'None of these cells has the side ' + $side + '.'
END
