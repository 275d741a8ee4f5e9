// A type's groups of cells, each with the options of the run that stored it. Needs `bouton strengths`.
// $type: text  the cell type
// $side: text = null  only the group on this side
// $direction: text = "outputs"  outputs or inputs
// Needs: group
// Example: type=AVA
MATCH (g:CellGroup {type: $type})-[:FromRun]->(run:Run)
WHERE g.direction = $direction AND ($side IS NULL OR g.side = $side)
RETURN g.side AS side, g.cells AS cells, g.partners AS partners, g.strong AS strong, g.key AS key,
       run.parameters AS parameters
ORDER BY side
