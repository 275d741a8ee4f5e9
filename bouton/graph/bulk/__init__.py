"""Whole databases: importing a new one from tables, and copying one through Cypher."""
