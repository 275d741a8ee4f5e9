"""What paths, influence and stimulate share: the signed wiring, and the cells that are named."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bouton.analytics.circuits.circuit import AGREEMENT, Circuit
from bouton.errors import BusyError, InputError, TooLargeError
from bouton.graph.read import naming, scan
from bouton.graph.read.signs_and_totals import SOURCE_TOTALS, with_input_totals
from bouton.jobs._shared import sign_inputs
from bouton.jobs._shared.question import Question
from bouton.progress import log
from bouton.selector import Selector
from bouton.text import plural, to_table

if TYPE_CHECKING:
    from bouton.graph.client import Graph
    from bouton.subgraph import Subgraph

PRINTED_ROWS = 20
STORED = "Signs are those stored in the graph."


@dataclass(frozen=True, kw_only=True)
class FromSources(Question):
    source: tuple[str, ...] = ()
    """Where the signal starts: names, ids, types, worm classes or wildcards such as LC10*."""
    source_side: str | None = None
    """Only the sources on this side."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for role in ("source", "target"):
            if getattr(self, f"{role}_side", None) is not None and not getattr(self, role):
                raise InputError(f"--{role}-side narrows --{role}, which is not given.")


@dataclass(frozen=True)
class Signed:
    """The selected wiring with its signs."""

    cells: pd.DataFrame
    """Each cell's `name`, `type` and `side`."""
    circuit: Circuit
    signs: str
    """Where the signs come from, as a sentence."""


@dataclass(frozen=True)
class Inputs(Signed):
    named: dict[str, np.ndarray]
    """The rows of the cells that each option names."""
    species: str | None


def reads(parameters: Selector) -> set[str]:
    """With no stored signs, all that the default ones are inferred from is read too."""
    totals = {f"Segment.{key}" for key in SOURCE_TOTALS}
    wiring = parameters.reads() | {"ConnectsTo.sign", "Segment.side", *totals, *naming.READS}
    return wiring | Selector().reads() | sign_inputs.READS


def pull(graph: Graph, parameters: FromSources, *roles: str) -> Inputs:
    """The wiring, and the cells that the options `roles` name."""
    words = {role: getattr(parameters, role) for role in roles}
    sides = {role: getattr(parameters, f"{role}_side", None) for role in roles}
    names = {role: naming.cells(graph, words[role], sides[role]) for role in roles}
    found = signed(graph, parameters)
    named = {role: np.zeros(0, int) for role in roles}
    for role in filter(words.get, roles):
        named[role] = np.flatnonzero(found.cells["name"].isin(names[role]))
        if not len(named[role]):
            raise InputError(
                f"--{role} {naming.listed(words[role])} names no cell within the selection. "
                "Widen that, since --types, --names, --side and --where apply to every cell."
            )
    return Inputs(found.cells, found.circuit, found.signs, named, graph.meta()["species"])


def signed(graph: Graph, parameters: Selector) -> Signed:
    """The selected wiring, which the next question on the same graph and selection shares."""
    selector = Selector(**{each.name: getattr(parameters, each.name) for each in fields(Selector)})
    if selector.where:  # which may depend on more than the graph
        with graph.kept.checked():
            return _signed(graph, selector)
    if selector == Selector():
        return graph.kept.in_memory((Signed, selector), lambda: _whole(graph))
    return graph.kept.in_memory((Signed, selector), lambda: _signed(graph, selector))


def _whole(graph: Graph) -> Signed:
    """Most questions select nothing, so the next command finds these matrices ready too."""
    key = "signed wiring"
    if found := graph.kept.get(key):
        return Signed(found["cells"], Circuit.from_arrays(found), str(found["origin"][0]))
    whole = _signed(graph, Selector())
    found = whole.circuit.arrays() | {"cells": whole.cells, "origin": np.array([whole.signs])}
    graph.kept.put(key, reads(Selector()) | {"Meta"}, found)
    return whole


