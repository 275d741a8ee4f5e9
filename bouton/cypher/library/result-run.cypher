// The run that made a result node, such as a cavity or a cutoff.
// $key: text  the node's key
// Needs: key
// Example: key=cavities-4dd0f5256fbb
CALL () {
  MATCH (x:CellGroup {key: $key}) RETURN x
  UNION MATCH (x:Cutoff {key: $key}) RETURN x
  UNION MATCH (x:Complex {key: $key}) RETURN x
  UNION MATCH (x:Cavity {key: $key}) RETURN x
  UNION MATCH (x:Clique {key: $key}) RETURN x
  UNION MATCH (x:Threshold {key: $key}) RETURN x
  UNION MATCH (x:Recovery {key: $key}) RETURN x
}
MATCH (x)-[:FromRun]->(run:Run)
RETURN labels(x)[0] AS label, run.id AS run, run.analysis AS analysis, run.status AS status,
       run.finished AS finished, run.version AS version, run.parameters AS parameters,
       run.inputs AS inputs
