WITH 1 AS one
WHERE $sign IS NOT NULL AND NOT EXISTS { ()-[c:Compared]->() WHERE c.sign IS NOT NULL }
RETURN 'No compared connection has a sign. Run `bouton polarity` first.'
