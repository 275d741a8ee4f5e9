"""Creating, changing and deleting many nodes or relationships, in small transactions.

Rows go as parallel lists. Nodes are found by their key, and relationships by their internal id.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from bouton.cypher import quote, statement
from bouton.errors import BusyError
from bouton.graph.client import Graph
from bouton.graph.element_types import NEURON, SEGMENT, ElementType, key_of
from bouton.graph.read.scan import ABSENT, DELETED, THREADS, collected, side_by_side
from bouton.progress import track

ROWS_A_TRANSACTION = 5_000


@dataclass(frozen=True)
class Rows:
    """Some nodes or relationships of one element type, and how a statement finds them."""

    element_type: ElementType
    address: pa.Table
    """For nodes, `key`. For relationships the internal `id`, and those of `start` and `end`."""

    @classmethod
    def nodes(cls, element_type: ElementType, keys: Any) -> "Rows":
        return cls(element_type, pa.table({"key": keys}))

    @classmethod
    def links(cls, element_type: ElementType, ids: Any, start: Any, end: Any) -> "Rows":
        return cls(element_type, pa.table({"id": ids, "start": start, "end": end}))

    def __len__(self) -> int:
        return self.address.num_rows

    def __getitem__(self, chosen: np.ndarray) -> "Rows":
        """The rows that a mask chooses, or those at some places."""
        take = self.address.filter if chosen.dtype == bool else self.address.take
        return Rows(self.element_type, take(chosen))

    @property
    def match(self) -> str:
        """Cypher that binds `x` to the element in place `i` of the lists."""
        name = quote(self.element_type.name)
        if self.element_type.is_link:
            return statement("write/match_links", type=name)
        return statement("write/match_nodes", label=name, key=key_of(self.element_type.name))


def all_cells(graph: Graph) -> Rows:
    [[names]] = graph.rows(
        "MATCH (x:Segment) WHERE x.name IS :: STRING NOT NULL RETURN collect(x.name)"
    )
    return Rows.nodes(SEGMENT, pa.array(names, "str"))


def create(graph: Graph, rows: Rows, values: pa.Table, run: str | None = None) -> None:
    """Create the rows. Nodes are linked to `run` as they are made, so that none is an orphan."""
    element_type, (properties, labels) = rows.element_type, _assignments(values)
    entries = [f"{key}: {value}" for key, value in properties]
    description = f"Creating {element_type.name}"
    if element_type.is_link:
        cypher = statement(
            "write/create_links",
            type=quote(element_type.name),
            start=quote(element_type.start),
            end=quote(element_type.end),
            properties=", ".join(entries),
        )
        table = _with_values(rows.address.drop_columns("id"), values).combine_chunks()
        for together in track(_rounds(rows), description):
            parts = [table.take(places) for places in together]
            list(side_by_side(lambda part: _write(graph, cypher, _lists(part)), parts, 2))
    else:
        cypher = statement(
            "write/create_nodes",
            label=quote(element_type.name),
            properties=", ".join([f"{key_of(element_type.name)}: $key[i]", *entries]),
            labels=labels,
            link=statement("write/link_to_run") if run else "",
        )
        _send(graph, cypher, _with_values(rows.address, values), description, 2, run=run)


def _rounds(rows: Rows) -> list[list[np.ndarray]]:
    """The places of new relationships, for each round and each of its one or two transactions.

    A transaction locks the nodes that it joins, so two run side by side only if they share none.
    """
    start, end = (rows.address[each].to_numpy() for each in ("start", "end"))

    def transactions(chosen: np.ndarray) -> list[np.ndarray]:
        places = np.flatnonzero(chosen)
        places = places[_tiled(end[places])]
        return [
            places[i : i + ROWS_A_TRANSACTION] for i in range(0, len(places), ROWS_A_TRANSACTION)
        ]

    if rows.element_type.start == rows.element_type.end or len(rows) < 8 * ROWS_A_TRANSACTION:
        return [[each] for each in transactions(np.ones(len(rows), bool))]
    low_start, low_end = start < np.median(start), end < np.median(end)
    return [
        [each for each in pair if each is not None]
        for half in (low_end, ~low_end)
        for pair in zip_longest(transactions(low_start & half), transactions(~low_start & ~half))
    ]


def _tiled(ends: np.ndarray, window: int = 250_000) -> np.ndarray:
    """An order for rows that come by start, in which a transaction touches few pages of nodes."""
    firsts = range(0, len(ends) or 1, window)
    return np.concatenate([i + np.argsort(ends[i : i + window], kind="stable") for i in firsts])


def update(graph: Graph, rows: Rows, values: pa.Table, threads: int = 2) -> None:
    """Set properties and labels. A null removes one."""
    properties, labels = _assignments(values)
    sets = "".join(f"SET x.{key} = {value}\n" for key, value in properties)
    cypher = f"{rows.match}{sets}{labels}\nRETURN count(*)"
    table = _with_values(rows.address, values)
    _send(graph, cypher, table, f"Updating {rows.element_type.name}", threads)


def delete(graph: Graph, rows: Rows) -> None:
    each(graph, rows, "DELETE x" if rows.element_type.is_link else "DETACH DELETE x")


def each(graph: Graph, rows: Rows, action: str, **parameters: Any) -> None:
    """Do `action` to each row's `x`."""
    for batch in track(_batches(rows.address), f"Changing {rows.element_type.name}"):
        graph.write(rows.match + action, **batch, **parameters)


