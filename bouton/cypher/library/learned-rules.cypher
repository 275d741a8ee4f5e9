// The rules that the polarity model learned, strongest first, beside the curated ones.
// $limit: integer = 200  the most rows
// Needs: rules
// Example: limit=10
MATCH (t:Transmitter)-[:Rule|LearnedRule]->(r:Receptor)
WITH DISTINCT t, r
OPTIONAL MATCH (t)-[rule:Rule]->(r)
OPTIONAL MATCH (t)-[learned:LearnedRule]->(r)
RETURN t.name AS transmitter, r.name AS receptor, rule.sign AS curated, learned.weight AS learned,
       rule.sign = learned.sign AS agree, learned.connections AS connections
ORDER BY abs(coalesce(learned, 0)) DESC, transmitter, receptor
LIMIT $limit
