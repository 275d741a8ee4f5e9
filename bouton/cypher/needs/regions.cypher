WITH CASE WHEN $region IS NULL THEN '"' ELSE '"' + $region + '":' END AS key
WHERE NOT EXISTS { ()-[c:ConnectsTo]->() WHERE c.roiInfo CONTAINS key }
RETURN coalesce(
  'No connection has the region ' + $region + '. `bouton query regions` lists those of a neuron.',
  'No connection has regions. Load a table that gives them.'
)
