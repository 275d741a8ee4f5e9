"""Writing differences to a running Neo4j, in small transactions."""
