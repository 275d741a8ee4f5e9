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
    TimeLimitError,
    TooLargeError,
)

# Imported on first use, since they bring NumPy and pandas, which `--help` and `query` do without.
_MODULES = {
    "Address": "bouton.graph.address",
    "Cavities": "bouton.jobs.cavities",
    "Cliques": "bouton.jobs.cliques",
    "Comparison": "bouton.analytics.compare",
    "Connectome": "bouton.connectome",
    "Influence": "bouton.jobs.influence",
    "Paths": "bouton.jobs.paths",
    "Persistence": "bouton.jobs.persistence",
    "Polarity": "bouton.analytics.polarity",
    "Recovery": "bouton.analytics.recovery",
    "Stimulation": "bouton.jobs.stimulate",
    "Similar": "bouton.jobs.similar",
    "Strengths": "bouton.analytics.strengths",
    "Subgraph": "bouton.subgraph",
    "Topology": "bouton.jobs.topology",
}

if TYPE_CHECKING:
    from bouton.analytics.compare import Comparison
    from bouton.analytics.polarity import Polarity
    from bouton.analytics.recovery import Recovery
    from bouton.analytics.strengths import Strengths
    from bouton.connectome import Connectome
    from bouton.graph.address import Address
    from bouton.jobs.cavities import Cavities
    from bouton.jobs.cliques import Cliques
    from bouton.jobs.influence import Influence
    from bouton.jobs.paths import Paths
    from bouton.jobs.persistence import Persistence
    from bouton.jobs.similar import Similar
    from bouton.jobs.stimulate import Stimulation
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
    "Address",
    "BoutonError",
    "BusyError",
    "Cavities",
    "Cliques",
    "Comparison",
    "Connectome",
    "Influence",
    "InputError",
    "Paths",
    "Persistence",
    "Polarity",
    "Recovery",
    "RefusedError",
    "ServerError",
    "Similar",
    "Stimulation",
    "Strengths",
    "Subgraph",
    "TimeLimitError",
    "TooLargeError",
    "Topology",
    "open",
]


def open(
    workspace: str | os.PathLike[str] = ".",
    *,
    server: str | Address | None = None,
    read_only: bool = False,
    timeout: float | None = None,
) -> Connectome:
    """Open the connectome of a workspace folder, which the first `load` makes if there is none.

    Parameters
    ----------
    workspace
        The folder with bouton.toml.
    server
        A Neo4j of your own, as an `Address` or a URI such as `neo4j://user:password@host:7687`,
        or "managed" for the one that bouton runs. By default NEO4J_URI, if it is set.
    read_only
        Never lock the workspace, compute a stale result again, or write to the graph.
    timeout
        End a query that only reads after this many seconds, with `TimeLimitError`.

    Returns
    -------
    Connectome
        It connects, and starts a managed server, when that is first needed.

    Examples
    --------
    >>> import bouton
    >>> with bouton.open(worm.workspace.root, read_only=True, timeout=30) as reader:
    ...     reader.subgraph(types="AVA").names
    ['AVAL', 'AVAR']
    """
    from bouton.connectome import Connectome

    return Connectome(workspace, server=server, read_only=read_only, timeout=timeout)
