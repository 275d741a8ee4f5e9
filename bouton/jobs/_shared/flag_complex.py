"""What the analyses of a flag complex share: their input, and the elements of a complex."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bouton.errors import InputError
from bouton.graph.elements import Element, Links, Nodes
from bouton.jobs._shared.spelling import camel, digest
from bouton.selector import Selector
from bouton.subgraph import Subgraph

if TYPE_CHECKING:
    from bouton.analytics.topology import Network, Survey
    from bouton.graph.client import Graph


@dataclass(frozen=True, kw_only=True)
class Population(Selector):
    """A selection that takes only neurons, unless it is told otherwise."""

    all_cells: bool = False
    """Also take muscles, glia and fragments. By default only neurons and cells in --names count."""


@dataclass(frozen=True)
class Inputs:
    subgraph: Subgraph
    """The selection. Its cells have `name`, `type` and `kind`."""
    gaps: Subgraph | None = None
    """The gap junctions among the same cells, if the selection has any."""
    other_cells: int = 0
    """How many selected cells were left out, as not neurons."""
    through: tuple[str, ...] = ()
    """The cells through which holes are wanted."""

    @property
    def cells(self) -> pd.DataFrame:
        return self.subgraph.cells

    def network(self, *, directed: bool = False) -> Network:
        """The graph to study. A gap junction is an arc each way, but weighs once in an edge."""
        from bouton.analytics import topology

        size, chosen, gaps = len(self.cells), self.subgraph, self.gaps
        arcs = topology.directed(size, chosen.pre, chosen.post, chosen.weight)
        if directed:
            return arcs
        network = arcs.without_direction()
        if gaps is None:
            return network

        def keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return first.astype(np.int64) * size + second

        kept, pairs = keys(*arcs.edges.T), keys(gaps.pre, gaps.post)
        twice = (
            (gaps.pre < gaps.post) & np.isin(pairs, kept) & np.isin(keys(gaps.post, gaps.pre), kept)
        )
        weight = network.weight.copy()
        weight[np.searchsorted(keys(*network.edges.T), pairs[twice])] -= gaps.weight[twice]
        return replace(network, weight=weight)


def reads(parameters: Selector) -> set[str]:
    return parameters.reads() | {"Segment.type", "Segment.kind", "Neuron"}


def pull(graph: Graph, parameters: Population, properties: Sequence[str] = ()) -> Inputs:
    subgraph = graph.subgraph(parameters, cell_properties=("type", "kind"), properties=properties)
    cells = subgraph.cells
    kept = (
        cells["neuron"] | cells["name"].isin(parameters.names)
    ).to_numpy() | parameters.all_cells
    subgraph, others = _among(subgraph, kept), int(np.count_nonzero(~kept))
    if not kept.any():
        raise InputError(
            " ".join([f"No cell is selected ({describe(parameters)}).", *left_out(others)])
        )
    if parameters.connections != "both":
        return Inputs(subgraph, subgraph if parameters.connections == "gap" else None, others)
    selection = {field.name: getattr(parameters, field.name) for field in fields(Selector)}
    gaps = replace(Selector(**selection), connections="gap", min_weight=0, sign=None)
    return Inputs(subgraph, _among(graph.subgraph(gaps), kept), others)


def _among(subgraph: Subgraph, kept: np.ndarray) -> Subgraph:
    """The cells that a mask keeps, and the connections among them."""
    if kept.all():
        return subgraph
    row = (np.cumsum(kept) - 1).astype(subgraph.pre.dtype)
    is_inner = kept[subgraph.pre] & kept[subgraph.post]
    inner = subgraph.select(is_inner)
    properties = {name: values[is_inner] for name, values in subgraph.properties.items()}
    cells = subgraph.cells[kept].reset_index(drop=True)
    return Subgraph(cells, row[inner.pre], row[inner.post], inner.weight, properties)


def left_out(other_cells: int) -> list[str]:
    """The line of a summary that counts the cells that are not neurons, if there are any."""
    cells = "cell that is not a neuron" if other_cells == 1 else "cells that are not neurons"
    return [f"Left out {other_cells:,} {cells}. --all-cells takes all."] if other_cells else []


def typed(cells: pd.DataFrame, rows: Sequence[int] | np.ndarray) -> list[str]:
    """The names of these rows of `cells`, each with its type if the name is only an id."""
    return [
        f"{name} ({cell_type})" if name.isdigit() and pd.notna(cell_type) else name
        for name, cell_type in cells.iloc[list(rows)][["name", "type"]].to_numpy()
    ]


def describe(parameters: Selector) -> str:
    """The parameters that differ from their defaults, always in the same words."""
    changed = [
        f"{field.name}={json.dumps(value, ensure_ascii=False)}"
        for field in fields(parameters)
        if (value := _plain(getattr(parameters, field.name))) != _plain(field.default)
    ]
    return " ".join(sorted(changed)) or "defaults"


def slot(parameters: Selector) -> str:
    """Each selection, with each set of parameters, has a place of its own."""
    text = describe(parameters)
    return text if len(text) <= 200 else f"{text[:170]}… {digest(text, 12)}"


def complex_key(analysis: str, parameters: Selector) -> str:
    return f"{analysis}-{digest(describe(parameters), 6)}"


def complex_node(
    analysis: str,
    parameters: Selector,
    cliques: Sequence[int],
    betti: Sequence[int],
    **properties: Any,
) -> Nodes:
    """The `:Complex`, with its parameters in camel case and any other `properties` as given."""
    row = {
        camel(field.name): _plain(getattr(parameters, field.name)) for field in fields(parameters)
    }
    row |= {
        "key": complex_key(analysis, parameters),
        "analysis": analysis,
        "description": slot(parameters),
        "minWeight": float(parameters.min_weight),
        "directed": row.get("directed", False),
        "cliques": storable(np.array([cliques], object))[0],
        "betti": list(map(int, betti)),
        **properties,
    }
    return Nodes("Complex", pd.DataFrame([{k: v for k, v in row.items() if v not in (None, [])}]))


def survey_properties(survey: Survey) -> dict[str, Any]:
    """What a node says of a survey."""
    euler = survey.euler
    return {
        "cliques": survey.cliques,
        "betti": survey.betti,
        "euler": str(euler) if euler is not None and abs(euler) >= 2**63 else euler,
        "allOrders": survey.all_betti,
        "leftOut": survey.left_out or None,
    }


def in_complex(key: str, names: Sequence[str], **counts: np.ndarray) -> Links:
    """`:InComplex` from every cell. Each of `counts` has a row a cell and a column an order."""
    columns = {name: storable(table) for name, table in counts.items()}
    table = pd.DataFrame({"start": list(names), "end": key, **columns})
    return Links("InComplex", "Segment", "Complex", table)


def clique_keys(key: str, names: Sequence[str], cliques: Iterable[Sequence[int]]) -> pd.Series:
    """Keys that depend only on the complex's key and on each clique's cells' names."""
    texts = (json.dumps(sorted(names[node] for node in clique)) for clique in cliques)
    return pd.Series([f"{key}-{digest(text, 10)}" for text in texts], dtype="str")


