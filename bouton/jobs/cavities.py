"""Find the cells that make each hole of the network.

A cavity of order 1 is a ring that no triangles fill, one of order 2 a shell of triangles, and so
on. Each order gets a basis, with as many cavities as its Betti number. Each selection, with each
set of options, is stored as a complex of its own. `bouton query cavity-connections` shows one.

Example: bouton cavities --min-weight 3 --max-order 2
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from bouton.graph.elements import Element, Links, Nodes
from bouton.jobs import _complex
from bouton.jobs._complex import Inputs, pull, reads, slot
from bouton.jobs._spelling import digest
from bouton.notebook import Shown
from bouton.options import NotNegative, Range
from bouton.text import to_table

if TYPE_CHECKING:
    from bouton.analytics.topology.cavities import Cavity, CavityMap

__all__ = ["Cavities", "Parameters", "compute", "elements", "pull", "reads", "slot", "writes"]


PAPER = "Complete cavity map of the C. elegans connectome (arXiv)."
EXAMPLE = """
>>> worm.cavities(min_weight=10, write=False).table.loc[0, "cells"]
['AIBL', 'AIYR', 'AIZR', 'RIBR']
"""


@dataclass(frozen=True, kw_only=True)
class Parameters(_complex.Population):
    max_order: Annotated[int, Range(ge=1)] | None = None
    """The highest order to map. All by default."""
    method: Literal["shortest", "spanning-tree"] = "shortest"
    """The shortest basis, or the paper's, from the heaviest spanning tree."""
    effort: NotNegative = 1
    """Billions of steps for each order above 1. More can close a gap, or allow more cavities."""


