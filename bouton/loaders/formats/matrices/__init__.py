"""Formats that hold an adjacency matrix."""
