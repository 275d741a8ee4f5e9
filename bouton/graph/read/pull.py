"""A selection of the connectome, through Cypher into arrays."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bouton import memory
from bouton.cypher import internal_id, quote
from bouton.errors import BusyError, InputError, TooLargeError
from bouton.graph.connection import Connection
from bouton.graph.element_types import CONNECTS_TO, GAP_JUNCTION, ElementType
from bouton.graph.read import naming, needs, scan
from bouton.graph.read.values import series
from bouton.selector import Selector
from bouton.subgraph import Subgraph

if TYPE_CHECKING:
    from bouton.graph.client import Graph

Columns = list[np.ndarray]
Pulled = tuple[np.ndarray, Columns]
"""The internal ids of cells, and connections' pre and post rows of them, weights and properties."""

WIRING = "all chemical connections"
NAME = "CASE WHEN x.name IS :: STRING NOT NULL THEN x.name ELSE '' END"
OF_CONNECTIONS = ("region", "min_weight", "sign", "connections")


def subgraph(
    graph: Graph,
    selector: Selector,
    cell_properties: Sequence[str],
    properties: Sequence[str],
    reach: str,
) -> Subgraph:
    """See `Graph.subgraph`. Whatever is read is kept, until the graph changes."""
    with graph.kept.checked():
        narrow = bool(selector.types or selector.names or selector.where)
        has_room = not narrow and _require_room(graph, selector)
        selected = _select(graph, selector)
        if selector.connections != "gap":
            _require_chemical(graph, selector)
        known = scan.property_keys(graph) if properties else set()
        present = [key for key in dict.fromkeys(properties) if key in known]
        pulled = None
        plain = selector.connections == "chemical" and selector.region is None
        if plain and (has_room or graph.kept.has(WIRING)):
            pulled = _cut_from_whole(graph, selector, selected, present, reach)
        ids, (pre, post, weight, *values) = pulled or _pull(
            graph, selector, selected, present, reach
        )
        cells = _cells(graph, ids, cell_properties)
    if reach != "within":
        cells["selected"] = np.isin(ids, selected)
    found = dict(zip(present, values, strict=True))
    found = {key: found[key] if key in found else np.full(len(pre), np.nan) for key in properties}
    return Subgraph(cells, pre, post, weight, found)


def _pull(
    graph: Graph, selector: Selector, selected: np.ndarray, properties: Sequence[str], reach: str
) -> Pulled:
    """Read just the selection."""
    connections = Selector(**{key: getattr(selector, key) for key in OF_CONNECTIONS})

    def pull() -> dict[str, np.ndarray]:
        ids, columns = _read(graph, connections, selected, properties, reach)
        return {"ids": ids} | {str(place): column for place, column in enumerate(columns)}

    reads = connections.reads() | {f"ConnectsTo.{key}" for key in properties}
    found = graph.kept.arrays((_digest(selected), connections, properties, reach), reads, pull)
    return found["ids"], [found[str(place)] for place in range(len(found) - 1)]


def _read(
    graph: Graph, selector: Selector, selected: np.ndarray, properties: Sequence[str], reach: str
) -> Pulled:
    if reach == "within" and selector.connections == "chemical":
        # Pieces come in the order of their presynaptic cells, so each is arranged as it arrives.
        ids = _by_name(graph, selected)
        return ids, _connections(graph, selector, ids, properties, reach, _arranger(ids, selector))
    columns = _connections(graph, selector, selected, properties, reach, lambda part: part)
    ids = selected if reach == "within" else _with_partners(selected, columns, selector)
    ids = _by_name(graph, ids)
    return ids, _arranger(ids, selector)(columns)


