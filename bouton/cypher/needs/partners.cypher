RETURN CASE
  WHEN NOT $direction IN ['inputs', 'outputs']
    THEN 'The direction is inputs or outputs, not ' + $direction + '.'
  WHEN NOT $by IN ['cell', 'type'] THEN 'Partners go by cell or by type, not by ' + $by + '.'
  WHEN NOT $sign IN [1, -1, 0] THEN 'The sign is 1, -1 or 0, not ' + toString($sign) + '.'
  WHEN $region IS NOT NULL
    AND NOT EXISTS { ()-[c:ConnectsTo]->() WHERE c.roiInfo CONTAINS '"' + $region + '":' }
    THEN 'No connection has the region ' + $region + '. `bouton query regions` lists those of a neuron.'
END
