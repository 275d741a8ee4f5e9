MATCH (n:Segment) WHERE n.type IS NOT NULL OR n.side IS NOT NULL
RETURN collect([toString(n.name), toStringOrNull(n.type), toStringOrNull(n.side)])
