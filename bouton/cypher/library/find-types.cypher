// The cell types that start with some letters, and how many cells each has.
// $prefix: text  the first letters, in their case
// $limit: integer = 100  the most rows
// Needs: prefix
// Example: prefix=AV
MATCH (n:Segment) WHERE n.type STARTS WITH $prefix
RETURN n.type AS type, count(n) AS cells
ORDER BY type LIMIT $limit
