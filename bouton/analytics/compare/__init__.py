"""Which connections are the same in the other hemisphere, sex, stage or animal, on plain arrays."""

from bouton.analytics.compare.analysis import compare, compare_sides
from bouton.analytics.compare.options import Options
from bouton.analytics.compare.reconstruction import Reconstruction
from bouton.analytics.compare.result import Comparison

__all__ = ["Comparison", "Options", "Reconstruction", "compare", "compare_sides"]
