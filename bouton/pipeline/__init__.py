"""Keeping the graph in step with a workspace: loads, analyses, and recovery from both."""
