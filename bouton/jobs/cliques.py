"""List cliques, the groups of cells that are all connected, heaviest first.

Direction is dropped, and a clique's weight is the sum of its connections' weights. The first are
printed and more are stored; `bouton export cliques.csv --result cliques` gives them all.

Example: bouton cliques --maximal --order 5
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bouton.errors import TooLargeError
from bouton.graph.elements import Element
from bouton.jobs._shared import flag_complex
from bouton.jobs._shared.flag_complex import Inputs, pull, reads, slot
from bouton.notebook import Shown
from bouton.options import Count
from bouton.text import plural, to_table

if TYPE_CHECKING:
    from bouton.analytics.topology import CliqueList, Survey

__all__ = ["Cliques", "Parameters", "compute", "elements", "pull", "reads", "slot", "writes"]

SHOWN = 20
MOST_STORED = 1_000_000
EXPORT = "`bouton export cliques.csv --result cliques` gives them all."


EXAMPLE = """
>>> worm.cliques(order=2, write=False).table["cells"][0]
['RIAR', 'RMDDR', 'RMDVL']
"""


@dataclass(frozen=True, kw_only=True)
class Parameters(flag_complex.Population):
    order: Count | None = None
    """Only cliques of this order, which have one more cell than that. By default, all that fit."""
    maximal: bool = False
    """Only cliques that are part of no larger one."""
    store: Count = 1000
    """How many of the heaviest to write to the graph, up to a million."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.store > MOST_STORED:
            raise TooLargeError(f"--store takes at most {MOST_STORED:,}. {EXPORT}")


@dataclass(frozen=True, repr=False)
class Cliques(Shown):
    """The cliques that were found. `table` has a row for each, heaviest first."""

    parameters: Parameters
    cells: pd.DataFrame
    """A row a cell: `name`, `type` and `kind`."""
    found: CliqueList
    """Every clique asked for. Its nodes are places in `names`."""
    survey: Survey
    """The complex that they are part of."""
    members: np.ndarray
    """How many of that complex's cliques hold each cell (a row), of each order (a column)."""
    other_cells: int = 0
    """How many selected cells were left out, as not neurons."""
    left_out: str = ""
    """Which orders were too large to list, and how to get them."""

    @cached_property
    def names(self) -> list[str]:
        return self.cells["name"].tolist()

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a clique, heaviest first: `rank`, `order`, `weight` and its `cells`' names."""
        found = self.found
        names = pa.array(self.names, pa.large_string()).take(found.nodes[found.nodes >= 0])
        cells = pa.LargeListArray.from_arrays(np.append(0, np.cumsum(found.orders + 1)), names)
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(found) + 1),
                "order": found.orders,
                "weight": flag_complex.integers_if_exact(found.weights),
                "cells": pd.arrays.ArrowExtensionArray(cells),
            }
        )

    @property
    def stored(self) -> CliqueList:
        return self.found[: self.parameters.store]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"cliques": self.table}

    def summary(self) -> dict[str, Any]:
        return {
            **flag_complex.selection_summary("cliques", self.parameters),
            "other_cells_left_out": self.other_cells,
            "found": len(self.found),
            "left_out": self.left_out or None,
            "stored": len(self.stored),
            "by_order": np.bincount(self.found.orders).tolist(),
            "heaviest": self._heaviest(),
            "cliques": self.survey.cliques,
            "betti": self.survey.betti,
        }

    def __str__(self) -> str:
        count = len(self.found)
        title = (
            f"{plural(count, 'maximal ' * self.parameters.maximal + 'clique')} "
            f"among {len(self.names):,} cells ({slot(self.parameters)})"
        )
        title = "\n".join([title, *flag_complex.left_out(self.other_cells)])
        title += f"\n{self.left_out}" * bool(self.left_out)
        if not count:
            highest = f"\nThe highest order is {len(self.survey.cliques) - 1}."
            return title + highest * self.survey.all_cliques
        rows = [
            [row["order"], row["weight"], ", ".join(flag_complex.typed(self.cells, nodes))]
            for row, nodes in zip(self._heaviest(), self.found[:SHOWN], strict=True)
        ]
        lines = [title, to_table(["order", "weight", "cells"], rows)]
        if count > min(SHOWN, len(self.stored)):
            lines.append(
                f"The heaviest {len(rows):,} are shown, and the graph takes {len(self.stored):,} "
                f"(--store). {EXPORT}"
            )
        return "\n".join(lines)

    def _heaviest(self) -> list[dict[str, Any]]:
        first = self.found[:SHOWN]
        return [
            {"order": len(nodes) - 1, "weight": weight, "cells": [self.names[n] for n in nodes]}
            for nodes, weight in zip(
                first, flag_complex.integers_if_exact(first.weights).tolist(), strict=True
            )
        ]


def writes(parameters: Parameters) -> set[str]:
    return {"Complex", "InComplex", "Clique", "HasClique", "Includes"}


def compute(inputs: Inputs, parameters: Parameters) -> Cliques:
    from bouton.analytics import topology
    from bouton.analytics.topology.clique_search.listing import highest_to_list

    network, left_out = inputs.network(), ""
    if parameters.maximal or parameters.order is not None:
        lister = topology.maximal_cliques if parameters.maximal else topology.cliques
        found, survey = lister(network, parameters.order), topology.survey(network)
    else:
        survey = topology.survey(network)
        highest = highest_to_list(survey.cliques, survey.all_cliques)
        found = topology.cliques(network, max_order=highest)
        if highest is not None:
            number = sum(survey.cliques[highest + 1 :])
            counted = f" ({'' if survey.all_cliques else 'at least '}{number:,})" if number else ""
            left_out = (
                f"Left out: the cliques from order {highest + 1}{counted}, which are too many. Ask "
                "for one order with --order, raise --min-weight or select fewer cells."
            )
    members = topology.participation_in(network, survey.cliques)
    cells = inputs.cells[["name", "type", "kind"]]
    return Cliques(parameters, cells, found, survey, members, inputs.other_cells, left_out)


def elements(result: Cliques) -> Iterator[Element]:
    key, stored = flag_complex.complex_key("cliques", result.parameters), list(result.stored)
    properties = flag_complex.survey_properties(result.survey)
    properties["leftOut"] = f"{result.left_out} {result.survey.left_out}".strip() or None
    yield flag_complex.complex_node(
        "cliques", result.parameters, found=len(result.found), **properties
    )
    yield flag_complex.in_complex(key, result.names, cliques=result.members)
    keys = flag_complex.clique_keys(key, result.names, stored)
    yield from flag_complex.clique_elements(key, result.names, stored, result.stored.weights, keys)
