"""Find the strongest paths from one set of cells to another, each with its net sign.

A path's strength is the product of its steps' shares: each connection's weight over all the input
synapses of its target. Its sign is the product of their signs, or none if a step has none.

Example: bouton paths --source LC4 LPLC2 --target DNp01 --by type
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from bouton.analytics.circuits.cell_types import by_type, shown
from bouton.analytics.circuits.paths import strongest_paths
from bouton.errors import InputError, TooLargeError
from bouton.graph.elements import Element, Links, Nodes
from bouton.jobs._shared import signed_wiring
from bouton.jobs._shared.question import slot as slot
from bouton.jobs._shared.signed_wiring import FromSources, Inputs, described, records
from bouton.jobs._shared.signed_wiring import reads as reads
from bouton.notebook import Shown
from bouton.options import Range
from bouton.text import plural, to_table

if TYPE_CHECKING:
    from bouton.graph.client import Graph

EXAMPLE = """
>>> worm.paths(source="ASH", target="VA8", top=3).table["cells"][0]
['ASHL', 'AVAL', 'VA8']
"""
INDEXES = [("Path", "name")]
MOST_PATHS = 10_000
ARROWS = {1: "+", -1: "−", 0: "?"}
SIGN_WORDS = {1: "excitatory", -1: "inhibitory", 0: "unsigned"}


@dataclass(frozen=True, kw_only=True)
class Parameters(FromSources):
    target: tuple[str, ...] = ()
    """Where the paths end, named as the sources are."""
    target_side: str | None = None
    """Only the targets on this side."""
    top: Annotated[int, Range(ge=1)] = 20
    """How many paths to give."""
    max_steps: Annotated[int, Range(ge=1)] | None = None
    """The most connections in a path. By default, any number."""
    by: Literal["cell", "type"] = "cell"
    """Go from cell to cell, or pool each type's cells and go from type to type."""
    avoid: tuple[str, ...] = ()
    """Cells that no path may visit."""
    through: tuple[str, ...] = ()
    """Cells of which every path must visit at least one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.source and self.target):
            raise InputError("paths needs --source and --target, each with one or more cells.")
        if self.top > MOST_PATHS:
            raise TooLargeError(
                f"{self.top:,} paths are too many: the most is {MOST_PATHS:,}. "
                "`bouton influence` sums all routes at once."
            )


@dataclass(frozen=True, repr=False)
class Paths(Shown):
    """The strongest paths, strongest first, with the weight, share and sign of each step."""

    parameters: Parameters
    routes: list[list[int]]
    """Each path, as rows of `cells`."""
    cells: pd.DataFrame
    """The `name`, `type` and `side` of each cell, or the `name` of each type, on some path."""
    steps: pd.DataFrame
    """A row a step: `path` (its rank), `step`, `pre`, `post`, `weight`, `share` and `sign`."""
    sources: int
    targets: int
    signs: str
    """Where the signs come from."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a path: `cells`, `strength`, `sign`, `steps`, and lists of what each step has."""
        lengths = np.array([len(route) - 1 for route in self.routes], int)

        def of_steps(values: pd.Series) -> pd.Series:
            parts = np.split(values.to_numpy(), lengths.cumsum())[:-1]
            return pd.Series([part.tolist() for part in parts], dtype=object)

        def of_cells(key: str) -> pd.Series:
            values = self.cells[key].to_numpy(object, na_value=None)
            return pd.Series([values[route].tolist() for route in self.routes], dtype=object)

        shares, signs = of_steps(self.steps["share"]), of_steps(self.steps["sign"].fillna(0))
        net = signs.map(np.prod).to_numpy(np.int64)
        columns = {
            "cells": of_cells("name"),
            "strength": shares.map(np.prod).astype(float),
            "sign": pd.arrays.IntegerArray(net, net == 0),
            "steps": lengths,
            "weights": of_steps(self.steps["weight"]),
            "shares": shares,
            "signs": signs,
        }
        if self.parameters.by == "cell":
            columns |= {"types": of_cells("type"), "sides": of_cells("side")}
        return pd.DataFrame(columns)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"paths": self.table, "steps": self.steps}

    def summary(self) -> dict[str, Any]:
        signs = self.table["sign"].fillna(0)
        return {
            "sources": self.sources,
            "targets": self.targets,
            "by": self.parameters.by,
            "signs": self.signs,
            "paths": len(self.routes),
            **{word: int((signs == sign).sum()) for sign, word in SIGN_WORDS.items()},
            "strongest": records(self.table),
        }

    def __str__(self) -> str:
        asked, count = self.parameters, len(self.routes)
        ends = (
            f"from {described(asked.source, asked.source_side, self.sources)} "
            f"to {described(asked.target, asked.target_side, self.targets)}"
        )
        ends += f" through {', '.join(asked.through)}" if asked.through else ""
        ends += f", avoiding {', '.join(asked.avoid)}" if asked.avoid else ""
        if asked.max_steps:
            ends += f", in at most {plural(asked.max_steps, 'step')}"
        if not count:
            return f"No path leads {ends}."
        which = f"The {count:,} strongest paths" if count == asked.top else f"All {count:,} paths"
        if count == 1:
            which = "The strongest path" if asked.top == 1 else "The only path"
        labels, rows = shown(self.cells), []
        for route, path in zip(self.routes, self.table.itertuples(), strict=True):
            text = labels[route[0]]
            for cell, weight, sign in zip(route[1:], path.weights, path.signs, strict=True):
                text += f" ({ARROWS[sign]}{weight:.10g})→ {labels[cell]}"
            rows.append([float(f"{path.strength:.3g}"), SIGN_WORDS[np.prod(path.signs)], text])
        return (
            f"{which} {ends}{', by type' * (asked.by == 'type')}:\n\n"
            f"{to_table(['strength', 'sign', 'path'], rows)}\n\n"
            f"A step shows its sign (+, − or ? for none) and its synapses. {self.signs}"
        )


