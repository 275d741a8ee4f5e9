// A type's strong partners, each with the sign that most of its synapses have. Needs `bouton strengths`.
// $type: text  the cell type
// $side: text = null  only the group on this side
// $direction: text = "outputs"  outputs or inputs
// $limit: integer = 25  the most rows, largest sSum first
// Needs: group
// Example: type=AVA side=left
MATCH (g:CellGroup {type: $type})
WHERE g.direction = $direction AND ($side IS NULL OR g.side = $side)
MATCH (g)-[t:Targets|ReceivesFrom]->(partner)
WITH g, t, partner, t.sSum AS sSum
WHERE sSum >= g.strong
ORDER BY sSum DESC, partner.name, g.side
LIMIT $limit
CALL (g, partner) {
  CALL (g, partner) {
    WITH g, partner WHERE g.direction = 'outputs'
    MATCH (partner)<-[c:ConnectsTo]-(cell)
    RETURN c, cell
    UNION ALL
    WITH g, partner WHERE g.direction = 'inputs'
    MATCH (partner)-[c:ConnectsTo]->(cell)
    RETURN c, cell
  }
  WITH c, cell
  WHERE cell.type = $type AND (g.side = 'both' OR coalesce(cell.side, '') = coalesce(g.side, ''))
  RETURN sum(CASE c.sign WHEN 1 THEN c.weight END) AS excitatory,
         sum(CASE c.sign WHEN -1 THEN c.weight END) AS inhibitory,
         sum(CASE WHEN c.sign IS NULL THEN c.weight END) AS unsigned
}
RETURN g.side AS side, partner.name AS partner, partner.type AS partnerType, t.class AS class,
       t.sMax AS sMax, sSum, t.cellFraction AS cellFraction, t.lateral AS lateral,
       CASE WHEN excitatory > inhibitory + unsigned THEN 1
            WHEN inhibitory > excitatory + unsigned THEN -1 END AS sign,
       excitatory, inhibitory, unsigned, g.selection AS selection
ORDER BY sSum DESC, partner, side
