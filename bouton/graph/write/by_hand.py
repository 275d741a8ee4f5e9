"""Values that people set in the place of an analysis's: finding them, and writing single values."""

from typing import Any

import numpy as np
import pyarrow as pa

from bouton.graph.client import Graph
from bouton.graph.corrections import Correction
from bouton.graph.element_types import ElementType
from bouton.graph.read import comparison, scan
from bouton.graph.read.ends import locate, resolve
from bouton.graph.write import batches
from bouton.graph.write.batches import Rows
from bouton.graph.write.written import Written

Values = dict[tuple[str, ...], Any]
"""A value for each cell's name, or for each pair of names."""

BASIS = "CASE WHEN x.signBasis IS NULL THEN 0 WHEN x.signBasis = 'manual' THEN 1 ELSE 2 END"
NO_BASIS, MANUAL = 0, 1


def find(
    graph: Graph, element_type: ElementType, key: str, written: Written
) -> tuple[list[Correction], bool]:
    """The values of a property that people set, and whether they removed any that a run wrote."""
    if key not in scan.property_keys(graph):
        return [], False

    def compare(rows: Rows, column: list[Any], *bases: list[int]) -> tuple[list[Correction], bool]:
        stored, last = comparison.from_graph(column), written.values(rows, key)
        is_set = comparison.is_present(stored)
        theirs = written.set_by_person(rows, key, stored, last)
        for basis in bases:
            theirs = is_set & _manual_signs(rows, theirs, np.array(basis), written)
        ends = ["a.name", "b.name"] if element_type.is_link else ["x.name"]
        names = batches.read(
            graph, rows[theirs], [f"coalesce(toStringOrNull({e}), '')" for e in ends]
        )
        found = [
            Correction(element_type.name, tuple(name), "set", key, value, *scan.restored([was]))
            for *name, value, was in zip(*names, stored[theirs], last[theirs], strict=True)
        ]
        return found, bool((~is_set & comparison.is_present(last)).any())

    def compare_links(columns: list[list[Any]]) -> tuple[list[Correction], bool]:
        return compare(
            Rows.links(element_type, scan.integers(columns[0]), *scan.ends(columns[1])),
            *columns[2:],
        )

    if not element_type.is_link:
        cells = batches.all_cells(graph)
        return compare(cells, batches.read(graph, cells, [scan.value(key)])[0])
    expressions = [scan.ID, scan.ENDS, scan.value(key), BASIS]
    anchors = scan.all_ids(graph, element_type.start)
    parts = list(scan.links(graph, element_type, anchors, expressions, compare_links))
    return [each for found, _ in parts for each in found], any(removed for _, removed in parts)


def _manual_signs(
    rows: Rows, differs: np.ndarray, basis: np.ndarray, written: Written
) -> np.ndarray:
    """A person can claim a sign that inference also gives, by setting its basis to `manual`.

    A sign with a basis, of which no run has a record, was left by a run whose node was deleted.
    """
    claimed = (basis == NO_BASIS) & ~comparison.is_present(written.values(rows, "sign"))
    if written.files is not None and (marked := basis == MANUAL).any():
        claimed[marked] = written.values(rows[marked], "signBasis") != "manual"
    return claimed | (differs & (written.files != {} or basis <= MANUAL))


def write(graph: Graph, element_type: ElementType, key: str, values: Values) -> None:
    """None removes a value."""
    if values:
        rows, place = _locate(graph, element_type, values)
        batches.update(graph, rows, pa.table({key: pa.array(list(values.values())).take(place)}))


def create(graph: Graph, element_type: ElementType, table: pa.Table) -> None:
    """Make the relationships of a table that has the keys of their ends, and their properties."""
    start, end = resolve(graph, element_type, table)
    rows = Rows.links(element_type, np.full(len(table), -1), start, end)
    batches.create(graph, rows, table.select(range(2, table.num_columns)))


def differing(graph: Graph, element_type: ElementType, key: str, values: Values) -> Values:
    """Those of `values` that the graph does not hold, though it has their cell or connection."""
    if not values:
        return {}
    (rows, place), items = _locate(graph, element_type, values), list(values.items())
    stored = scan.restored(batches.read(graph, rows, [scan.value(key)])[0])
    return dict(items[row] for row, was in zip(place, stored, strict=True) if items[row][1] != was)


def _locate(graph: Graph, element_type: ElementType, values: Values) -> tuple[Rows, np.ndarray]:
    columns = list(zip(*values, strict=True))
    return locate(graph, element_type, pa.table(columns, ["first", "second"][: len(columns)]))