def satisfying(graph: Graph, rows: Rows, condition: str, **parameters: Any) -> np.ndarray:
    """Whether `condition` holds for each row's `x`."""
    cypher = f"{rows.match}WITH i, x WHERE {condition} RETURN collect(i)"
    holds = np.zeros(len(rows), bool)
    for number, batch in enumerate(_batches(rows.address)):
        places = graph.rows(cypher, **batch, **parameters)[0][0]
        holds[np.array(places, np.int64) + number * ROWS_A_TRANSACTION] = True
    return holds


def read(graph: Graph, rows: Rows, expressions: Sequence[str]) -> list[list[Any]]:
    """A column for each expression on `x`, in the order of the rows."""
    if not expressions:
        return []
    cypher = f"{rows.match}RETURN {collected(expressions)}"
    columns: list[list[Any]] = [[] for _ in expressions]
    for part in side_by_side(
        lambda batch: graph.rows(cypher, **batch, absent=ABSENT)[0], _batches(rows.address), THREADS
    ):
        for column, values in zip(columns, part, strict=True):
            column.extend(values)
    if len(columns[0]) != len(rows):
        raise BusyError(DELETED)
    return columns


def _assignments(values: pa.Table) -> tuple[list[tuple[str, str]], str]:
    """Each property's key and value in Cypher, and the clauses that set or remove labels."""
    properties, labels = [], []
    for place, column in enumerate(values.schema):
        value = f"$v{place}[i]"
        if column.name == NEURON:
            labels += [
                f"FOREACH (_ IN CASE WHEN {test} THEN [1] ELSE [] END | {verb} x:Neuron)"
                for verb, test in (("SET", value), ("REMOVE", f"NOT {value}"))
            ]
        else:
            is_point = pa.types.is_struct(column.type)
            properties.append((quote(column.name), f"point({value})" if is_point else value))
    return properties, "\n".join(labels)


def _with_values(address: pa.Table, values: pa.Table) -> pa.Table:
    for place, column in enumerate(values.columns):
        address = address.append_column(f"v{place}", column)
    return address


def _send(
    graph: Graph, cypher: str, table: pa.Table, description: str, threads: int, **parameters: Any
) -> None:
    sent = side_by_side(partial(_write, graph, cypher, **parameters), _batches(table), threads)
    for _ in track(sent, description, -(-len(table) // ROWS_A_TRANSACTION)):
        pass


def _write(graph: Graph, cypher: str, batch: dict[str, list[Any]], **parameters: Any) -> None:
    if graph.write(cypher, **batch, **parameters)[0][0] != len(next(iter(batch.values()))):
        raise BusyError(DELETED)


def _batches(table: pa.Table) -> Iterable[dict[str, list[Any]]]:
    for first in range(0, len(table), ROWS_A_TRANSACTION):
        yield _lists(table.slice(first, ROWS_A_TRANSACTION))


def _lists(table: pa.Table) -> dict[str, list[Any]]:
    return {name: as_list(table[name]) for name in table.column_names}


def as_list(column: pa.ChunkedArray) -> list[Any]:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.null_count or not pa.types.is_primitive(column.type):
        return column.to_pylist()
    return column.to_numpy().tolist()
