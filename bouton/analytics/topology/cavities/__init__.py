"""The holes of a flag complex, on plain arrays: a basis of them, their lifetimes, and summaries."""

from bouton.analytics.topology.cavities.cavity import Cavity, CavityList
from bouton.analytics.topology.cavities.mapping import CavityMap, Method, cavity_map
from bouton.analytics.topology.cavities.persistence import Barcode, Bars, barcode
from bouton.analytics.topology.cavities.rings.summary import Census, census
from bouton.analytics.topology.cavities.through.search import (
    CavitiesThrough,
    NodeHoles,
    cavities_through,
)

__all__ = [
    "Barcode",
    "Bars",
    "CavitiesThrough",
    "Cavity",
    "CavityList",
    "CavityMap",
    "Census",
    "Method",
    "NodeHoles",
    "barcode",
    "cavities_through",
    "cavity_map",
    "census",
]
