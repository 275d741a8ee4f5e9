UNWIND $ids AS id
MATCH {{x}} WHERE {{id x}} = id
UNWIND keys(x) AS key
WITH id, key, [] + x[key] AS values
WHERE values[0] IS :: ZONED DATETIME NOT NULL
RETURN id, key, [value IN values | value.timezone]
