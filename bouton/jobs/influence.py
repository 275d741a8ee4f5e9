"""Sum the excitation, inhibition and unsigned influence of a set of cells on all others.

Influence is the sum, over all walks from the sources, of the product of each step's share of its
target's input. With only --target, it is the influence of every cell upstream on that set. The
measure is linear: in a real brain, inhibiting a silent cell does nothing.

Example: bouton influence --source LC4 LPLC2 --by type
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from bouton.analytics.circuits.cell_types import by_type
from bouton.analytics.circuits.influence import PARTS, influence_by_step
from bouton.errors import InputError, TooLargeError
from bouton.graph.elements import Element
from bouton.jobs._shared import question, signed_wiring
from bouton.jobs._shared.question import slot as slot
from bouton.jobs._shared.signed_wiring import FromSources, Inputs, described, printed, records
from bouton.jobs._shared.signed_wiring import reads as reads
from bouton.notebook import Shown
from bouton.options import Range
from bouton.text import plural

if TYPE_CHECKING:
    from bouton.graph.client import Graph

EXAMPLE = """
>>> worm.influence(source="ASH", target="AVA").table["name"].tolist()
['AVAL', 'AVAR']
"""
DEFAULT_STEPS = 5
MOST_STEPS, MOST_VALUES = 1_000, 20_000_000
"""The second limits the steps times the cells."""
SAVED = {"net": "", **{part: part.title() for part in PARTS}, "net_change": "Change"}
"""What follows the saved name in the property for each column."""


@dataclass(frozen=True, kw_only=True)
class Parameters(FromSources):
    target: tuple[str, ...] = ()
    """Only the influence on these cells. With no source, that of all cells on them."""
    target_side: str | None = None
    """Only the targets on this side."""
    steps: Annotated[int, Range(ge=1)] | None = None
    """Sum the walks of up to this many connections. By default 5."""
    steady_state: bool = False
    """Sum the walks of every length, with synapse counts scaled to a spectral radius of 0.99."""
    silence: tuple[str, ...] = ()
    """Cells that pass nothing on. The change that this makes is given too."""
    by: Literal["cell", "type"] = "cell"
    """Give a row for each cell, or for each type with the mean over its cells."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.source or self.target):
            raise InputError("influence needs --source, or --target, or both.")
        if self.steady_state and self.steps is not None:
            raise InputError("Give --steps or --steady-state, not both.")


@dataclass(frozen=True, repr=False)
class Influence(Shown):
    """The influence on each cell or type, or that of each on the targets, largest first."""

    parameters: Parameters
    cells: pd.DataFrame
    """The `name`, `type` and `side` of the cells to which the arrays' last axis belongs."""
    by_step: np.ndarray
    """With the axes (step, part, cell). The steady state has one step."""
    intact: np.ndarray | None
    """If cells are silenced, the influence without that, with the axes (part, cell)."""
    counts: dict[str, int]
    """How many cells `source`, `target` and `silence` name."""
    signs: str
    """Where the signs come from."""

    @property
    def upstream(self) -> bool:
        """Whether a row gives the influence of its cell, and not that on it."""
        return not self.parameters.source

    @cached_property
    def table(self) -> pd.DataFrame:
        """`name`, `excitation`, `inhibition`, `unsigned` and `net`, wherever one is not 0.

        With `silence`, each has a column such as `net_change` too, and the rows go by that.
        """
        return self.totals(self.parameters.by)

    def totals(self, by: Literal["cell", "type"]) -> pd.DataFrame:
        """As `table`, by cell or by type."""
        names, values = self._gathered(self.by_step.sum(0), by)
        size, columns = values.sum(0), _columns(values)
        order_by = size
        if self.intact is not None:
            before = self._gathered(self.intact, by)[1]
            columns |= _columns(values - before, "_change")
            size, order_by = size + before.sum(0), abs(values - before).sum(0)
        rows = np.flatnonzero(size)
        rows = rows[_largest_first(order_by[rows])]
        chosen = {key: column[rows] for key, column in columns.items()}
        return names.take(rows).reset_index(drop=True).assign(**chosen)

    def steps(self, by: Literal["cell", "type"] | None = None) -> pd.DataFrame:
        """What the walks of each length add: a row for each `name` and `step`."""
        names, values = self._gathered(self.by_step, by or self.parameters.by)
        rows, step = np.nonzero(values.any(1).T)
        columns = _columns(values[step, :, rows].T)
        return names.take(rows).reset_index(drop=True).assign(step=step + 1, **columns)

    def _gathered(self, values: np.ndarray, by: str) -> tuple[pd.DataFrame, np.ndarray]:
        """A type's value is the mean over its cells."""
        if by == "cell":
            return self.cells, values
        number, names = self._types
        sizes = np.bincount(number)
        sums = np.apply_along_axis(lambda row: np.bincount(number, row), -1, values)
        return pd.DataFrame({"name": names, "cells": sizes}), sums / sizes

    @cached_property
    def _types(self) -> tuple[np.ndarray, pd.Series]:
        return by_type(self.cells)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "influence": self.table,
            "cells": self.totals("cell"),
            "types": self.totals("type"),
        }
        return tables if self.parameters.steady_state else tables | {"steps": self.steps()}

    def summary(self) -> dict[str, Any]:
        sums = self.by_step.sum((0, 2))
        return {
            "sources": self.counts["source"],
            "targets": self.counts["target"],
            "silenced": self.counts["silence"],
            "direction": "upstream" if self.upstream else "downstream",
            "steps": None if self.parameters.steady_state else len(self.by_step),
            "by": self.parameters.by,
            "signs": self.signs,
            "rows": len(self.table),
            "unsigned_share": float(sums[2] / sums.sum()) if sums.any() else None,
            "largest": records(self.table),
        }

    def __str__(self) -> str:
        asked, counts, steps = self.parameters, self.counts, len(self.by_step)
        each = "each cell" if asked.by == "cell" else "each type (the mean over its cells)"
        source = described(asked.source, asked.source_side, counts["source"])
        target = described(asked.target, asked.target_side, counts["target"])
        title = f"of {source if asked.source else each} on {target if asked.target else each}"
        title += " at steady state" if asked.steady_state else f" within {plural(steps, 'step')}"
        if asked.silence:
            title += f", with {described(asked.silence, None, counts['silence'])} silenced"
        if not len(self.table):
            return f"There is no influence {title}: no route leads there."
        table = self.table.drop(columns=[f"{part}_change" for part in PARTS[:2]], errors="ignore")
        blocks = [f"Influence {title}:", printed(table)]
        if asked.source and asked.target and not asked.steady_state:
            means = pd.DataFrame({"step": np.arange(steps) + 1} | _columns(self.by_step.mean(2).T))
            blocks += ["What each step adds, as the mean over the targets:", printed(means)]
        share = self.summary()["unsigned_share"]
        unsigned = "" if share is None else f"{share:.1%} of it passes a connection with no sign. "
        linear = "The measure is linear: in a real brain, inhibiting a silent cell does nothing."
        return "\n\n".join([*blocks, f"{unsigned}{self.signs}\n{linear}"])


