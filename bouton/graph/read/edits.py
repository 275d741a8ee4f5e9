"""Where the graph differs from a table that bouton wrote to it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from bouton.cypher import quote, statement
from bouton.graph.client import Graph
from bouton.graph.corrections import Correction
from bouton.graph.element_types import ElementType, key_of
from bouton.graph.read import comparison, scan
from bouton.graph.read.ends import Pairs, resolve


def of_nodes(graph: Graph, element_type: ElementType, table: pa.Table) -> list[Correction]:
    """`table` has a node's key, and then its properties. A node that it lacks is not listed."""
    names, values = table[0].to_pylist(), table.remove_column(0)
    ids = scan.node_ids(graph, element_type.name, names)
    place = np.flatnonzero(ids >= 0)
    found, *columns = scan.nodes(graph, ids[place], ["id", *map(scan.value, values.column_names)])
    place = place[np.isin(ids[place], found)]
    edits = [
        Correction(element_type.name, (names[row],), "deleted") for row in np.flatnonzero(ids < 0)
    ]
    for key, row, stored, written in _differences(columns, values.take(place)):
        edits.append(_of_value(element_type, (names[place[row]],), key, stored, written))
    return edits


def of_cells(graph: Graph, keys: list[str]) -> list[Correction]:
    """Every value of these properties, which bouton has given no cell."""
    return [
        Correction("Segment", (name,), "set", key, value)
        for key in sorted(scan.property_keys(graph).intersection(keys))
        for name, value in graph.rows(statement("corrections/on-cells", key=quote(key)))
    ]


def neurons_that_are_no_cells(graph: Graph) -> int:
    return int(graph.rows("MATCH (n:Neuron) WHERE NOT n:Segment RETURN count(n)")[0][0])


def of_links(graph: Graph, element_type: ElementType, table: pa.Table) -> list[Correction]:
    """`table` has the keys of a relationship's ends, and then its properties.

    One that went with a deleted node is not listed, nor one that is parallel to the table's.
    """
    start, end = resolve(graph, element_type, table)
    pairs, values = Pairs(start, end), table.select(range(2, table.num_columns)).combine_chunks()
    seen = (start < 0) | (end < 0)

    def names(row: int | np.integer) -> tuple[str, str]:
        return table[0][row].as_py(), table[1][row].as_py()

    def compare(columns: list[list[Any]]) -> tuple[list[Correction], list[tuple[int, ...]]]:
        starts, ends = scan.ends(columns[0])
        place = pairs.find(starts, ends)
        seen[place[place >= 0]] = True
        written = values.take(pa.array(place, mask=place < 0))
        differences = list(_differences(columns[1:], written))
        count = np.bincount([row for _, row, _, _ in differences], minlength=len(place))
        own = comparison.closest(place, count) & (place >= 0) if differences else place >= 0
        edits = [
            _of_value(element_type, names(place[row]), key, stored, last)
            for key, row, stored, last in differences
            if own[row]
        ]
        return edits, list(zip(starts[place < 0].tolist(), ends[place < 0].tolist(), strict=True))

    expressions = [scan.ENDS, *map(scan.value, values.column_names)]
    parts = list(
        scan.links(
            graph, element_type, scan.all_ids(graph, element_type.start), expressions, compare
        )
    )
    return [
        *(edit for edits, _ in parts for edit in edits),
        *(Correction(element_type.name, names(row), "deleted") for row in np.flatnonzero(~seen)),
        *_added(
            graph, element_type, values.column_names, {pair for _, new in parts for pair in new}
        ),
    ]


def _added(
    graph: Graph, element_type: ElementType, keys: list[str], pairs: set[tuple[int, ...]]
) -> Iterator[Correction]:
    """Relationships between ends that the table does not join, each with its main property."""
    if not pairs:
        return
    main = next((key for key in ("weight", "sign", "level") if key in keys), None)
    for first, second, value in graph.rows(
        statement(
            "corrections/added",
            type=element_type.name,
            start=key_of(element_type.start),
            end=key_of(element_type.end),
            value=f"x.{main}" if main else "null",
        ),
        pairs=list(map(list, pairs)),
    ):
        yield Correction(element_type.name, (first, second), "added", main, value)


def _differences(columns: list[list[Any]], table: pa.Table) -> Iterator[tuple[str, int, Any, Any]]:
    """The property, the row, and the value in the graph and in the table."""
    for key, column in zip(table.column_names, columns, strict=True):
        stored, written = comparison.from_graph(column), comparison.from_table(table[key])
        for row in np.flatnonzero(comparison.set_by_person(stored, written)):
            now, last = scan.restored([stored[row], written[row]])
            yield key, int(row), now, last


def _of_value(
    element_type: ElementType, names: tuple[str, ...], key: str, stored: Any, written: Any
) -> Correction:
    change = "removed" if stored is None else "set"
    return Correction(element_type.name, names, change, key, stored, written)
