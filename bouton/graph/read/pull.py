"""A selection of the connectome, through Cypher into arrays."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bouton import memory
from bouton.cypher import quote
from bouton.errors import InputError, TooLargeError
from bouton.graph.connection import Connection
from bouton.graph.element_types import CONNECTS_TO, GAP_JUNCTION, ElementType
from bouton.graph.read import scan
from bouton.graph.read.advice import require
from bouton.graph.read.values import series
from bouton.selector import Selector
from bouton.subgraph import Subgraph

Columns = list[np.ndarray]


def subgraph(
    graph: Connection,
    selector: Selector,
    cell_properties: Sequence[str],
    properties: Sequence[str],
    reach: str,
) -> Subgraph:
    if not (selector.types or selector.names or selector.where):
        _require_room(graph, selector)
    selected = _select(graph, selector)
    known = scan.property_keys(graph) if properties else set()
    asked, properties = properties, [key for key in properties if key in known]
    if reach == "within" and selector.connections == "chemical":
        # Pieces come in the order of their presynaptic cells, so each is arranged as it arrives.
        ids, cells = _cells(graph, selected, cell_properties)
        columns = _connections(graph, selector, ids, properties, reach, _arranger(ids, selector))
    else:
        columns = _connections(graph, selector, selected, properties, reach, lambda part: part)
        ids = selected if reach == "within" else _with_partners(selected, columns, selector)
        ids, cells = _cells(graph, ids, cell_properties)
        columns = _arranger(ids, selector)(columns)
        if reach != "within":
            cells["selected"] = np.isin(ids, selected)
    pre, post, weight, *values = columns
    found = dict(zip(properties, values, strict=True))
    found = {key: found[key] if key in found else np.full(len(pre), np.nan) for key in asked}
    return Subgraph(cells, pre, post, weight, found)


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


def _require_room(graph: Connection, selector: Selector) -> None:
    counts = graph.rows("RETURN COUNT { (:Segment) }, COUNT { ()-[:ConnectsTo]->() }")[0]
    cells, connections = counts[0], 0 if selector.min_weight > 1 else counts[1]
    needed, room = 400 * cells + 90 * connections, memory.total()
    if needed > room:
        raise TooLargeError(
            f"All {cells:,} cells and {counts[1]:,} connections need about {needed / 1e9:.0f} GB, "
            f"and this machine has {room / 1e9:.0f}. Select a part, such as --where n:Neuron."
        )


def _select(graph: Connection, selector: Selector) -> np.ndarray:
    """The internal ids of the cells that meet the selector's conditions."""
    conditions = []
    if selector.types:
        require(graph, "type", selector.types)
        conditions.append("n.type IN $types")
    if selector.side is not None:
        require(graph, "side", [selector.side])
        conditions.append("n.side = $side")
    if selector.where:
        conditions.append(f"({selector.where}\n)")
    match = "MATCH (n:Segment)"
    if selector.names:
        require(graph, "name", selector.names)
        match = "UNWIND $names AS name MATCH (n:Segment {name: name})"
    _, [[ids]] = graph.ask(
        f"{match} WHERE {' AND '.join(conditions) or 'true'} RETURN collect(id(n))",
        {"types": list(selector.types), "side": selector.side, "names": list(selector.names)},
    )
    return np.unique(np.array(ids, np.int64))


def _cells(
    graph: Connection, ids: np.ndarray, properties: Sequence[str]
) -> tuple[np.ndarray, pd.DataFrame]:
    keys = [key for key in dict.fromkeys(properties) if key not in ("name", "neuron")]
    found, segment, neuron, names, *columns = scan.nodes(
        graph,
        ids,
        ["id", "x:Segment", "x:Neuron", "coalesce(toString(x.name), '')", *map(scan.value, keys)],
    )
    cells = pd.DataFrame(
        {
            "name": pd.Series(names, dtype="str"),
            "neuron": np.array(neuron, bool),
            **{key: series(scan.restored(each)) for key, each in zip(keys, columns, strict=True)},
        }
    )
    cells = cells[np.array(segment, bool)].sort_values("name")
    return np.array(found, np.int64)[cells.index], cells.reset_index(drop=True)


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
        _require_chemical(graph, selector)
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
    shape: ElementType,
    selector: Selector,
    cells: np.ndarray,
    properties: Sequence[str],
    incoming: bool,
    arrange: Callable[[Columns], Columns],
) -> Columns:
    conditions, weight = [], "coalesce(x.weight, 1)"
    if selector.sign and shape == CONNECTS_TO:
        conditions.append("x.sign = $sign")
    if selector.region is not None:
        conditions.append("x.roiInfo CONTAINS $region")
        weight = "x.roiInfo"

    def arrays(columns: list[list[Any]]) -> Columns:
        pairs, weights, *rest = columns
        if selector.region is not None:
            regions = json.loads(f"[{','.join(weights)}]")
            weights = [each.get(selector.region, {}).get("post", 0) for each in regions]
        amounts = np.array(weights) if weights else np.zeros(0, np.int64)
        if amounts.dtype.kind not in "if":
            raise InputError(f"A :{shape.name} has a weight that is not a number.")
        try:
            numbers = [np.array(column, np.float64) for column in rest]
        except (TypeError, ValueError) as error:
            raise InputError(f"One of {', '.join(properties)} is not a number: {error}") from error
        part = [*scan.ends(pairs), amounts, *numbers]
        return arrange(part if selector.region is None else [each[amounts > 0] for each in part])

    parts = scan.links(
        graph,
        shape,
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
