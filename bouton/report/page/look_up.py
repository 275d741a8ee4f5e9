"""What a report carries so that its reader can look up a cell's partners, signs and cavities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bouton.analytics.polarity.results.wording import MEANINGS
from bouton.cypher import statement
from bouton.graph.client import Graph
from bouton.report.page.section import Section

MOST_CARRIED = 1_000_000
"""The most cells, connections and gap junctions together, which take about 7 MB."""
MOST_CAVITIES = 50_000
"""The most cavities of one run."""


@dataclass(frozen=True)
class LookUp:
    data: dict[str, Any] | None
    """What `look-up.js` reads, or None if no cell is carried."""
    around: str | None
    """The word that names the cells which are carried, if those are not all."""


def carried(
    graph: Graph,
    facts: Mapping[str, Any],
    cavities: Sequence[tuple[Section, Any]],
    around: str | None,
    members: list[str],
) -> LookUp:
    """The whole connectome if it is small enough, or else the `members` that `around` names."""
    whole = facts["cells"] + facts["connections"] + facts["gapJunctions"] <= MOST_CARRIED
    if whole:
        cells = _cells(graph, None)
        members = list(cells)
    elif not members or _count(graph, members) > MOST_CARRIED // 2:  # each may bring a partner
        return LookUp(None, None)
    connections = graph.rows(statement("report/connections"), names=members)
    runs = [_cavities(graph, section, result, members) for section, result in cavities]
    if not whole:
        partners = {name for row in connections for name in (row["pre"], *row["post"])}
        in_cavities = {name for run in runs for row in run["rows"] for name in row[-1]}
        cells = _cells(graph, [*{*members, *partners, *in_cavities}])
    number = {name: place for place, name in enumerate(cells)}
    for run in runs:
        run["outside"] = [number[name] for name in run["outside"]]
        # A stale result may hold a cell that the graph has lost.
        run["rows"] = [[*row[:-1], [number.get(n, n) for n in row[-1]]] for row in run["rows"]]
    data = {
        "cells": list(cells.values()),
        "carried": None if whole else [number[name] for name in members],
        "connections": [
            [gap, number[pre], sign, basis, [number[name] for name in post], _short(weights)]
            for gap, pre, sign, basis, post, weights in connections
        ],
        "cavities": runs,
        "meanings": MEANINGS,
    }
    return LookUp(data, None if whole else around)


def labels(graph: Graph) -> pd.DataFrame:
    """The `name`, `type` and `side` of each cell that has either of the last two."""
    [[rows]] = graph.rows(statement("report/labels"))
    return pd.DataFrame(rows, columns=["name", "type", "side"], dtype=object)


def _count(graph: Graph, names: list[str]) -> int:
    return int(graph.rows(statement("report/count-connections"), names=names)[0][0])


def _cells(graph: Graph, names: list[str] | None) -> dict[str, list[Any]]:
    [[rows]] = graph.rows(statement("report/cells"), names=names)
    return {row[0]: row for row in sorted(rows, key=lambda row: row[0])}


def _cavities(graph: Graph, section: Section, result: Any, names: list[str]) -> dict[str, Any]:
    """A run's cavities that hold any of `names`, and those of `names` that it did not select."""
    wanted = set(names)
    table = result.table[[not wanted.isdisjoint(cells) for cells in result.table["cells"]]]
    notes = [result.map.left_out]
    if result.parameters.through:
        notes.append("This run looked only for holes through the cells that it names.")
    if too_many := len(table) > MOST_CAVITIES:
        notes = [
            f"This run's {len(table):,} cavities are too many for the report to carry. "
            "bouton query neuron-cavities -p name=NAME lists those of one cell."
        ]
        table = table[:0]
    found = graph.rows(statement("report/cavity-signs"), keys=table["key"].tolist())
    signs = {row["key"]: row["signs"] for row in found}
    columns = table[["key", "order", "rank", "length", "weight", "cells"]].to_numpy(object).tolist()
    return {
        "options": section.options,
        "note": " ".join(filter(None, notes)),
        "listed": not too_many,
        "outside": sorted(wanted.difference(result.cells["name"])),
        "rows": [
            [key, *sizes, *map(signs.get(key, []).count, (1, -1, 0)), cells]
            for key, *sizes, cells in columns
        ],
    }


def _short(weights: list[float]) -> list[float]:
    """JSON writes 3.0 with its point."""
    return [int(weight) if weight.is_integer() else weight for weight in weights]
