CALL db.propertyKeys() YIELD propertyKey
WITH 'roiInfo' IN collect(propertyKey) AS known
WITH known, CASE WHEN $region IS NULL THEN '"' ELSE '"' + $region + '":' END AS key
// Without the first test, a graph with no regions would be read whole.
WHERE CASE WHEN known THEN NOT EXISTS { ()-[c:ConnectsTo]->() WHERE c.roiInfo CONTAINS key } ELSE true END
RETURN coalesce(
  'No connection has the region ' + $region + '. `bouton query regions` lists those of a neuron.',
  'No connection has regions. Load a table that gives them.'
)
