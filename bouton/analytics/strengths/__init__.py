"""How strongly groups of cells reach their partners, and where the strong partners begin."""

from bouton.analytics.strengths.analysis import partner_strengths, subgraph_strengths
from bouton.analytics.strengths.fits.bend import Bend, fit_bend
from bouton.analytics.strengths.fits.histogram import Histogram, recognise_threshold
from bouton.analytics.strengths.fits.power_law import PowerLaw, fit_power_law
from bouton.analytics.strengths.result import Strengths
from bouton.analytics.strengths.settings import Settings

__all__ = [
    "Bend",
    "Histogram",
    "PowerLaw",
    "Settings",
    "Strengths",
    "fit_bend",
    "fit_power_law",
    "partner_strengths",
    "recognise_threshold",
    "subgraph_strengths",
]