def _cut_from_whole(
    graph: Graph, selector: Selector, selected: np.ndarray, properties: Sequence[str], reach: str
) -> Pulled | None:
    """Take the selection out of all connections, or give None where `_read` could differ."""
    whole = _whole(graph, [*properties, *(["sign"] if selector.sign else [])])
    if whole is None:
        return None
    ids, columns = whole
    chosen = np.isin(ids, selected, kind="table")
    if chosen.all() and not (selector.sign or selector.min_weight):
        return whole
    pre, post, weight = columns[:3]
    if weight.dtype.kind == "f" and (selector.types or selector.names or selector.where):
        return None  # the selection's own weights may all be integers
    kept = weight >= selector.min_weight if selector.min_weight else np.ones(len(pre), bool)
    if selector.sign:
        if len(pre) != _counts(graph)[1]:
            return None  # of two connections between the same cells, one may have the sign
        kept &= columns.pop() == selector.sign
    if not chosen.all():
        for end in {"within": (pre, post), "outputs": (pre,), "inputs": (post,)}[reach]:
            kept &= chosen[end]
    places = np.flatnonzero(kept)
    pre, post, *rest = (column[places] for column in columns)
    chosen[pre] = chosen[post] = True
    row = np.cumsum(chosen, dtype=np.int32) - 1
    return ids[chosen], [row[pre], row[post], *rest]


def _whole(graph: Graph, properties: Sequence[str]) -> Pulled | None:
    """All cells and connections. Each property is kept by itself, so that all requests share them.

    It gives None if the graph changed between the reading of two of them.
    """
    kept, reads = graph.kept, Selector().reads()
    missing = [key for key in dict.fromkeys(properties) if not kept.has((WIRING, key))]
    if missing or not kept.has(WIRING):
        ids, (pre, post, weight, *values) = _read(
            graph, Selector(), _select(graph, Selector()), missing, "within"
        )
        wiring = {"ids": ids, "pre": pre, "post": post, "weight": weight}
        fresh = dict(zip(missing, values, strict=True))
        if not kept.has(WIRING):
            kept.put(WIRING, reads, wiring)
        for key, column in fresh.items():
            kept.put((WIRING, key), reads | {f"ConnectsTo.{key}"}, {"values": column})
        if set(fresh) != set(properties) and not kept.is_current():
            return None
    else:
        wiring, fresh = kept.get(WIRING), {}
    columns = [wiring.get(name) for name in ("ids", "pre", "post", "weight")]
    columns += [
        fresh[key] if key in fresh else kept.get((WIRING, key)).get("values") for key in properties
    ]
    whole: list[Any] = columns
    return None if any(column is None for column in whole) else (whole[0], whole[1:])


def _digest(ids: np.ndarray) -> str:
    return hashlib.sha256(ids.data).hexdigest()


def _with_partners(selected: np.ndarray, columns: Columns, selector: Selector) -> np.ndarray:
    if selector.min_weight:
        last = max(each.max(initial=0) for each in columns[:2])
        columns = _arranger(np.arange(last + 1), selector)(columns)
    return np.flatnonzero(np.bincount(np.concatenate([selected, *columns[:2]])))


def _arranger(ids: np.ndarray, selector: Selector) -> Callable[[Columns], Columns]:
    """Turn internal ids into rows, drop other ends, sort, and make one connection of each pair.

    The least weight is tested here and not in Cypher, since it applies to a pair's sum.
    """
    row = np.full(ids.max(initial=0) + 2, -1, np.int32)
    row[ids] = np.arange(len(ids))

    def arrange(columns: Columns) -> Columns:
        pre, post = (row.take(each, mode="clip") for each in columns[:2])
        inside = np.flatnonzero((pre >= 0) & (post >= 0))
        pair = (pre.astype(np.int64) * len(ids) + post)[inside]
        by_pair = np.argsort(pair)
        order, first = inside[by_pair], np.flatnonzero(np.diff(pair[by_pair], prepend=-1))
        pre, post, weight, *values = (each[order] for each in (pre, post, *columns[2:]))
        if len(first) < len(order):  # a gap junction, or a parallel connection that a user made
            pre, post, weight = pre[first], post[first], np.add.reduceat(weight, first)
            values = [_agreed(each, first) for each in values]
        kept: Any = weight >= selector.min_weight if selector.min_weight else slice(None)
        return [each[kept] for each in (pre, post, weight, *values)]

    return arrange


