CALL db.propertyKeys() YIELD propertyKey
WITH collect(propertyKey) AS properties
WHERE $property IS NOT NULL AND NOT $property IN properties + 'sign'
RETURN 'Nothing has the property ' + $property + '.'
