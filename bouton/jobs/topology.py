"""Count cliques and holes: clique counts and Betti numbers, order by order.

A clique of order k is k + 1 cells that are all connected. The Betti number of order k counts the
holes that such cliques surround. Each selection, with each set of options, is stored as a complex
of its own.

Example: bouton topology --min-weight 3 --thresholds 5 10 --random 100
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bouton.errors import InputError
from bouton.graph.elements import Element, Links, Nodes
from bouton.jobs._shared import flag_complex
from bouton.jobs._shared.flag_complex import Inputs, pull, reads, slot
from bouton.notebook import Shown
from bouton.options import Count
from bouton.text import to_table

if TYPE_CHECKING:
    from bouton.analytics.topology import Contrast, Survey

__all__ = ["Parameters", "Topology", "compute", "elements", "pull", "reads", "slot", "writes"]


PAPER = """Complete cavity map of the C. elegans connectome (arXiv). For directed cliques,
Reimann et al. 2017."""
EXAMPLE = """
>>> worm.topology(min_weight=10, write=False).betti[:2]
[37, 162]
"""


@dataclass(frozen=True, kw_only=True)
class Parameters(flag_complex.Population):
    max_order: Count | None = None
    """Go to this order, however long it takes. By default, all that take some seconds."""
    directed: bool = False
    """Take directed cliques, in which every connection points from an earlier cell to a later."""
    thresholds: tuple[float, ...] = ()
    """Also give the figures at each of these least weights."""
    random: Count = 0
    """Compare with this many random networks in which every cell keeps its number of partners."""
    seed: Count = 0
    """The seed of the random networks."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.random == 1:
            raise InputError("--random takes at least 2 networks, and 39 for a p of 0.05.")
        for threshold in self.thresholds:
            if threshold < self.min_weight:
                raise InputError(
                    f"--thresholds must be --min-weight ({self.min_weight:g}) or more, "
                    f"not {threshold:g}."
                )


@dataclass(frozen=True, repr=False)
class Topology(Shown):
    """Clique counts and Betti numbers. `table` has a row for each order."""

    parameters: Parameters
    cells: pd.DataFrame
    """A row a cell: `name`, `type` and `kind`."""
    survey: Survey
    members: np.ndarray
    """How many cliques hold each of `cells` (a row), of each order (a column)."""
    surveys: dict[float, Survey]
    """The survey at each threshold."""
    contrasts: list[Contrast]
    other_cells: int = 0
    """How many selected cells were left out, as not neurons."""

    @property
    def cliques(self) -> list[int]:
        return self.survey.cliques

    @property
    def betti(self) -> list[int]:
        return self.survey.betti

    @property
    def euler(self) -> int | None:
        return self.survey.euler

    @property
    def table(self) -> pd.DataFrame:
        """A row an order: `cliques`, and `betti` unless it was left out."""
        return _frame(_orders(self.survey), ["order", "cliques", "betti"])

    @property
    def participation(self) -> pd.DataFrame:
        """A row a cell, with the cliques that hold it in `order_0`, `order_1` and so on."""
        return self.cells.join(pd.DataFrame(self.members).add_prefix("order_"))

    @property
    def thresholds(self) -> pd.DataFrame:
        """A row for each threshold and order."""
        rows = [(least, *row) for least, each in self.surveys.items() for row in _orders(each)]
        return _frame(rows, ["min_weight", "order", "cliques", "betti"])

    @property
    def random(self) -> pd.DataFrame:
        """A row for each measure and order, beside the random networks."""
        return _frame([_contrast(each).values() for each in self.contrasts], _CONTRAST)

    def tables(self) -> dict[str, pd.DataFrame]:
        """A column with a count past int64, which no file format holds as a number, is text."""
        tables = {"orders": self.table, "participation": self.participation}
        tables |= {"thresholds": self.thresholds} if self.surveys else {}
        tables |= {"random": self.random} if self.contrasts else {}
        return {name: table.apply(_exportable) for name, table in tables.items()}

    def summary(self) -> dict[str, Any]:
        return {
            **flag_complex.selection_summary("topology", self.parameters),
            "other_cells_left_out": self.other_cells,
            "directed": self.parameters.directed,
            **_figures(self.survey),
            "thresholds": [
                {"min_weight": least, **_figures(each)} for least, each in self.surveys.items()
            ],
            "random": list(map(_contrast, self.contrasts)),
        }

    def __str__(self) -> str:
        kind = "Directed flag complex" if self.parameters.directed else "Flag complex"
        lines = [f"{kind} of {len(self.cells):,} cells ({slot(self.parameters)})"]
        lines += flag_complex.left_out(self.other_cells)
        lines.append(to_table(["order", "cliques", "betti"], _orders(self.survey)))
        if self.euler is not None:
            lines.append(f"Euler characteristic: {self.euler:,}")
        if self.survey.left_out:
            lines.append(self.survey.left_out)
        if self.surveys:
            rows = [
                [least, _holes(each), each.euler, each.left_out]
                for least, each in self.surveys.items()
            ]
            header = ["min weight", "betti", "euler", "note"]
            width = 4 if any(row[3] for row in rows) else 3
            lines += ["", to_table(header[:width], [row[:width] for row in rows])]
        if self.contrasts:
            rows = [list(_contrast(each).values()) for each in self.contrasts if each.varies]
            lines += ["", f"Beside {self.parameters.random:,} random networks of the same degrees:"]
            lines.append(to_table(_CONTRAST, rows) if rows else "No figure differs.")
        return "\n".join(lines)


