"""A selection of the connectome with every property, as Arrow tables that the loaders can read."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.cypher import quote, statement
from bouton.errors import BusyError
from bouton.graph.client import Graph
from bouton.graph.element_types import CONNECTS_TO, GAP_JUNCTION, ElementType
from bouton.graph.read import scan
from bouton.graph.read.columns import AllProperties, column, stacked
from bouton.progress import track
from bouton.selector import Selector
from bouton.subgraph import SIGN_PROPERTIES, Subgraph

CONNECTION_TYPE = "connectionType"
"""The column that tells chemical connections from electrical ones."""

CONNECTIONS: dict[ElementType, Any] = {CONNECTS_TO: "chemical", GAP_JUNCTION: "gap"}
"""What a selector calls each."""


def network(graph: Graph, selector: Selector) -> tuple[pa.Table, pa.Table]:
    """The cells, and a row for each connection and gap junction, with all their properties."""

    @cache
    def pull(link_type: ElementType) -> Subgraph:
        return graph.subgraph(replace(selector, connections=CONNECTIONS[link_type]))

    link_types = _link_types(graph, selector)
    filtered = selector.min_weight or selector.sign or selector.region is not None
    part = pull(link_types[0] if filtered else GAP_JUNCTION)  # the quickest way to the cells
    ids = scan.node_ids(graph, "Segment", part.names)
    if (ids < 0).any():
        raise BusyError(scan.DELETED)
    links = {}
    for link_type in link_types:
        links[link_type] = _read_links(graph, link_type, ids)
        if filtered or not _needs_no_summing(links[link_type]):
            if pull(link_type).names != part.names:
                raise BusyError(scan.DELETED)
            links[link_type] = _with_stored_columns(
                _weights(pull(link_type), link_type), links[link_type]
            )
    table = _with_sign(_with_sign(_with_names(part, links), "measured"), "manual")
    if selector.region is not None and "roiInfo" in table.column_names:
        table = table.drop_columns("roiInfo")  # the weights are those of one region
    cells, found = _cells(part), _read_cells(graph, ids)
    for key in sorted({*found.column_names} - {"name", "neuron", "bodyId"}):
        cells = cells.append_column(key, found[key])
    return cells, table


def signed(graph: Graph, selector: Selector) -> tuple[pa.Table, pa.Table]:
    """As `network`, with no property but `weight` and any `sign`."""
    links = {}
    for link_type in _link_types(graph, selector):
        kind = replace(selector, connections=CONNECTIONS[link_type])
        part = graph.subgraph(kind, properties=SIGN_PROPERTIES)
        links[link_type] = _weights(part, link_type, sign=np.where(part.signs, part.signs, np.nan))
    return _cells(part), _with_names(part, links)


def chemistry(graph: Graph, cells: pa.Table) -> dict[str, pa.Table]:
    """What the cells release and express, and the rules."""
    tables = {}
    for kind in ("transmitters", "receptors", "rules"):
        rows = graph.rows(statement(f"export/{kind}"), names=cells["name"].to_pylist())
        merged = [dict(row.items()[:2]) | row[2] for row in rows]
        columns = dict.fromkeys(key for row in merged for key in row)
        tables[kind] = pa.table({k: column([row.get(k) for row in merged]) for k in columns})
    return tables


def _link_types(graph: Graph, selector: Selector) -> list[ElementType]:
    if selector.connections == "both" and not scan.in_use(graph, GAP_JUNCTION):
        return [CONNECTS_TO]
    return [
        link_type
        for link_type, kind in CONNECTIONS.items()
        if selector.connections in (kind, "both")
    ]


def _cells(part: Subgraph) -> pa.Table:
    return pa.table({"name": pa.array(part.names, pa.string()), "neuron": part.cells["neuron"]})


def _read_cells(graph: Graph, ids: np.ndarray) -> pa.Table:
    """The properties of these nodes, in their order."""
    properties = AllProperties(graph, "(a)", "a", "id")

    def read(piece: np.ndarray) -> pa.Table:
        found, columns = properties.read(piece)
        if len(found) < len(piece):
            raise BusyError(scan.DELETED)
        return pa.table(columns).take(pc.index_in(piece, pa.array(found, pa.int64())))

    pieces = np.array_split(ids, len(ids) // 10_000 + 1)
    return stacked(list(scan.side_by_side(read, pieces, scan.THREADS)))


def _read_links(graph: Graph, link_type: ElementType, ids: np.ndarray) -> pa.Table:
    """Every link among these nodes. `pre` and `post` are places in `ids`."""
    properties = AllProperties(graph, f"(a)-[x:{quote(link_type.name)}]->(b)", "x", scan.ENDS)
    row = np.full(ids.max(initial=0) + 2, -1, np.int32)
    row[ids] = np.arange(len(ids))

    def read(piece: np.ndarray) -> pa.Table:
        found, columns = properties.read(piece)
        pre, post = (row.take(end, mode="clip") for end in scan.ends(found))
        if link_type == GAP_JUNCTION:
            pre, post = np.minimum(pre, post), np.maximum(pre, post)
        table = pa.table(columns | {"pre": pre, "post": post})
        inside = np.flatnonzero((pre >= 0) & (post >= 0))
        return table.take(inside[np.argsort(_pairs(table)[inside])])

    pieces = scan.pieces_of(graph, link_type, ids, incoming=False)
    parts = scan.side_by_side(read, pieces, scan.THREADS)
    return stacked(list(track(parts, f"Reading {link_type.name}", len(pieces))))


def _pairs(links: pa.Table) -> np.ndarray:
    return links["pre"].to_numpy().astype(np.int64) << 32 | links["post"].to_numpy()


def _needs_no_summing(links: pa.Table) -> bool:
    """Whether each pair comes once, in order, with a number for its weight, as a load leaves it."""
    if "weight" not in links.column_names or links["weight"].null_count:
        return False
    numeric = links["weight"].type in (pa.int64(), pa.float64())
    return numeric and bool((np.diff(_pairs(links)) > 0).all())


def _weights(part: Subgraph, link_type: ElementType, **numbers: np.ndarray) -> pa.Table:
    """A subgraph has each gap junction in both directions, and a table has it once."""
    columns = {"pre": part.pre, "post": part.post, "weight": part.weight}
    table = pa.table(columns | {k: pa.array(v, from_pandas=True) for k, v in numbers.items()})
    return table.filter(part.pre <= part.post) if link_type == GAP_JUNCTION else table


def _with_stored_columns(links: pa.Table, stored: pa.Table) -> pa.Table:
    """Add to `links` the other columns that `stored` has for their pairs."""
    pairs, wanted = _pairs(stored), _pairs(links)
    order = np.argsort(pairs, kind="stable")
    first, last = (np.searchsorted(pairs[order], wanted, side) for side in ("left", "right"))
    if (first == last).any():
        raise BusyError(scan.DELETED)
    for key in {*stored.column_names} - {*links.column_names}:
        links = links.append_column(key, stored[key].take(order[first]))
    return links


def _with_names(part: Subgraph, links: dict[ElementType, pa.Table]) -> pa.Table:
    """One table of all kinds, with names for its ends and without its empty columns."""
    table, names = stacked(list(links.values())), pa.array(part.names, pa.string())
    columns = {
        end: pa.DictionaryArray.from_arrays(table[end].to_numpy(), names) for end in ("pre", "post")
    }
    columns["weight"] = table["weight"]
    if len(links.get(GAP_JUNCTION, ())):
        gap = np.arange(len(table)) >= len(links.get(CONNECTS_TO, ()))
        columns[CONNECTION_TYPE] = pa.DictionaryArray.from_arrays(
            gap.view(np.int8), ["chemical", "electrical"]
        )
    keys = sorted({*table.column_names} - {*columns, CONNECTION_TYPE})
    return pa.table(columns | {k: table[k] for k in keys if table[k].null_count < len(table)})


def _with_sign(table: pa.Table, basis: str) -> pa.Table:
    """A measured or manual sign is the `sign`, even before `bouton polarity` has copied it."""
    if (given := f"{basis}Sign") not in table.column_names:
        return table
    bases = pc.if_else(table[given].is_valid(), pa.scalar(basis, pa.large_string()), None)
    for key, values in (("sign", table[given]), ("signBasis", bases)):
        if key in table.column_names:
            values, table = pc.coalesce(values, table[key]), table.drop_columns(key)
        table = table.append_column(key, values)
    return table.drop_columns(given)
