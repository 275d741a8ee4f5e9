"""Making the graph hold an analysis's elements, by writing only what differs."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bouton.cypher import quote
from bouton.errors import BusyError
from bouton.graph.client import Graph
from bouton.graph.element_types import CONNECTS_TO, SEGMENT, ElementType, Ownership, key_of
from bouton.graph.elements import Element, Links, Nodes, OnCells
from bouton.graph.read import scan
from bouton.graph.read.ends import Pairs, resolve
from bouton.graph.write import annotations, batches, schema
from bouton.graph.write.batches import Rows

Tables = dict[ElementType, pa.Table]


def tables(elements: Iterable[Element]) -> Tables:
    """Each shape's table, keys first, without the properties that no row has."""
    frames: dict[ElementType, list[pd.DataFrame]] = {}
    for element in elements:
        if isinstance(element, Nodes):
            shape = ElementType(element.label)
        elif isinstance(element, Links):
            shape = ElementType(element.type, element.start, element.end)
        else:
            shape = SEGMENT if isinstance(element, OnCells) else CONNECTS_TO
        frames.setdefault(shape, []).append(element.table)
    result = {}
    for shape, parts in frames.items():
        frame = parts[0] if len(parts) == 1 else pd.concat(parts)
        table = pa.Table.from_pandas(frame, preserve_index=False)
        keys = ["start", "end"] if shape.is_link else [key_of(shape.name)]
        used = [name for name in table.column_names if table[name].null_count < len(table)]
        result[shape] = table.select(list(dict.fromkeys(keys + used)))
    return result


def ownership(wanted: Tables) -> Ownership:
    return {str(shape): table.column_names[shape.key_columns :] for shape, table in wanted.items()}


def store(
    graph: Graph, wanted: Tables, owned: Ownership, known: Ownership, run: str, earlier: list[str]
) -> None:
    """Replace the results of the runs `earlier` with `wanted`, which is empty to erase them.

    `owned` is what this run and the earlier ones own, and `known` is all that bouton does.
    Doing it again after an interruption is safe.
    """
    shapes = {ElementType.parse(text): keys for text, keys in owned.items()}
    loaded = {SEGMENT, CONNECTS_TO}
    writes = [f"{shape.name}.{key}" for shape in loaded for key in shapes.get(shape, ())]
    with graph.kept.writing([*writes, *(shape.name for shape in shapes.keys() - loaded)]):
        _store(graph, wanted, shapes, known, run, earlier)


def _store(
    graph: Graph,
    wanted: Tables,
    shapes: dict[ElementType, list[str]],
    known: Ownership,
    run: str,
    earlier: list[str],
) -> None:
    scope: dict[str, np.ndarray] = {}
    outdated = []
    for shape, keys in shapes.items():
        if shape == SEGMENT:
            _store_on_cells(graph, _padded(wanted.get(shape), shape, keys))
        elif not shape.is_link:
            table = _padded(wanted.get(shape), shape, keys)
            scope[shape.name], surplus = _store_nodes(graph, shape, table, run, [run, *earlier])
            outdated.append(surplus)
    for shape, keys in shapes.items():
        if shape.is_link:
            incoming = shape.start not in scope and shape.end in scope
            anchors = scope.get(shape.end if incoming else shape.start)
            if anchors is None:
                anchors = scan.all_ids(graph, shape.start)
            table = _padded(wanted.get(shape), shape, keys)
            _store_links(graph, shape, table, anchors, incoming, known)
    for rows in outdated:
        annotations.retire(graph, rows, known)


def prepare(graph: Graph, wanted: Tables, indexes: Sequence[tuple[str, str]]) -> None:
    with graph.kept.writing():
        schema.ensure(graph, [shape.name for shape in wanted if not shape.is_link], indexes)


def _padded(table: pa.Table | None, shape: ElementType, keys: list[str]) -> pa.Table:
    """The table with a column of nulls for each owned property that it lacks."""
    if table is None:
        table = pa.table(dict.fromkeys(["start", "end"][: shape.key_columns], pa.array([], "str")))
    for key in keys:
        if key not in table.column_names[shape.key_columns :]:
            table = table.append_column(key, pa.nulls(len(table)))
    return table


def _values(table: pa.Table, shape: ElementType) -> pa.Table:
    return table.select(range(shape.key_columns, table.num_columns))


def _differing(stored: Sequence[list[Any]], values: pa.Table, count: int) -> np.ndarray:
    """For each column, whether each row's stored value is not the wanted one."""
    differs = np.zeros((values.num_columns, count), bool)
    for place, (before, column) in enumerate(zip(stored, values.columns, strict=True)):
        if before.count(scan.ABSENT) == count:
            differs[place] = column.is_valid()
        else:
            differs[place] = np.fromiter(before, object, count) != _as_stored(column)
    return differs


