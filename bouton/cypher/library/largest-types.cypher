// The types with the most cells.
// $limit: integer = 20  the most rows
// Example: limit=10
MATCH (n:Segment) WHERE n.type IS NOT NULL
RETURN n.type AS type, count(*) AS cells
ORDER BY cells DESC, type LIMIT $limit
