// Feed-forward loops among a neuron's strongest outputs: coherent if both routes have one sign.
// $name: text  the neuron that the loops start at
// $partners: integer = 30  how many of its outputs to look among
// $limit: integer = 100  the most rows, by the weakest of the three connections
// Example: name=ASHL
MATCH (n:Segment {name: $name})-[c:ConnectsTo]->(partner) WHERE partner <> n
WITH c, partner ORDER BY c.weight DESC, partner.name LIMIT $partners
WITH collect(c) AS outputs, collect(partner) AS partners
UNWIND outputs AS first
WITH outputs, partners, first, endNode(first) AS via
MATCH (via)-[second:ConnectsTo]->(target) WHERE target IN partners AND target <> via
WITH first, via, second, target, [c IN outputs WHERE endNode(c) = target][0] AS direct
WITH *, [first.weight, second.weight, direct.weight] AS weights
WITH *, reduce(least = weights[0], w IN weights | CASE WHEN w < least THEN w ELSE least END) AS weakest
ORDER BY weakest DESC, via.name, target.name LIMIT $limit
RETURN via.name AS via, target.name AS target, first.weight AS toVia, second.weight AS toTarget,
       direct.weight AS direct, first.sign * second.sign AS indirectSign, direct.sign AS directSign,
       CASE first.sign * second.sign * direct.sign
         WHEN 1 THEN 'coherent' WHEN -1 THEN 'incoherent'
       END AS loop
