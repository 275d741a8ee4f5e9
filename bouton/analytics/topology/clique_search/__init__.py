"""Counting and listing cliques."""
