// The neurons whose activity is reliably coupled to this one's, beside the anatomy between them.
// $name: text  the neuron
// $limit: integer = 100  the most rows
// Needs: recordings, run recover
// Example: name=AVAL
MATCH (n:Segment {name: $name})-[coupled:Coupled]-(partner)
CALL (n, partner) { MATCH (n)-[c:ConnectsTo]->(partner) RETURN sum(c.weight) AS synapsesTo }
CALL (n, partner) { MATCH (n)<-[c:ConnectsTo]-(partner) RETURN sum(c.weight) AS synapsesFrom }
CALL (n, partner) { MATCH (n)-[g:GapJunction]-(partner) RETURN sum(g.weight) AS gapJunctions }
RETURN partner.name AS partner, coupled.strength AS strength,
       coupled.standardError AS standardError, coupled.recordings AS recordings,
       synapsesTo, synapsesFrom, gapJunctions
ORDER BY strength DESC, partner LIMIT $limit
