"""A selection of the connectome with every property, as Arrow tables that the loaders can read."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.cypher import quote, statement
from bouton.errors import BusyError
from bouton.graph import scan
from bouton.graph.client import Graph
from bouton.graph.shapes import CONNECTS_TO, GAP_JUNCTION, Shape
from bouton.graph.subgraph import Subgraph
from bouton.graph.values import plain
from bouton.selector import Selector

KIND = "connectionType"
"""The column that tells chemical connections from electrical ones."""

RESERVED = ("pre", "post", "weight", KIND)
ANY_GAP = "MATCH ()-[x:GapJunction]->() RETURN count(x) > 0"


def network(
    graph: Graph, selector: Selector, keys: Sequence[str] | None = None
) -> tuple[pa.Table, pa.Table]:
    """The cells, and a row for each connection and gap junction with its `keys`, or all it has."""
    links = []
    if selector.connections == "both" and not graph.rows(ANY_GAP)[0][0]:
        selector = replace(selector, connections="chemical")
    for shape, kind in ((CONNECTS_TO, "chemical"), (GAP_JUNCTION, "gap")):
        if selector.connections in (kind, "both"):
            part = graph.subgraph(replace(selector, connections=kind))  # type: ignore[arg-type]
            ids = scan.node_ids(graph, "Segment", part.names)
            links.append(_links(graph, shape, part, ids, keys))
    table = _stacked(links)
    if not len(links[-1]) or selector.connections == "chemical":
        table = table.drop_columns(KIND)
    if selector.region is not None and "roiInfo" in table.column_names:
        table = table.drop_columns("roiInfo")  # the weights are those of one region
    return _cells(graph, ids), _with_measured_signs(table)


def chemistry(graph: Graph, cells: pa.Table) -> dict[str, pa.Table]:
    """What the cells release and express, and the rules, where there are any."""
    tables = {}
    for kind in ("transmitters", "receptors", "rules"):
        rows = graph.rows(statement(f"export/{kind}"), names=cells["name"].to_pylist())
        merged = [dict(row.items()[:2]) | row[2] for row in rows]
        columns = dict.fromkeys(key for row in merged for key in row)
        if rows:
            tables[kind] = pa.table({k: column([row.get(k) for row in merged]) for k in columns})
    return tables


def column(values: Sequence[Any]) -> pa.Array:
    """Values that have no one type are written as text."""
    try:
        return pa.array(values)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        return pa.array([text(plain(value)) for value in values], pa.string())


def text(value: Any) -> str | None:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def _cells(graph: Graph, ids: np.ndarray) -> pa.Table:
    [found] = scan.nodes(graph, ids, ["DISTINCT keys(x)"])
    keys = sorted(set().union(*found) - {"name", "neuron", "bodyId"})
    names, neuron, *columns = scan.nodes(graph, ids, ["x.name", "x:Neuron", *map(scan.value, keys)])
    return pa.table(
        {"name": pa.array(map(str, names), pa.string()), "neuron": pa.array(neuron, pa.bool_())}
        | {key: column(scan.restored(each)) for key, each in zip(keys, columns, strict=True)}
    )


def _links(
    graph: Graph, shape: Shape, part: Subgraph, ids: np.ndarray, keys: Sequence[str] | None
) -> pa.Table:
    chemical = shape == CONNECTS_TO
    once: Any = slice(None) if chemical else part.pre <= part.post
    pre, post, names = part.pre[once], part.post[once], pa.array(part.names, pa.string())
    kinds = pa.array(["chemical", "electrical"])
    table = pa.table(
        {
            "pre": pa.DictionaryArray.from_arrays(pre, names),
            "post": pa.DictionaryArray.from_arrays(post, names),
            "weight": part.weight[once],
            KIND: pa.DictionaryArray.from_arrays(np.full(len(pre), not chemical, np.int8), kinds),
        }
    )
    if len(table) and keys is None:
        found = scan.links(graph, shape, ids, ["DISTINCT keys(x)"], lambda columns: columns[0])
        keys = sorted({key for piece in found for each in piece for key in each} - {*RESERVED})
    if not len(table) or not keys:
        return table

    starts, ends, properties = _properties(graph, shape, ids, keys)
    row = np.full(max(ids.max(), ends.max(initial=0)) + 1, -1)
    row[ids] = np.arange(len(ids))
    starts, ends = row[starts], row[ends]
    if not chemical:
        starts, ends = np.minimum(starts, ends), np.maximum(starts, ends)
    pairs = np.where(ends < 0, -1, starts * len(ids) + ends)
    order, wanted = np.argsort(pairs), pre.astype(np.int64) * len(ids) + post
    places = order.take(np.searchsorted(pairs[order], wanted), mode="clip")
    if not np.array_equal(pairs[places], wanted):
        raise BusyError("Someone deleted part of the graph as bouton exported it. Try again.")
    for key in keys:
        if (values := properties[key].take(places)).null_count < len(values):
            table = table.append_column(key, values)
    return table


def _properties(
    graph: Graph, shape: Shape, ids: np.ndarray, keys: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, pa.Table]:
    """The internal ids of both ends of every link from these cells, and its properties."""

    def piece(columns: list[list[Any]]) -> tuple[np.ndarray, pa.Table]:
        """`collect` drops nulls, so each property comes with a list of who has it."""
        arrays = {}
        for key, values, present in zip(keys, columns[2::2], columns[3::2], strict=True):
            arrays[key] = column(values)
            if len(values) < len(present):
                mask = np.array(present, bool)
                arrays[key] = arrays[key].take(pa.array(mask.cumsum() - 1, mask=~mask))
            if pa.types.is_string(arrays[key].type):
                arrays[key] = arrays[key].cast(pa.large_string())
        return np.array(columns[:2], np.int64), pa.table(arrays)

    values = [f"x.{quote(key)}{test}" for key in keys for test in ("", " IS NOT NULL")]
    ends, tables = zip(
        *scan.links(graph, shape, ids, ["id(a)", "id(b)", *values], piece), strict=True
    )
    start, end = np.concatenate(ends, axis=1)
    return start, end, _stacked(tables)


def _stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """One table under another. A column whose types do not go together becomes text."""
    tables = list(tables)
    for key in {key for table in tables for key in table.column_names}:
        having = [i for i, table in enumerate(tables) if key in table.column_names]
        try:
            schemas = [tables[i].select([key]).schema for i in having]
            pa.unify_schemas(schemas, promote_options="permissive")
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            for i in having:
                texts = pa.array(map(text, tables[i][key].to_pylist()), pa.large_string())
                tables[i] = tables[i].set_column(tables[i].column_names.index(key), key, texts)
    return pa.concat_tables(tables, promote_options="permissive")


def _with_measured_signs(table: pa.Table) -> pa.Table:
    """A measured sign is a sign, even before `bouton polarity` has copied it to `sign`."""
    if "measuredSign" not in table.column_names:
        return table
    measured = table["measuredSign"]
    basis = pc.if_else(measured.is_valid(), pa.scalar("measured", pa.large_string()), None)
    for key, values in (("sign", measured), ("signBasis", basis)):
        if key in table.column_names:
            values, table = pc.coalesce(values, table[key]), table.drop_columns(key)
        table = table.append_column(key, values)
    return table.drop_columns("measuredSign")
