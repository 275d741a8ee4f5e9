"""Writing the difference between two versions of the sources, around what people corrected.

Writing it twice is safe, so a load that was cut short is completed by repeating it.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bouton.cypher import quote
from bouton.graph import corrections
from bouton.graph.client import Graph
from bouton.graph.element_types import ElementType, Ownership, key_of
from bouton.graph.read import comparison, scan
from bouton.graph.read.ends import ids_of, locate
from bouton.graph.write import annotations, batches
from bouton.graph.write.batches import Rows


@dataclass(frozen=True)
class Change:
    """The rows of one label or relationship type that the sources add, alter or remove."""

    element_type: ElementType
    keys: pa.Table
    """Each row's keys: a node's, or those of a relationship's two ends."""
    wanted: pa.Table
    last: pa.Table | None
    """The values that were last written, or None if that table is lost."""
    added: np.ndarray
    removed: np.ndarray
    altered: dict[str, np.ndarray]
    """For each property, the rows in which the sources changed it."""

    def key_at(self, row: int | np.integer) -> tuple[str, ...]:
        return tuple(column[row].as_py() for column in self.keys.columns)

    def has_new_value(self, key: str, row: int | np.integer) -> bool:
        """A value that changed only with its column's type, as 3 does to 3.0 or "3", is not new."""
        if self.last is None or not self.altered[key][row]:
            return False
        was, now = (str(table[key][row].as_py()) for table in (self.last, self.wanted))
        return was.removesuffix(".0") != now.removesuffix(".0")


@dataclass(frozen=True)
class Compared:
    """A change beside what the graph holds."""

    change: Change
    rows: Rows
    """The elements that the change is about, of those that are in the graph."""
    place: np.ndarray
    """The row of the change that each of `rows` has."""
    stored: dict[str, np.ndarray]
    corrected: dict[str, np.ndarray]
    """For each property, whether a person set its value in each of `rows`."""
    to_create: np.ndarray
    """For each row of the change. One that is absent and not new was deleted by a person."""

    @property
    def is_removed(self) -> np.ndarray:
        return self.change.removed[self.place]

    @property
    def to_delete(self) -> Rows:
        return self.rows[self.is_removed]

    def to_update(self, key: str) -> np.ndarray:
        return self.change.altered[key][self.place] & ~self.is_removed & ~self.corrected[key]

    def differs(self) -> bool:
        """Whether writing this would alter the graph."""
        return bool(self.to_create.any() or self.is_removed.any()) or any(
            (self.to_update(key) & ~comparison.equal(stored, self._wanted(key))).any()
            for key, stored in self.stored.items()
        )

    def disputed(self) -> list[tuple[tuple[str, ...], str | None, Any, Any]]:
        """Where the sources changed what a person corrected: the key, property and both values.

        The property is None for an element that the person deleted.
        """
        change, found = self.change, []
        for key, corrected in self.corrected.items():
            for row in np.flatnonzero(corrected & ~self.is_removed):
                if change.has_new_value(key, place := self.place[row]):
                    [theirs] = scan.restored([self.stored[key][row]])
                    found.append(
                        (change.key_at(place), key, theirs, change.wanted[key][place].as_py())
                    )
        deleted = ~change.removed & ~self.to_create
        deleted[self.place] = False
        return [
            *found,
            *(
                (change.key_at(row), None, None, None)
                for row in np.flatnonzero(deleted)
                if any(change.has_new_value(key, row) for key in change.altered)
            ),
        ]

    def _wanted(self, key: str) -> np.ndarray:
        return comparison.from_table(self.change.wanted[key].take(self.place))


def compare(graph: Graph, change: Change) -> Compared:
    rows, place = locate(graph, change.element_type, change.keys)
    keys = [key for key, altered in change.altered.items() if altered[place].any()]
    if has_parallel := np.bincount(place).max(initial=0) > 1:
        keys = list(change.altered)
    columns = batches.read(graph, rows, list(map(scan.value, keys)))
    stored = dict(zip(keys, map(comparison.from_graph, columns), strict=True))
    to_create = change.added.copy()
    if change.last is None:
        corrected = _as_recorded(graph, change, place, keys, to_create)
    else:
        corrected = {
            key: comparison.set_by_person(
                stored[key],
                *(comparison.from_table(t[key].take(place)) for t in (change.wanted, change.last)),
            )
            for key in keys
        }
    to_create[place] = False
    if has_parallel:
        sizes, ids = map(np.array, batches.read(graph, rows, ["size(keys(x))", scan.ID]))
        own = comparison.closest(place, sum(corrected.values(), np.zeros(len(ids))), sizes, ids)
        rows, place = rows[own], place[own]
        stored, corrected = ({k: v[own] for k, v in each.items()} for each in (stored, corrected))
    return Compared(change, rows, place, stored, corrected, to_create)


