"""Running analyses, and keeping their results current."""