@dataclass(frozen=True, repr=False)
class Cavities(Shown):
    """A basis of cavities for each order. `table` has a row for each cavity."""

    parameters: Parameters
    cells: pd.DataFrame
    """A row for each node of `map`: `name`, `type` and `kind`."""
    map: CavityMap
    arcs: list[np.ndarray]
    """For each row of `table`, the selected connections along its edges, as pairs of nodes."""
    other_cells: int = 0
    """How many selected cells were left out, as not neurons."""

    @cached_property
    def names(self) -> np.ndarray:
        return self.cells["name"].to_numpy(object)

    @cached_property
    def cavities(self) -> list[Cavity]:
        """One for each row of `table`."""
        return [cavity for basis in self.map.cavities for cavity in basis]

    @cached_property
    def keys(self) -> pd.Series:
        """Made from the complex, the order and the cells, and the faces if those are not enough."""
        prefix = _complex.complex_key("cavities", self.parameters)

        def key(cavity: Cavity, nodes: np.ndarray) -> str:
            text = json.dumps(self.names[nodes].tolist())
            return f"{prefix}-{cavity.order}-{digest(text, 8)}"

        keys = [key(cavity, cavity.nodes) for cavity in self.cavities]
        uses = Counter(keys)
        pairs = zip(keys, self.cavities, strict=True)
        return pd.Series([k if uses[k] == 1 else key(c, c.faces) for k, c in pairs], dtype="str")

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a cavity. Within an order, `rank` 1 is the shortest, and of those the heaviest."""
        ranks = [rank for basis in self.map.cavities for rank in range(1, len(basis) + 1)]
        return pd.DataFrame(
            {
                "key": self.keys,
                "order": np.array([cavity.order for cavity in self.cavities], np.int64),
                "rank": np.array(ranks, np.int64),
                "length": np.array([cavity.length for cavity in self.cavities], np.int64),
                "weight": _complex.whole(np.array([cavity.weight for cavity in self.cavities])),
                "cells": self.named([cavity.nodes for cavity in self.cavities]),
            }
        )

    @property
    def faces(self) -> pd.DataFrame:
        """A row for each clique of each cavity."""
        weights = np.concatenate([np.empty(0), *(cavity.weights for cavity in self.cavities)])
        return pd.DataFrame(
            {
                "key": self.keys.repeat(self.table["length"]).reset_index(drop=True),
                "weight": _complex.whole(weights),
                "cells": self.named([face for cavity in self.cavities for face in cavity.faces]),
            }
        )

    @property
    def members(self) -> pd.DataFrame:
        """A row for each cell of each cavity."""
        nodes = [cavity.nodes for cavity in self.cavities]
        rows = self.cells.iloc[np.concatenate([np.empty(0, np.int64), *nodes])]
        cavities = self.table.loc[self.table.index.repeat(list(map(len, nodes))), ["key", "order"]]
        return cavities.reset_index(drop=True).join(rows.reset_index(drop=True))

    @property
    def orders(self) -> pd.DataFrame:
        """A row an order: its cavities, their total length, and how short a basis could be."""
        found = self.map
        columns = {
            "order": range(len(found.betti)),
            "cavities": found.betti,
            "length": found.lengths,
            "lower_bound": found.lower_bounds,
            "minimal": found.minimal,
        }
        return pd.DataFrame(columns).iloc[1:].reset_index(drop=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "cavities": self.table,
            "faces": self.faces,
            "members": self.members,
            "orders": self.orders,
        }

    def summary(self) -> dict[str, Any]:
        return {
            **_complex.selection_summary("cavities", self.parameters),
            "other_cells_left_out": self.other_cells,
            "method": self.parameters.method,
            "cliques": self.map.cliques,
            "betti": self.map.betti,
            "cavities": list(map(len, self.map.cavities)),
            "lengths": self.map.lengths,
            "lower_bounds": self.map.lower_bounds,
            "minimal": self.map.minimal,
        }

    def __str__(self) -> str:
        count, method = len(self.cavities), self.parameters.method
        title = (
            f"{count:,} {'cavity' if count == 1 else 'cavities'} among {len(self.cells):,} cells "
            f"({slot(self.parameters)})"
        )
        title = "\n".join([title, *_complex.left_out(self.other_cells)])
        if not count:
            return title
        rows = [
            [order, number, length, bound, "yes" if minimal else "no"]
            for order, number, length, bound, minimal in self.orders.to_numpy(object).tolist()
            if number
        ]
        header = ["order", "cavities", "total length", "lower bound", "proven shortest"]
        lines = [title, to_table(header, rows)]
        if method == "shortest" and not all(self.map.minimal):
            lines.append("A higher --effort may shorten the cavities or raise the bound.")
        return "\n".join(lines)

    def named(self, lists: list[np.ndarray]) -> pd.Series:
        """Lists of nodes as lists of names."""
        return pd.Series([self.names[nodes].tolist() for nodes in lists], dtype=object)


def writes(parameters: Parameters) -> set[str]:
    return {
        "Complex",
        "InComplex",
        "Cavity",
        "HasCavity",
        "Clique",
        "HasClique",
        "HasFace",
        "Includes",
    }


def compute(inputs: Inputs, parameters: Parameters) -> Cavities:
    from bouton.analytics.topology.cavities import cavity_map

    network, names = inputs.network(), inputs.subgraph.names
    found = cavity_map(
        network, parameters.max_order, parameters.method, parameters.effort, names=names
    )
    present = set(map(tuple, (network.arcs or network).edges.tolist()))
    arcs = [
        np.array(
            [arc for a, b in each.edges.tolist() for arc in ((a, b), (b, a)) if arc in present]
        )
        for basis in found.cavities
        for each in basis
    ]
    return Cavities(
        parameters, inputs.cells[["name", "type", "kind"]], found, arcs, inputs.other_cells
    )


def elements(result: Cavities) -> Iterator[Element]:
    found, names, members = result.map, result.names.tolist(), result.members
    key = _complex.complex_key("cavities", result.parameters)
    yield _complex.complex_node(
        "cavities",
        result.parameters,
        found.cliques,
        found.betti,
        effort=float(result.parameters.effort),
        lengths=found.lengths,
        lowerBounds=found.lower_bounds,
    )
    held = np.zeros_like(found.participation)
    for cavity in result.cavities:
        held[cavity.nodes, cavity.order] += 1
    yield _complex.in_complex(key, names, cliques=found.participation, cavities=held)

    pre, post = ([arcs[:, end] for arcs in result.arcs] for end in (0, 1))
    yield Nodes("Cavity", result.table.assign(pre=result.named(pre), post=result.named(post)))
    yield Links("HasCavity", "Complex", "Cavity", pd.DataFrame({"start": key, "end": result.keys}))
    cells = pd.DataFrame({"start": members["key"], "end": members["name"]})
    yield Links("Includes", "Cavity", "Segment", cells)

    faces = [tuple(face) for cavity in result.cavities for face in cavity.faces.tolist()]
    table = result.faces
    weights = dict(zip(faces, table["weight"], strict=True))
    yield from _complex.clique_elements(key, names, list(weights), weights.values())
    ends = pd.Series(_complex.clique_keys(key, names, faces), dtype="str")
    yield Links("HasFace", "Cavity", "Clique", pd.DataFrame({"start": table["key"], "end": ends}))
