"""Fits to the distribution of one strength: a bend, a power law and a lognormal."""
