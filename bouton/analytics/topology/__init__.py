"""Cliques and Betti numbers of a network's flag complex, on plain arrays."""

from bouton.analytics.topology.flag import FlagComplex, flag_complex
from bouton.analytics.topology.network import Network, directed, undirected

__all__ = ["FlagComplex", "Network", "directed", "flag_complex", "undirected"]
