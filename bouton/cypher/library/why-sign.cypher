// Why a connection has its sign: its basis, and each transmitter and receptor that bears on it.
// $pre: text  the presynaptic cell
// $post: text  the postsynaptic cell
// Example: pre=AWCL post=AIYL
MATCH (a:Segment {name: $pre})-[c:ConnectsTo]->(b:Segment {name: $post})
OPTIONAL MATCH (a)-[releases:Releases]->(t:Transmitter)
OPTIONAL MATCH (b)-[expresses:Expresses]->(r:Receptor)
OPTIONAL MATCH (t)-[rule:Rule]->(r)
OPTIONAL MATCH (t)-[learned:LearnedRule]->(r)
WITH a, c, t, r, rule, learned, coalesce(releases.level, 1) * coalesce(expresses.level, 1) AS level
RETURN c.sign AS sign,
       CASE
         WHEN c.signBasis IS NOT NULL THEN c.signBasis
         WHEN c.signScore IS NOT NULL THEN 'none: its score passes no threshold'
         WHEN c.signClass = 'complex' THEN 'none: the rules tie'
         WHEN c.signClass = 'unknown' THEN 'none: no rule matches'
         WHEN t IS NULL AND a.predictedNt IS NULL THEN 'none: no transmitter'
         ELSE 'none'
       END AS basis,
       c.signClass AS class, c.signScore AS score,
       c.signPrecision AS precision, c.signPrecisionAgainst AS precisionAgainst,
       coalesce(t.name, a.predictedNt) AS transmitter,
       CASE WHEN t IS NULL THEN a.predictedNtConfidence END AS confidence,
       r.name AS receptor, level * rule.sign AS vote, level * learned.weight AS contribution
ORDER BY vote IS NULL, abs(coalesce(contribution, 0)) DESC, transmitter, receptor
