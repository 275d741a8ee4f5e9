"""Undirected coupling: which neurons vary together, beyond what the others explain."""
