"""Connectomes in Neo4j, with their signs, strengths, topology and activity written back."""

from __future__ import annotations

import importlib
import os
from typing import TYPE_CHECKING

from bouton.errors import (
    BoutonError,
    BusyError,
    InputError,
    RefusedError,
    ServerError,
    TooLargeError,
)

# Imported on first use, since they bring NumPy and pandas, which `--help` and `query` do without.
_MODULES = {
    "Cavities": "bouton.jobs.cavities",
    "Cliques": "bouton.jobs.cliques",
    "Connectome": "bouton.connectome",
    "Polarity": "bouton.analytics.polarity",
    "Recovery": "bouton.analytics.recovery",
    "Strengths": "bouton.analytics.strengths",
    "Subgraph": "bouton.subgraph",
    "Topology": "bouton.jobs.topology",
}

if TYPE_CHECKING:
    from bouton.analytics.polarity import Polarity
    from bouton.analytics.recovery import Recovery
    from bouton.analytics.strengths import Strengths
    from bouton.connectome import Connectome
    from bouton.jobs.cavities import Cavities
    from bouton.jobs.cliques import Cliques
    from bouton.jobs.topology import Topology
    from bouton.subgraph import Subgraph
else:

    def __getattr__(name: str) -> type:
        if name not in _MODULES:
            raise AttributeError(f"module 'bouton' has no attribute {name!r}")
        return getattr(importlib.import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]


__version__ = "0.1.0"
__all__ = [
    "BoutonError",
    "BusyError",
    "Cavities",
    "Cliques",
    "Connectome",
    "InputError",
    "Polarity",
    "Recovery",
    "RefusedError",
    "ServerError",
    "Strengths",
    "Subgraph",
    "TooLargeError",
    "Topology",
    "open",
]


def open(workspace: str | os.PathLike[str] = ".") -> Connectome:
    """The connectome of a workspace folder, which the first `load` makes if there is none."""
    from bouton.connectome import Connectome

    return Connectome(workspace)