def clique_elements(
    key: str,
    names: Sequence[str],
    cliques: Sequence[Sequence[int]],
    weights: np.ndarray,
    keys: pd.Series,
) -> Iterator[Element]:
    """A `:Clique` for each list of rows of `names`, with its `:HasClique` and `:Includes`."""
    sizes = np.array([len(clique) for clique in cliques], np.int64)
    members = pd.Series([names[node] for clique in cliques for node in clique], dtype="str")
    table = pd.DataFrame({"key": keys, "order": sizes - 1, "weight": integers_if_exact(weights)})
    yield Nodes("Clique", table)
    yield Links("HasClique", "Complex", "Clique", pd.DataFrame({"start": key, "end": keys}))
    starts = keys.repeat(sizes).reset_index(drop=True)
    yield Links("Includes", "Clique", "Segment", pd.DataFrame({"start": starts, "end": members}))


def integers_if_exact(weights: np.ndarray) -> np.ndarray:
    """Weights as integers, if they all are."""
    exact = (weights == np.rint(weights)).all() and weights.max(initial=0) < 2**53
    return weights.astype(np.int64) if exact else weights


def storable(counts: np.ndarray) -> list[list[Any]]:
    """Rows of counts as lists. Neo4j's integers end at 2⁶³ − 1, so past it all become text."""
    if counts.dtype == object and counts.max(initial=0) >= 2**63:
        return [list(map(str, row)) for row in counts]
    return counts.astype(np.int64).tolist()


def selection_summary(analysis: str, parameters: Selector) -> Mapping[str, Any]:
    """The part of a JSON summary that says which complex it is about."""
    return {"complex": complex_key(analysis, parameters), "description": slot(parameters)}


def _plain(value: Any) -> Any:
    """One spelling of a parameter: the order of a list does not matter, and 5.0 is 5."""
    if isinstance(value, tuple | list):
        return sorted({_plain(each) for each in value})
    return int(value) if isinstance(value, float) and value.is_integer() else value