def writes(parameters: Parameters) -> set[str]:
    return {"Complex", "InComplex", "Threshold", "HasThreshold"}


def compute(inputs: Inputs, parameters: Parameters) -> Topology:
    from bouton.analytics import topology

    network, order = inputs.network(directed=parameters.directed), parameters.max_order
    survey = topology.survey(network, order)
    thresholds = sorted(set(map(float, parameters.thresholds)))
    random = topology.random_surveys(network, parameters.random, parameters.seed, order)
    return Topology(
        parameters,
        inputs.cells[["name", "type", "kind"]],
        survey,
        topology.participation_in(network, survey.cliques),
        dict(zip(thresholds, topology.sweep(network, thresholds, order), strict=True)),
        topology.contrasts(survey, random),
        inputs.other_cells,
    )


def elements(result: Topology) -> Iterator[Element]:
    parameters, key = result.parameters, flag_complex.complex_key("topology", result.parameters)
    random = {
        f"random{measure.title()}{name}": [
            getattr(each, figure) for each in result.contrasts if each.measure == measure
        ]
        for measure in ("cliques", "betti")
        for name, figure in (("Mean", "mean"), ("Sd", "deviation"), ("P", "p"))
    }
    properties = flag_complex.survey_properties(result.survey) | random
    yield flag_complex.complex_node(
        "topology", parameters, thresholds=list(result.surveys), **properties
    )
    yield flag_complex.in_complex(key, result.cells["name"], cliques=result.members)
    if not result.surveys:
        return
    table = pd.DataFrame(map(flag_complex.survey_properties, result.surveys.values()), dtype=object)
    counts = table["cliques"].tolist()
    if max(map(max, counts)) >= 2**63:  # a column has one type
        table["cliques"] = [list(map(str, each)) for each in counts]
        table["euler"] = table["euler"].map(str, na_action="ignore")
    keys = [f"{key}-{least!r}" for least in result.surveys]
    yield Nodes("Threshold", table.assign(key=keys, minWeight=list(result.surveys)))
    yield Links("HasThreshold", "Complex", "Threshold", pd.DataFrame({"start": key, "end": keys}))


_CONTRAST = ["measure", "order", "observed", "mean", "sd", "z", "p"]


def _contrast(each: Contrast) -> dict[str, Any]:
    values = each.measure, each.order, each.observed, each.mean, each.deviation, each.z, each.p
    return dict(zip(_CONTRAST, values, strict=True))


def _figures(survey: Survey) -> dict[str, Any]:
    return {
        "cliques": survey.cliques,
        "betti": survey.betti,
        "euler": survey.euler,
        "all_orders": survey.all_betti,
        "left_out": survey.left_out or None,
    }


def _orders(survey: Survey) -> list[tuple[int, int, int | None]]:
    return [(order, *pair) for order, pair in enumerate(zip_longest(survey.cliques, survey.betti))]


def _holes(survey: Survey) -> str:
    """The Betti numbers, without the zeros that end a whole list."""
    shown = np.trim_zeros(survey.betti, "b") if survey.all_betti else [*survey.betti, "…"]
    return ", ".join(map(str, shown))


def _frame(rows: Sequence[Any], columns: list[str]) -> pd.DataFrame:
    """Whole numbers never pass through floats: they are Int64, or Python's own past that."""
    table = pd.DataFrame(list(map(list, rows)), columns=columns, dtype=object)
    kinds = {"measure": "str", **dict.fromkeys(["min_weight", "mean", "sd", "z", "p"], "float64")}
    wide = [name for name in columns if name not in kinds and (table[name].dropna() >= 2**63).any()]
    return table.astype({name: kinds.get(name, "Int64") for name in columns if name not in wide})


def _exportable(column: pd.Series) -> pd.Series:
    if column.dtype != object or column.name in ("name", "type", "kind", "measure"):
        return column
    return column.map(str).astype("str") if column.max() >= 2**63 else column.astype("int64")
