"""A part of the connectome, as arrays."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Subgraph:
    """Cells in the order of their names, and connections in the order of (pre, post)."""

    cells: pd.DataFrame
    """A row a cell: `name`, `neuron` (whether it is a :Neuron) and the properties asked for."""
    pre: np.ndarray
    """Each connection's presynaptic row of `cells`."""
    post: np.ndarray
    weight: np.ndarray
    properties: dict[str, np.ndarray] = field(default_factory=dict)
    """The numeric connection properties asked for, NaN where absent."""

    @cached_property
    def names(self) -> list[str]:
        return self.cells["name"].tolist()

    @cached_property
    def matrix(self) -> csr_array:
        """The weights, with a row for each presynaptic cell."""
        from scipy.sparse import csr_array

        size = len(self.cells)
        starts = np.searchsorted(self.pre, np.arange(size + 1))
        return csr_array((self.weight, self.post, starts), shape=(size, size), copy=True)

    def to_frame(self) -> pd.DataFrame:
        """A row a connection: `pre`, `post`, `weight` and the properties asked for."""
        names = pd.CategoricalDtype(pd.Index(self.cells["name"]))
        return pd.DataFrame(
            {
                "pre": pd.Categorical.from_codes(self.pre, dtype=names),
                "post": pd.Categorical.from_codes(self.post, dtype=names),
                "weight": self.weight,
                **self.properties,
            }
        )

    def to_networkx(self) -> nx.DiGraph:
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((row.pop("name"), row) for row in _present(self.cells))
        graph.add_edges_from(
            (row.pop("pre"), row.pop("post"), row) for row in _present(self.to_frame())
        )
        return graph

    def __repr__(self) -> str:
        return f"<Subgraph of {len(self.cells):,} cells and {len(self.pre):,} connections>"


def _present(table: pd.DataFrame) -> list[dict]:
    return [
        {key: value for key, value in row.items() if pd.isna(value) is not True}
        for row in table.to_dict("records")
    ]
