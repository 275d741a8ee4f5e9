"""Connectomes in Neo4j, with their signs, strengths, topology and activity written back."""

__version__ = "0.1.0"
