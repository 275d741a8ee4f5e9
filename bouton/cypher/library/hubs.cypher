// The neurons with the most partners.
// $limit: integer = 20  the most rows
// Example: limit=10
MATCH (n:Neuron)
WITH n, COUNT { (n)<-[:ConnectsTo]-() } AS inputs, COUNT { (n)-[:ConnectsTo]->() } AS outputs
ORDER BY inputs + outputs DESC, n.name LIMIT $limit
RETURN n.name AS name, n.type AS type, inputs, outputs