def _as_stored(column: pa.ChunkedArray) -> np.ndarray:
    """The values as `scan.value` reads them. Each distinct one is made only once."""
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        distinct, places = column.to_pylist(), np.arange(len(column))
    else:
        coded = column.dictionary_encode().combine_chunks()
        distinct = coded.dictionary.to_pylist()
        places = coded.indices.cast("int64").fill_null(len(distinct)).to_numpy()
    stored = (scan.ABSENT if each is None else each for each in [*distinct, None])
    return np.fromiter(stored, object)[places]


def _update(graph: Graph, rows: Rows, stored: Sequence[list[Any]], values: pa.Table) -> None:
    differs = _differing(stored, values, len(rows))
    if (changed := np.asarray(differs.any(axis=0))).any():
        columns = np.flatnonzero(differs.any(axis=1)).tolist()
        batches.update(graph, rows[changed], values.select(columns).filter(changed), threads=1)


def _store_on_cells(graph: Graph, table: pa.Table) -> None:
    values = _values(table, SEGMENT)
    expressions = ["x.name", *map(scan.value, values.column_names)]
    names, *stored = scan.nodes(graph, scan.all_ids(graph, "Segment"), expressions)
    place = pd.Index(batches.as_list(table[0])).get_indexer(names)
    _update(graph, Rows.nodes(SEGMENT, names), stored, values.take(pa.array(place, mask=place < 0)))


def _store_nodes(
    graph: Graph, shape: ElementType, table: pa.Table, run: str, runs: list[str]
) -> tuple[np.ndarray, Rows]:
    """Return the ids of all the nodes concerned, and those of them that are no longer wanted."""
    keys, values = batches.as_list(table[0]), _values(table, shape)
    rows = Rows.nodes(shape, table[0])
    ids = scan.node_ids(graph, shape.name, keys)
    present = ids >= 0
    if present.any():
        stored = scan.nodes(graph, ids[present], ["id", *map(scan.value, values.column_names)])
        if len(stored[0]) != present.sum():
            raise BusyError("Someone deleted part of the graph as bouton wrote to it. Try again.")
        _update(graph, rows[present], stored[1:], values.filter(present))
        batches.each(graph, rows[present], ADOPT, run=run)
    batches.create(graph, rows[~present], values.filter(~present), run)
    ids, linked = graph.rows(
        f"MATCH (run:Run)<-[:FromRun]-(x:{quote(shape.name)}) WHERE run.id IN $runs "
        "RETURN collect(id(x)), collect(x.key)",
        runs=runs,
    )[0]
    surplus = pa.array(list(set(linked) - set(keys)), "str")
    return np.unique(np.array(ids, np.int64)), Rows.nodes(shape, surplus)


ADOPT = """
MATCH (run:Run {id: $run})
OPTIONAL MATCH (x)-[link:FromRun]->(earlier:Run)
WITH x, run, link, earlier WHERE earlier IS NULL OR earlier <> run
DELETE link
CREATE (x)-[:FromRun]->(run)
"""


def _store_links(
    graph: Graph,
    shape: ElementType,
    table: pa.Table,
    anchors: np.ndarray,
    incoming: bool,
    known: Ownership,
) -> None:
    """Connections belong to their source, so an analysis neither creates nor deletes one."""
    start, end = resolve(graph, shape, table)
    if min(start.min(initial=0), end.min(initial=0)) < 0:
        raise BusyError("Someone deleted part of the graph as bouton analysed it. Try again.")
    pairs, values = Pairs(start, end), _values(table, shape).combine_chunks()
    present = np.zeros(len(table), bool)
    keys = scan.property_keys(graph)
    read = [key for key in values.column_names if key in keys]

    def compare(columns: list[list[Any]]) -> Rows:
        ids, (starts, ends) = scan.integers(columns[0]), scan.ends(columns[1])
        rows, place = Rows.links(shape, ids, starts, ends), pairs.find(starts, ends)
        found = place >= 0
        present[place[found]] = True
        given = dict(zip(read, columns[2:], strict=True))
        stored = [given.get(key) or [scan.ABSENT] * len(ids) for key in values.column_names]
        if shape == CONNECTS_TO or found.all():
            _update(graph, rows, stored, values.take(pa.array(place, mask=~found)))
            return rows[np.zeros(len(rows), bool)]
        stored = [[column[i] for i in np.flatnonzero(found)] for column in stored]
        _update(graph, rows[found], stored, values.take(place[found]))
        return rows[~found]

    expressions = ["id(x)", scan.ENDS, *map(scan.value, read)]
    ends = "" if shape == CONNECTS_TO else f"a:{quote(shape.start)} AND b:{quote(shape.end)}"
    surplus = list(
        scan.links(graph, shape, anchors, expressions, compare, incoming=incoming, condition=ends)
    )
    for rows in surplus:
        annotations.retire(graph, rows, known)
    if shape != CONNECTS_TO:
        batches.create(
            graph, Rows.links(shape, start, start, end)[~present], values.filter(~present)
        )
