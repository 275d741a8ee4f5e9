"""Reading cells, connections and results from Neo4j. Nothing here writes."""
