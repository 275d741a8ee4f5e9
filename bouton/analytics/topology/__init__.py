"""Cliques and Betti numbers of a network's flag complex, on plain arrays."""

from bouton.analytics.topology.clique_search.listing import CliqueList, cliques, maximal_cliques
from bouton.analytics.topology.ensembles import Contrast, contrasts, random_surveys, rewired, sweep
from bouton.analytics.topology.flag import FlagComplex, flag_complex
from bouton.analytics.topology.network import Network, directed, undirected
from bouton.analytics.topology.surveys import (
    Survey,
    betti_numbers,
    clique_counts,
    participation,
    participation_in,
    survey,
)

__all__ = [
    "CliqueList",
    "Contrast",
    "FlagComplex",
    "Network",
    "Survey",
    "betti_numbers",
    "clique_counts",
    "cliques",
    "contrasts",
    "directed",
    "flag_complex",
    "maximal_cliques",
    "participation",
    "participation_in",
    "random_surveys",
    "rewired",
    "survey",
    "sweep",
    "undirected",
]