def _agreed(values: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Each group's value, or NaN where its members give different ones."""
    least, most = np.fmin.reduceat(values, first), np.fmax.reduceat(values, first)
    return np.where(least == most, most, np.nan)


def _counts(graph: Connection) -> Sequence[int]:
    return graph.rows("RETURN COUNT { (:Segment) }, COUNT { ()-[:ConnectsTo]->() }")[0]


def _require_room(graph: Connection, selector: Selector) -> bool:
    """Refuse what cannot fit in memory, and say whether all connections fit with ease."""
    (cells, connections), room = _counts(graph), memory.total()
    everything = 400 * cells + 90 * connections
    needed = 400 * cells if selector.min_weight > 1 else everything
    if needed > room:
        raise TooLargeError(
            f"All {cells:,} cells and {connections:,} connections need about {needed / 1e9:.0f} "
            f"GB, and this machine has {room / 1e9:.0f}. Select a part, such as --where n:Neuron."
        )
    return everything < room / 2


def _select(graph: Graph, selector: Selector) -> np.ndarray:
    """The internal ids of the cells that meet the selector's conditions."""
    names = naming.cells(graph, selector.names) if selector.names else None
    if selector.types:
        typed = naming.cells_of_types(graph, selector.types)
        names = typed if names is None else list({*names} & {*typed})
    match = "MATCH (n:Segment)"
    if names is not None:
        match = "UNWIND $names AS name MATCH (n:Segment {name: name})"
    conditions = [f"({selector.where}\n)"] if selector.where else []
    if selector.side is not None:
        naming.require_side(graph, selector.side)
        conditions.append("n.side = $side")

    def find() -> dict[str, np.ndarray]:
        cypher = (
            f"{match} WHERE {' AND '.join(conditions) or 'true'} RETURN collect({internal_id('n')})"
        )
        _, [[ids]] = graph.ask(cypher, {"side": selector.side, "names": names})
        if selector.where and not ids:
            needs.require_properties(graph, selector.where)
        return {"ids": np.unique(np.array(ids, np.int64))}

    everything = names is None and not conditions
    return (graph.kept.arrays("all cells", set(), find) if everything else find())["ids"]


def _by_name(graph: Connection, ids: np.ndarray) -> np.ndarray:
    """Those of the internal ids that are cells', in the order of their names."""
    found, segment, names = scan.nodes(graph, ids, ["id", "x:Segment", NAME])
    nameless = [
        node
        for node, is_cell, name in zip(found, segment, names, strict=True)
        if is_cell and not name
    ]
    if nameless:
        [[name]] = scan.nodes(graph, np.array(nameless[:1]), ["coalesce(x.name, 'null')"])
        raise InputError(
            f"A cell's name is not text: {name}. Give it one, or delete the cell. "
            "MATCH (n:Segment) WHERE coalesce(n.name, '') = '' OR NOT n.name IS :: STRING finds it."
        )
    order = pd.Series(names, dtype="str")[np.array(segment, bool)].sort_values(kind="stable").index
    return np.array(found, np.int64)[order]


def _cells(graph: Graph, ids: np.ndarray, properties: Sequence[str]) -> pd.DataFrame:
    keys = [key for key in dict.fromkeys(properties) if key not in ("name", "neuron")]

    def pull() -> dict[str, pd.DataFrame]:
        neuron, names, *columns = scan.nodes(graph, ids, ["x:Neuron", NAME, *map(scan.value, keys)])
        if len(names) != len(ids):
            raise BusyError(scan.DELETED)
        values = {key: series(scan.restored(each)) for key, each in zip(keys, columns, strict=True)}
        named = {"name": pd.Series(names, dtype="str"), "neuron": np.array(neuron, bool)}
        return {"cells": pd.DataFrame(named | values)}

    reads = {f"Segment.{key}" for key in ("name", *keys)}
    return graph.kept.arrays((_digest(ids), keys), reads, pull)["cells"]


def _connections(
    graph: Connection,
    selector: Selector,
    cells: np.ndarray,
    properties: Sequence[str],
    reach: str,
    arrange: Callable[[Columns], Columns],
) -> Columns:
    """Columns of internal pre and post ids, weights and `properties`."""
    incoming, parts = reach == "inputs", []
    if selector.connections != "gap":
        parts.append(_scan(graph, CONNECTS_TO, selector, cells, properties, incoming, arrange))
    if selector.connections != "chemical":
        along = _scan(graph, GAP_JUNCTION, selector, cells, properties, incoming, arrange)
        pre, post, *rest = _scan(
            graph, GAP_JUNCTION, selector, cells, properties, not incoming, arrange
        )
        parts += [along, [column[pre != post] for column in (post, pre, *rest)]]
    return parts[0] if len(parts) == 1 else _joined(parts)


def _require_chemical(graph: Connection, selector: Selector) -> None:
    def some(condition: str) -> bool:
        cypher = f"RETURN EXISTS {{ ()-[x:ConnectsTo]->() WHERE {condition} }}"
        return graph.rows(cypher, region=_region_key(selector))[0][0]

    if selector.sign and not some("x.sign IS NOT NULL"):
        raise InputError("No connection has a sign yet. Run `bouton polarity` first.")
    if selector.region is not None and not some("x.roiInfo CONTAINS $region"):
        raise InputError(f"No connection has the region {selector.region} in its roiInfo.")


def _region_key(selector: Selector) -> str:
    return json.dumps(selector.region, ensure_ascii=False)


def _scan(
    graph: Connection,
    element_type: ElementType,
    selector: Selector,
    cells: np.ndarray,
    properties: Sequence[str],
    incoming: bool,
    arrange: Callable[[Columns], Columns],
) -> Columns:
    conditions, weight = [], "coalesce(x.weight, 1)"
    if selector.sign and element_type == CONNECTS_TO:
        conditions.append("x.sign = $sign")
    if selector.region is not None:
        conditions.append("x.roiInfo CONTAINS $region")
        weight = "x.roiInfo"

    def arrays(columns: list[list[Any]]) -> Columns:
        pairs, weights, *rest = columns
        if selector.region is not None:
            regions = json.loads(f"[{','.join(weights)}]")
            weights = [each.get(selector.region, {}).get("post", 0) for each in regions]
        amounts = _weights(weights, element_type)
        try:
            numbers = [np.array(column, np.float64) for column in rest]
        except (TypeError, ValueError) as error:
            raise InputError(f"One of {', '.join(properties)} is not a number: {error}") from error
        part = [*scan.ends(pairs), amounts, *numbers]
        return arrange(part if selector.region is None else [each[amounts > 0] for each in part])

    parts = scan.links(
        graph,
        element_type,
        cells,
        [scan.ENDS, weight, *(f"coalesce(x.{quote(key)}, $nan)" for key in properties)],
        arrays,
        incoming=incoming,
        condition=" AND ".join(conditions),
        sign=selector.sign,
        region=_region_key(selector),
        nan=float("nan"),
    )
    return _joined(list(parts))


def _joined(parts: list[Columns]) -> Columns:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def _weights(values: list[Any], element_type: ElementType) -> np.ndarray:
    with suppress(ValueError):  # a list among numbers
        weights = np.array(values) if values else np.zeros(0, np.int64)
        is_numeric = weights.dtype.kind in "if" and weights.ndim == 1
        if is_numeric and ((weights >= 0) & (weights < np.inf)).all():
            return weights
    raise InputError(
        f"A :{element_type.name} has a weight that is negative or not a number. "
        f"MATCH ()-[c:{element_type.name}]->() "
        "WHERE NOT coalesce(0 <= coalesce(c.weight, 1) < Inf, false) finds it."
    )
