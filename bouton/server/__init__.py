"""The Neo4j that bouton installs and runs for a workspace."""