def _as_recorded(
    graph: Graph, change: Change, place: np.ndarray, keys: list[str], to_create: np.ndarray
) -> dict[str, np.ndarray]:
    """With no table to compare with, only the corrections that are on record are known."""
    columns = [column.to_pylist() for column in change.keys.columns]
    rows = {key: row for row, key in enumerate(zip(*columns, strict=True))}
    corrected = {key: np.zeros(len(rows), bool) for key in keys}
    for each in corrections.recorded(graph):
        if each.is_by_hand() and each.element == change.element_type.name and each.names in rows:
            to_create[rows[each.names]] &= each.change != "deleted"
            if each.property in corrected:
                corrected[each.property][rows[each.names]] = True
    return {key: mask[place] for key, mask in corrected.items()}


def personal_losses(
    graph: Graph, compared: list[Compared], owned: Ownership, sources: list[ElementType]
) -> dict[ElementType, list[tuple[str, ...]]]:
    """The keys of the elements to be deleted that a person corrected or added to."""
    losses = {}
    for each in compared:
        going, element_type = each.to_delete, each.change.element_type
        lost = annotations.carried_by(graph, going, owned)
        for corrected in each.corrected.values():
            lost |= corrected[each.is_removed]
        if len(going) and not element_type.is_link:
            lost |= _linked_by_person(graph, going, compared, sources)
        if lost.any():
            losses[element_type] = list(map(each.change.key_at, each.place[each.is_removed][lost]))
    return losses


def _linked_by_person(
    graph: Graph, nodes: Rows, compared: list[Compared], sources: list[ElementType]
) -> np.ndarray:
    """A source's relationships go with its node, so one of their types that stays is a person's."""
    ids = scan.node_ids(graph, nodes.element_type.name, nodes.address["key"].to_pylist())
    ends = [
        each.to_delete.address[end].to_numpy()
        for each in compared
        if each.change.element_type.is_link
        for end in ("start", "end")
    ]
    going = np.bincount(np.concatenate([ids, *ends]))[ids] - 1
    kinds = {
        "ConnectsTo",
        "GapJunction",
        *(element_type.name for element_type in sources if element_type.is_link),
    }
    types = "|".join(map(quote, sorted(kinds)))
    degree = f"COUNT {{ (x)-[:{types}]->() }} + COUNT {{ (x)<-[:{types}]-() }}"
    return np.array(scan.nodes(graph, ids, [degree])[0]) > going


def write(graph: Graph, compared: list[Compared], tables: dict[ElementType, Path]) -> None:
    """`tables` are the sources' whole tables as they are now."""
    nodes = [each for each in compared if not each.change.element_type.is_link]
    links = [each for each in compared if each.change.element_type.is_link]
    for each in links + nodes:
        batches.delete(graph, each.to_delete)
    for each in nodes + links:
        _update(graph, each)
        if each.to_create.any():
            element_type, table = each.change.element_type, each.change.keys.filter(each.to_create)
            rows = Rows.nodes(element_type, table[0])
            if element_type.is_link:
                start = _ends(graph, ElementType(element_type.start), table[0], tables)
                end = _ends(graph, ElementType(element_type.end), table[1], tables)
                rows = Rows.links(element_type, start, start, end)
            batches.create(graph, rows, each.change.wanted.filter(each.to_create))


def _ends(
    graph: Graph, element_type: ElementType, keys: pa.ChunkedArray, tables: dict[ElementType, Path]
) -> np.ndarray:
    """The internal ids of nodes that gain relationships. One that was deleted is made again."""
    if (lost := (ids := ids_of(graph, element_type.name, keys)) < 0).any():
        table = pq.read_table(tables[element_type])
        table = table.filter(pc.is_in(table[0], keys.filter(lost)))
        batches.create(graph, Rows.nodes(element_type, table[0]), table.remove_column(0))
        return ids_of(graph, element_type.name, keys)
    return ids


def _update(graph: Graph, compared: Compared) -> None:
    """Write in one pass the properties that changed in the same rows."""
    values = compared.change.wanted
    passes: dict[bytes, tuple[np.ndarray, list[str]]] = {}
    for key in compared.stored:
        if (chosen := compared.to_update(key)).any():
            passes.setdefault(np.packbits(chosen).tobytes(), (chosen, []))[1].append(key)
    for chosen, keys in passes.values():
        batches.update(
            graph, compared.rows[chosen], values.select(keys).take(compared.place[chosen])
        )


def keys_in_graph(graph: Graph, element_type: ElementType) -> pa.Table:
    """The keys of every element of a type, for when the table that made them is lost."""

    def table(columns: list[list[str]]) -> pa.Table:
        return pa.table({f"key{i}": pa.array(each, "str") for i, each in enumerate(columns)})

    def key(variable: str, label: str) -> str:
        return f"coalesce(toStringOrNull({variable}.{key_of(label)}), '')"

    if not element_type.is_link:
        return table(
            scan.nodes(graph, scan.all_ids(graph, element_type.name), [key("x", element_type.name)])
        )
    ends = [key("a", element_type.start), key("b", element_type.end)]
    anchors, condition = scan.all_ids(graph, element_type.start), f"b:{quote(element_type.end)}"
    return pa.concat_tables(
        scan.links(graph, element_type, anchors, ends, table, condition=condition)
    )
