"""Formats that list connections or synapses."""
