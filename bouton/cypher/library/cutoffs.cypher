// Where a type's partner strengths bend, and their power laws. Needs `bouton strengths`.
// $type: text  the cell type
// $side: text = null  only the group on this side
// $direction: text = "outputs"  outputs or inputs
// $population: text = null  only neurons, neurons without laterals, all, or all without laterals
// Needs: group
// Example: type=AVA population=neurons
MATCH (g:CellGroup {type: $type})-[:HasCutoff]->(c:Cutoff)
WHERE g.direction = $direction AND ($side IS NULL OR g.side = $side)
  AND ($population IS NULL OR c.population = $population)
RETURN g.side AS side, c.strength AS strength, c.population AS population, c.partners AS partners,
       c.status AS status, c.bend AS bend, c.bendP AS bendP, c.knot AS knot,
       c.knotBound AS knotBound, c.knotLow AS knotLow, c.knotHigh AS knotHigh,
       c.flattensAt AS flattensAt, c.powerLawStart AS powerLawStart, c.exponent AS exponent,
       c.powerLawVerdict AS powerLawVerdict, g.selection AS selection
ORDER BY side, strength, population
