// The source may count more synapses on a cell than are loaded, as `inputs` and `outputs` allow for.
MATCH (n:Segment) WHERE $names IS NULL OR n.name IN $names
RETURN collect([toString(n.name), toStringOrNull(n.type), toStringOrNull(n.side),
  toStringOrNull(n.assignedNt), toStringOrNull(n.assignedNtBasis),
  toFloatOrNull(n.assignedNtConfidence), toFloatOrNull(n.post), toFloatOrNull(n.upstream),
  toFloatOrNull(n.pre), toFloatOrNull(n.downstream)])
