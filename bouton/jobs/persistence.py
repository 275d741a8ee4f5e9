"""Follow each hole over weight: the thresholds at which it is born and filled.

As the least weight of a connection falls, rings close and later fill with triangles, and so do
holes of higher orders. One that lasts over a wide range does not depend on the choice of
--min-weight. Every hole is listed, and the longest-lived are stored as cavities.

Example: bouton persistence --max-order 2
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd

from bouton.graph.elements import Element
from bouton.jobs._shared import flag_complex
from bouton.jobs._shared.cavity_tables import WRITES, NamedCavities
from bouton.jobs._shared.flag_complex import Inputs, pull, reads, slot
from bouton.notebook import Shown
from bouton.options import Count, Range
from bouton.text import plural, to_table

if TYPE_CHECKING:
    from bouton.analytics.topology.cavities import Barcode

__all__ = ["Parameters", "Persistence", "compute", "elements", "pull", "reads", "slot", "writes"]

SHOWN, SHOWN_CELLS = 5, 8

EXAMPLE = """
>>> bars = worm.persistence(max_order=1, write=False).table
>>> int(bars["filled"].isna().sum())  # never filled: the Betti number
69
"""


@dataclass(frozen=True, kw_only=True)
class Parameters(flag_complex.Population):
    max_order: Annotated[int, Range(ge=1)] | None = None
    """The highest order to follow. By default order 1, and those after it that are quick."""
    store: Count = 1000
    """How many holes of each order, the longest-lived, to trace and write to the graph."""


@dataclass(frozen=True, repr=False)
class Persistence(Shown):
    """The barcode over weight. `table` has a row for each hole."""

    parameters: Parameters
    barcode: Barcode
    named: NamedCavities
    other_cells: int = 0
    """How many selected cells were left out, as not neurons."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a hole. It is there at each least weight up to `born` that is above `filled`.

        `filled` is missing for a hole that never is. `closed_by` and `filled_by` are the cells of
        the cliques that close and fill it. Within an order, `rank` 1 has the longest `lifetime`.
        """
        orders, names = self.barcode.bars, self.named.names
        closers = [cells for bars in orders for cells in names[bars.closed_by].tolist()]
        fillers = [cells for bars in orders for cells in names[bars.filled_by].tolist()]
        table = pd.DataFrame(
            {
                "order": np.arange(len(orders)).repeat(list(map(len, orders))),
                "rank": np.concatenate([np.arange(1, len(bars) + 1) for bars in orders]),
            }
            | {
                name: np.concatenate([getattr(bars, name) for bars in orders])
                for name in ("born", "filled", "lifetime")
            }
        )
        filled = zip(fillers, table["filled"].notna().tolist(), strict=True)
        return table.assign(
            closed_by=pd.Series(closers, dtype=object),
            filled_by=pd.Series([cells * is_filled for cells, is_filled in filled], dtype=object),
        )

    @cached_property
    def cavities(self) -> pd.DataFrame:
        """The stored holes, each with the `cells` of a cycle that is born and filled when it is."""
        bars = self.table[["order", "rank", "born", "filled", "lifetime"]]
        table = self.named.table.merge(bars, on=["order", "rank"])
        return table[[*table.columns.drop("cells"), "cells"]]

    @property
    def faces(self) -> pd.DataFrame:
        """A row for each clique of each stored hole."""
        return self.named.faces

    @property
    def members(self) -> pd.DataFrame:
        """A row for each cell of each stored hole."""
        return self.named.members

    @property
    def orders(self) -> pd.DataFrame:
        """A row an order: its `holes`, those `never_filled`, and the `longest_lifetime`."""
        rows = [
            (order, len(bars), int(np.isnan(bars.filled).sum()), bars.lifetime.max(initial=0))
            for order, bars in enumerate(self.barcode.bars[1:], 1)
        ]
        return pd.DataFrame(rows, columns=["order", "holes", "never_filled", "longest_lifetime"])

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "bars": self.table,
            "cavities": self.cavities,
            "faces": self.faces,
            "members": self.members,
            "orders": self.orders,
        }

    def summary(self) -> dict[str, Any]:
        return {
            **flag_complex.selection_summary("persistence", self.parameters),
            "other_cells_left_out": self.other_cells,
            "cliques": self.barcode.cliques,
            "betti": self.barcode.betti,
            "holes": list(map(len, self.barcode.bars)),
            "stored": list(map(len, self.named.by_order)),
            "left_out": self.barcode.left_out or None,
        }

    def __str__(self) -> str:
        count = sum(map(len, self.barcode.bars))
        lines = [
            f"{plural(count, 'hole')} over all weights among "
            f"{len(self.named.cells):,} cells ({slot(self.parameters)})",
            *flag_complex.left_out(self.other_cells),
        ]
        if count:
            rows = self.orders.query("holes > 0").to_numpy(object).tolist()
            lines.append(to_table(["order", "holes", "never filled", "longest lifetime"], rows))
        lines += [self.barcode.left_out] if self.barcode.left_out else []
        rows = [
            [row.order, row.born, _filled(row.filled), row.lifetime, self._listed(row.cells)]
            for row in self.cavities.groupby("order").head(SHOWN).itertuples()
        ]
        if rows:
            lines += [
                "",
                "The longest-lived:",
                to_table(["order", "born", "filled", "lifetime", "cells"], rows),
            ]
        if len(self.cavities) < count:
            lines.append(
                f"The graph takes {len(self.cavities):,} (--store). "
                "`bouton export bars.csv --result persistence` gives them all."
            )
        return "\n".join(lines)

    def _listed(self, cells: Any) -> str:
        more = len(cells) - SHOWN_CELLS
        return self.named.listed(cells[:SHOWN_CELLS]) + f" and {more:,} more" * (more > 0)


def _filled(weight: Any) -> Any:
    return "never" if pd.isna(weight) else weight


def writes(parameters: Parameters) -> set[str]:
    return set(WRITES)


def compute(inputs: Inputs, parameters: Parameters) -> Persistence:
    from bouton.analytics.topology.cavities import barcode

    network, key = inputs.network(), flag_complex.complex_key("persistence", parameters)
    found = barcode(network, parameters.max_order, parameters.store)
    named = NamedCavities.of(key, inputs.cells, [bars.cavities for bars in found.bars], network)
    return Persistence(parameters, found, named, inputs.other_cells)


def elements(result: Persistence) -> Iterator[Element]:
    found = result.barcode
    yield flag_complex.complex_node(
        "persistence",
        result.parameters,
        found.cliques,
        found.betti,
        holes=list(map(len, found.bars)),
        leftOut=found.left_out or None,
    )
    yield from result.named.elements(result.cavities)
