"""Making the graph hold an analysis's elements, by writing only what differs.

Values that people set, and relationships that they made, are left as they are.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bouton.cypher import quote, statement
from bouton.errors import BusyError
from bouton.graph.client import Graph
from bouton.graph.element_types import (
    CONNECTS_TO,
    SEGMENT,
    ElementType,
    Ownership,
    key_of,
    names_of,
)
from bouton.graph.elements import Element, Links, Nodes, OnCells
from bouton.graph.read import comparison, scan
from bouton.graph.read.ends import Pairs, resolve
from bouton.graph.write import annotations, batches, schema
from bouton.graph.write.batches import Rows
from bouton.graph.write.written import Written

Tables = dict[ElementType, pa.Table]


def tables(elements: Iterable[Element]) -> Tables:
    """Each element type's table, keys first, without the properties that no row has."""
    frames: dict[ElementType, list[pd.DataFrame]] = {}
    for element in elements:
        if isinstance(element, Nodes):
            element_type = ElementType(element.label)
        elif isinstance(element, Links):
            element_type = ElementType(element.type, element.start, element.end)
        else:
            element_type = SEGMENT if isinstance(element, OnCells) else CONNECTS_TO
        frames.setdefault(element_type, []).append(element.table)
    result = {}
    for element_type, parts in frames.items():
        frame = parts[0] if len(parts) == 1 else pd.concat(parts)
        table = pa.Table.from_pandas(frame, preserve_index=False)
        keys = ["start", "end"] if element_type.is_link else [key_of(element_type.name)]
        used = [name for name in table.column_names if table[name].null_count < len(table)]
        result[element_type] = table.select(list(dict.fromkeys(keys + used)))
    return result


def ownership(wanted: Tables) -> Ownership:
    return {
        str(element_type): table.column_names[element_type.key_columns :]
        for element_type, table in wanted.items()
    }


def prepare(graph: Graph, wanted: Tables, indexes: Sequence[tuple[str, str]]) -> None:
    with graph.kept.writing():
        schema.ensure(
            graph,
            [element_type.name for element_type in wanted if not element_type.is_link],
            indexes,
        )


