"""The shortest holes of a whole network that pass through chosen nodes."""
