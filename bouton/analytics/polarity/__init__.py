"""Synaptic signs from expression, rules, known signs or predicted transmitters."""
