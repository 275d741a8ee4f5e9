"""Turning answers into HTML, CSV and SVG. All that a view shows follows from its address."""
