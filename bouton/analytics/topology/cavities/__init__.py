"""A basis of cavities for each order of a flag complex, on plain arrays."""

from bouton.analytics.topology.cavities.mapping import Cavity, CavityMap, Method, cavity_map

__all__ = ["Cavity", "CavityMap", "Method", "cavity_map"]