def writes(parameters: Parameters) -> set[str]:
    return {"Path", "Visits"}


def pull(graph: Graph, parameters: Parameters) -> Inputs:
    return signed_wiring.pull(graph, parameters, "source", "target", "avoid", "through")


def compute(inputs: Inputs, parameters: Parameters) -> Paths:
    circuit, cells, named = inputs.circuit, inputs.cells, inputs.named
    for role in ("source", "target", "through"):
        if len(named[role]) and np.isin(named[role], named["avoid"]).all():
            raise InputError(f"Every cell of --{role} is also in --avoid.")
    if parameters.by == "type":
        number, labels = by_type(cells, apart=list(named.values()))
        circuit, cells = circuit.pooled(number)[0], pd.DataFrame({"name": labels})
        named = {role: np.unique(number[rows]) for role, rows in named.items()}
    found = strongest_paths(
        circuit,
        named["source"],
        named["target"],
        parameters.top,
        max_steps=parameters.max_steps,
        avoid=named["avoid"],
        through=named["through"],
    )
    taken = [
        (rank, step, circuit.connection(*pair))
        for rank, path in enumerate(found, 1)
        for step, pair in enumerate(pairwise(path), 1)
    ]
    rank, step, place = np.array(taken, int).reshape(-1, 3).T
    weight, sign = circuit.weight[place], circuit.sign[place].astype(np.int64)
    steps = {
        "path": rank,
        "step": step,
        "pre": cells["name"].array[circuit.pre[place]],
        "post": cells["name"].array[circuit.post[place]],
        "weight": weight if (weight % 1).any() else weight.astype(np.int64),
        "share": circuit.shares.data[place],
        "sign": pd.arrays.IntegerArray(sign, sign == 0),
    }
    visited = np.array(sorted({cell for path in found for cell in path}), int)
    return Paths(
        parameters,
        [visited.searchsorted(path).tolist() for path in found],
        cells.iloc[visited].reset_index(drop=True),
        pd.DataFrame(steps),
        len(inputs.named["source"]),
        len(inputs.named["target"]),
        inputs.signs,
    )


def elements(result: Paths) -> list[Element]:
    name, by = result.parameters.save, result.parameters.by
    paths = result.table.drop(columns=["types", "sides"], errors="ignore")
    keys = pd.Series([json.dumps([name, *cells]) for cells in paths["cells"]], dtype="str")
    if keys.duplicated().any():  # two parts of a type that have the same size
        keys += "#" + keys.groupby(keys).cumcount().astype("str")
    paths = paths.assign(key=keys, name=name, by=by, rank=np.arange(len(paths)) + 1)
    visits = [
        (key, cell, position)
        for key, cells in zip(keys, paths["cells"], strict=True)
        for position, cell in enumerate(cells if by == "cell" else ())
    ]
    links = pd.DataFrame(visits, columns=["start", "end", "position"])
    nodes: list[Element] = [Nodes("Path", paths)] if len(paths) else []
    return nodes + ([Links("Visits", "Path", "Segment", links)] if visits else [])
