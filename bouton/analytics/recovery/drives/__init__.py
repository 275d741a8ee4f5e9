"""Directed weights: which neuron predicts which, one frame ahead."""