def _signed(graph: Graph, selector: Selector) -> Signed:
    part = with_input_totals(graph, selector, ("sign",), ("type", "side"))
    total, sign, origin = part.cells["input_total"].to_numpy(), part.properties["sign"], STORED
    if selector.connections == "gap":
        origin = "Gap junctions have no signs."
    elif np.isnan(sign).all() and not _has_signs(graph):
        sign, origin = _inferred(graph, part)
    if selector.connections != "chemical":
        gaps = graph.subgraph(Selector(connections="gap"))
        if not len(gaps):
            raise InputError(
                f"--connections {selector.connections} needs gap junctions, and none are loaded."
            )
        rows = pd.Index(gaps.cells["name"]).get_indexer(part.cells["name"])
        chemical = total if selector.connections == "both" else 0
        total = chemical + np.bincount(gaps.post, gaps.weight, gaps.size)[rows]
        gaps = graph.subgraph(replace(selector, connections="gap", min_weight=0, sign=None))
        by_synapses = part.weight - _carried(gaps.weight, gaps, part)
        sign = np.where(by_synapses >= AGREEMENT * part.weight, sign, 0)
    circuit = Circuit.of(part.pre, part.post, part.weight, sign, total)
    return Signed(part.cells[["name", "type", "side"]], circuit, origin)


def _has_signs(graph: Graph) -> bool:
    def ask() -> dict[str, np.ndarray]:
        some = "RETURN EXISTS { ()-[c:ConnectsTo]->() WHERE c.sign IS NOT NULL }"
        return {"any": np.array(["sign" in scan.property_keys(graph) and graph.rows(some)[0][0]])}

    return bool(graph.kept.arrays("has signs", {"ConnectsTo.sign"}, ask)["any"][0])


def _inferred(graph: Graph, part: Subgraph) -> tuple[np.ndarray, str]:
    """The signs that `bouton polarity` would store, which rest on the whole connectome."""
    whole, key = graph.subgraph(), "default signs"
    if not (found := graph.kept.get(key)):
        from bouton.jobs import polarity

        log.info("Inferring the default signs, since none are stored")
        options = polarity.Parameters()
        try:
            result = polarity.compute(polarity.pull(graph, options), options)
            signs = result.signs
            origin = (
                f"No signs are stored, so the default ones were inferred in memory (method "
                f"{result.method}). `bouton polarity` stores them."
            )
        except (InputError, TooLargeError) as error:
            signs = np.zeros(len(whole), np.int8)
            origin = f"No signs are stored or can be inferred, so all is unsigned. {error}"
        found = {"signs": signs, "origin": np.array([origin])}
        graph.kept.put(key, polarity.reads(options) | {"Meta"}, found)
    if len(found["signs"]) != len(whole):
        raise BusyError("The graph changed while bouton read it. Try again.")
    return _carried(found["signs"], whole, part), str(found["origin"][0])


def _carried(values: np.ndarray, old: Subgraph, new: Subgraph) -> np.ndarray:
    """Values of the connections of `old`, for those of `new`: 0 where `old` has none."""
    if not len(old):
        return np.zeros(len(new))
    rows = np.arange(new.size)
    if not old.cells["name"].equals(new.cells["name"]):
        rows = pd.Index(old.cells["name"]).get_indexer(new.cells["name"])
    elif np.array_equal(old.pre, new.pre) and np.array_equal(old.post, new.post):
        return values
    known, wanted = (
        old.pre * np.int64(old.size) + old.post,
        rows[new.pre] * old.size + rows[new.post],
    )
    places = known.searchsorted(wanted).clip(max=len(known) - 1)
    return np.where(known[places] == wanted, values[places], 0)


def described(words: Sequence[str], side: str | None, count: int) -> str:
    """Such as "LC4, LPLC2 (left, 162 cells)"."""
    cells = plural(count, "cell")
    return f"{naming.listed(words)} ({f'{side}, ' if side else ''}{cells})"


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The first rows as plain values, with None for what is missing."""
    first = table.head(PRINTED_ROWS).astype(object)
    return first.where(first.notna(), None).to_dict("records")


def printed(table: pd.DataFrame) -> str:
    """The first rows, without the columns that are empty there, and with three digits."""
    rows = records(table.head(PRINTED_ROWS).dropna(axis=1, how="all"))
    values = [
        [float(f"{each:.3g}") if isinstance(each, float) else each for each in row.values()]
        for row in rows
    ]
    text = to_table(list(rows[0]), values)
    more = len(table) - len(rows)
    return text + (f"\n… and {more:,} more. --out FILE writes them all." if more else "")