def _largest_first(values: np.ndarray) -> np.ndarray:
    """Equal values keep their order. Two quick sorts take a third of the time of a stable one."""
    order = np.argsort(-values)
    rank = np.cumsum(np.diff(values[order], prepend=0) != 0)
    return np.sort(rank << 32 | order) & 0xFFFFFFFF


def _columns(parts: np.ndarray, ending: str = "") -> dict[str, np.ndarray]:
    columns = {**dict(zip(PARTS, parts, strict=True)), "net": parts[0] - parts[1]}
    return {key + ending: values for key, values in columns.items()}


def writes(parameters: Parameters) -> set[str]:
    return {f"Segment.{parameters.save}{ending}" for ending in SAVED.values()}


def pull(graph: Graph, parameters: Parameters) -> Inputs:
    return signed_wiring.pull(graph, parameters, "source", "target", "silence")


def compute(inputs: Inputs, parameters: Parameters) -> Influence:
    circuit, named, upstream = inputs.circuit, inputs.named, not parameters.source
    steps, most = parameters.steps or DEFAULT_STEPS, min(MOST_STEPS, MOST_VALUES // circuit.size)
    if steps > max(most, DEFAULT_STEPS):
        raise TooLargeError(
            f"{steps:,} steps are too many: with {circuit.size:,} cells, the most is {most:,}. "
            "--steady-state sums the walks of every length."
        )
    seed = np.zeros(circuit.size)
    seed[named["target" if upstream else "source"]] = 1 / len(named["target"]) if upstream else 1
    rows = named["target"] if parameters.source and parameters.target else slice(None)

    def spread(silence: np.ndarray) -> np.ndarray:
        options: dict[str, Any] = {"silence": silence, "upstream": upstream}
        if not parameters.steady_state:
            return influence_by_step(circuit, seed, steps, **options)[..., rows]
        from bouton.analytics.circuits.steady_state import steady_influence  # which loads numba

        return steady_influence(circuit, seed, circuit.stable_scale, **options)[None, :, rows]

    return Influence(
        parameters,
        inputs.cells.iloc[rows].reset_index(drop=True),
        spread(named["silence"]),
        spread(named["silence"][:0]).sum(0) if parameters.silence else None,
        {role: len(cells) for role, cells in named.items()},
        inputs.signs,
    )


def elements(result: Influence) -> list[Element]:
    return question.on_cells(result.totals("cell"), result.parameters, SAVED)