@dataclass
class Replacement:
    """Replaces the results of earlier runs with those of a run. Doing it twice is safe."""

    graph: Graph
    run: str
    earlier: list[str]
    owned: Ownership
    """The properties that this run and the earlier ones own."""
    known: Ownership
    """All the properties that any source or analysis owns."""
    written: Written
    kept: int = 0
    """How many values were left as a person set them, though the run gives others."""

    def write(self, wanted: Tables) -> None:
        """With no tables, this erases the earlier results."""
        with self.graph.kept.writing(names_of(self.owned)):
            self._write(wanted)

    def _write(self, wanted: Tables) -> None:
        tables = {
            element_type: _padded(
                wanted.get(element_type), element_type, self.owned[str(element_type)]
            )
            for element_type in map(ElementType.parse, self.owned)
        }
        scope: dict[str, np.ndarray] = {}
        outdated = []
        for element_type, table in tables.items():
            if element_type == SEGMENT:
                self._on_cells(table)
            elif not element_type.is_link:
                scope[element_type.name], surplus = self._nodes(element_type, table)
                outdated.append(surplus)
        for element_type, table in tables.items():
            if element_type.is_link:
                incoming = element_type.start not in scope and element_type.end in scope
                anchors = scope.get(element_type.end if incoming else element_type.start)
                if anchors is None:
                    anchors = scan.all_ids(self.graph, element_type.start)
                self._links(element_type, table, anchors, incoming)
        for rows in outdated:
            self._retire(rows)

    def _on_cells(self, table: pa.Table) -> None:
        rows, values = batches.all_cells(self.graph), _values(table, SEGMENT)
        place = pc.index_in(rows.address["key"], table[0].cast("str").combine_chunks())
        stored = batches.read(self.graph, rows, list(map(scan.value, values.column_names)))
        self._update(rows, stored, values.take(place))

    def _nodes(self, element_type: ElementType, table: pa.Table) -> tuple[np.ndarray, Rows]:
        """Return the ids of all the nodes concerned, and those that are no longer wanted."""
        graph, keys, values = self.graph, batches.as_list(table[0]), _values(table, element_type)
        rows = Rows.nodes(element_type, table[0])
        ids = scan.node_ids(graph, element_type.name, keys)
        present = ids >= 0
        if present.any():
            stored = scan.nodes(graph, ids[present], ["id", *map(scan.value, values.column_names)])
            if len(stored[0]) != present.sum():
                raise BusyError(scan.DELETED)
            self._update(rows[present], stored[1:], values.filter(present))
            batches.each(graph, rows[present], statement("write/adopt"), run=self.run)
        batches.create(graph, rows[~present], values.filter(~present), self.run)
        ids, linked = graph.rows(
            f"MATCH (run:Run)<-[:FromRun]-(x:{quote(element_type.name)}) "
            "WHERE run.id IN $runs AND x.key IS :: STRING NOT NULL "
            f"RETURN collect({scan.ID}), collect(x.key)",
            runs=[self.run, *self.earlier],
        )[0]
        surplus = pa.array(list(set(linked) - set(keys)), "str")
        return np.unique(np.array(ids, np.int64)), Rows.nodes(element_type, surplus)

    def _links(
        self, element_type: ElementType, table: pa.Table, anchors: np.ndarray, incoming: bool
    ) -> None:
        """Connections belong to their source, so an analysis neither creates nor deletes one."""
        start, end = resolve(self.graph, element_type, table)
        if min(start.min(initial=0), end.min(initial=0)) < 0:
            raise BusyError(scan.DELETED)
        pairs, values = Pairs(start, end), _values(table, element_type).combine_chunks()
        present = np.zeros(len(table), bool)
        keys = scan.property_keys(self.graph)
        read = [key for key in values.column_names if key in keys]

        def compare(columns: list[list[Any]]) -> Rows:
            ids, (starts, ends) = scan.integers(columns[0]), scan.ends(columns[1])
            rows, place = Rows.links(element_type, ids, starts, ends), pairs.find(starts, ends)
            given = dict(zip(read, columns[2:], strict=True))
            stored = [given.get(key) or [scan.ABSENT] * len(ids) for key in values.column_names]
            wanted = values.take(pa.array(place, mask=place < 0))
            if element_type == CONNECTS_TO or not len(rows):
                self._update(rows, stored, wanted)
                return rows[place[:0]]
            made = self._made_by_a_run(rows, stored)
            kept = np.flatnonzero(made & (place >= 0))
            present[place[kept]] = True
            self._update(rows[kept], [[c[i] for i in kept] for c in stored], wanted.take(kept))
            return rows[made & (place < 0)]

        expressions = [scan.ID, scan.ENDS, *map(scan.value, read)]
        ends = (
            ""
            if element_type == CONNECTS_TO
            else f"a:{quote(element_type.start)} AND b:{quote(element_type.end)}"
        )
        pieces = scan.links(
            self.graph,
            element_type,
            anchors,
            expressions,
            compare,
            incoming=incoming,
            condition=ends,
        )
        for surplus in list(pieces):
            self._retire(surplus)
        if element_type != CONNECTS_TO:
            rows = Rows.links(element_type, start, start, end)
            batches.create(self.graph, rows[~present], values.filter(~present))

    def _made_by_a_run(self, rows: Rows, stored: list[list[Any]]) -> np.ndarray:
        """Of several relationships between the same ends, the run's has most of its properties."""
        filled = np.zeros(len(rows), int)
        for column in stored:
            filled += comparison.is_present(comparison.from_graph(column))
        ends = rows.address["start"].to_numpy() << 32 | rows.address["end"].to_numpy()
        return self.written.has(rows, bare=filled == 0) & comparison.closest(ends, -filled)

    def _update(self, rows: Rows, stored: Sequence[list[Any]], values: pa.Table) -> None:
        differs = np.zeros((values.num_columns, len(rows)), bool)
        theirs = np.zeros_like(differs)
        for place, (key, column) in enumerate(zip(values.column_names, stored, strict=True)):
            if column.count(scan.ABSENT) == len(rows):
                differs[place] = values[place].is_valid()
                continue
            before, wanted = comparison.from_graph(column), comparison.from_table(values[place])
            differs[place] = ~comparison.equal(before, wanted)
            if (doubtful := differs[place] & comparison.is_present(before)).any():
                theirs[place, doubtful] = self.written.set_by_person(
                    rows[doubtful], key, before[doubtful], wanted[doubtful]
                )
        self.kept += int(theirs.sum())
        for spared, chosen in _groups(theirs):
            writing = differs & chosen & ~spared[:, None]
            if (changed := np.asarray(writing.any(axis=0))).any():
                new = values.select(np.flatnonzero(writing.any(axis=1)).tolist()).filter(changed)
                batches.update(self.graph, rows[changed], new, threads=1)

    def _retire(self, rows: Rows) -> None:
        """A value that a person set stays on the retired result, as their own properties do."""
        if not len(rows):
            return
        keys = self.owned[str(rows.element_type)]
        columns = batches.read(self.graph, rows, list(map(scan.value, keys)))
        nothing = comparison.from_graph([scan.ABSENT] * len(rows))
        theirs = np.zeros((len(keys), len(rows)), bool)
        for place, (key, column) in enumerate(zip(keys, columns, strict=True)):
            stored = comparison.from_graph(column)
            theirs[place] = self.written.set_by_person(rows, key, stored, nothing)
        for spared, chosen in _groups(theirs):
            personal = {key for key, is_spared in zip(keys, spared, strict=True) if is_spared}
            known = [key for key in self.known[str(rows.element_type)] if key not in personal]
            annotations.retire(self.graph, rows[chosen], {str(rows.element_type): known})


def _groups(theirs: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each set of properties that people have set, with a mask of the rows that have just those.

    `theirs` has a row for each property and a column for each element.
    """
    untouched = np.asarray(~theirs.any(axis=0))
    yield np.zeros(len(theirs), bool), untouched
    if not untouched.all():
        for spared in np.unique(theirs[:, ~untouched], axis=1).T:
            yield spared, (spared == theirs.T).all(axis=1)


def _padded(table: pa.Table | None, element_type: ElementType, keys: list[str]) -> pa.Table:
    """The table with a column of nulls for each owned property that it lacks."""
    if table is None:
        table = pa.table(
            dict.fromkeys(["start", "end"][: element_type.key_columns], pa.array([], "str"))
        )
    for key in keys:
        if key not in table.column_names[element_type.key_columns :]:
            table = table.append_column(key, pa.nulls(len(table)))
    return table


def _values(table: pa.Table, element_type: ElementType) -> pa.Table:
    return table.select(range(element_type.key_columns, table.num_columns))
