"""Applying the difference between two versions of the sources. Doing it twice is safe."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bouton.cypher import quote
from bouton.errors import RefusedError
from bouton.graph.client import Graph
from bouton.graph.element_types import ElementType, Ownership, key_of
from bouton.graph.read import scan
from bouton.graph.read.ends import ids_of, locate
from bouton.graph.write import annotations, batches
from bouton.graph.write.batches import Rows


@dataclass(frozen=True)
class Change:
    """The rows of one shape that are added, altered or removed."""

    shape: ElementType
    table: pa.Table
    """Each row's keys and new values."""
    removed: np.ndarray
    altered: dict[str, np.ndarray]
    """For each property, the rows in which it changed. Others keep whatever a user set."""


@dataclass(frozen=True)
class Located:
    change: Change
    rows: Rows
    present: np.ndarray

    @property
    def doomed(self) -> Rows:
        return self.rows[self.present & self.change.removed]


def find(graph: Graph, changes: list[Change]) -> list[Located]:
    return [Located(each, *locate(graph, each.shape, each.table)) for each in changes]


def refuse_losses(
    graph: Graph, found: list[Located], owned: Ownership, sources: list[ElementType]
) -> None:
    """Stop if a removal would take along anything that a user added."""
    for each in found:
        doomed, shape = each.doomed, each.change.shape
        lost = annotations.carried_by(graph, doomed, owned)
        if len(doomed) and not shape.is_link:
            lost |= _linked_by_user(graph, doomed, found, sources)
        if lost.any():
            keys = each.change.table.filter(each.present & each.change.removed).filter(lost)
            columns = keys.slice(0, 3).columns[: shape.key_columns]
            first = zip(*(column.to_pylist() for column in columns), strict=True)
            raise RefusedError(
                f"This would remove {lost.sum():,} :{shape.name} that someone added properties, "
                f"labels or relationships to, such as {', '.join(map(' → '.join, first))}. "
                "Add --force to remove them anyway. Nothing was changed."
            )


def _linked_by_user(
    graph: Graph, nodes: Rows, found: list[Located], sources: list[ElementType]
) -> np.ndarray:
    """A source's relationships go with its node, so one of their types that stays is a user's."""
    ids = scan.node_ids(graph, nodes.shape.name, nodes.address["key"].to_pylist())
    ends = [
        each.doomed.address[end].to_numpy()
        for each in found
        if each.change.shape.is_link
        for end in ("start", "end")
    ]
    going = np.bincount(np.concatenate([ids, *ends]))[ids] - 1
    types = "|".join({quote(shape.name) for shape in sources if shape.is_link}) or "ConnectsTo"
    degree = f"COUNT {{ (x)-[:{types}]->() }} + COUNT {{ (x)<-[:{types}]-() }}"
    return np.array(scan.nodes(graph, ids, [degree])[0]) > going


def apply(graph: Graph, found: list[Located], tables: dict[ElementType, Path]) -> None:
    """`tables` are the sources' whole tables as they are now."""
    nodes = [each for each in found if not each.change.shape.is_link]
    links = [each for each in found if each.change.shape.is_link]
    for each in links + nodes:
        batches.delete(graph, each.doomed)
    for each in nodes + links:
        change, shape = each.change, each.change.shape
        values = change.table.select(list(change.altered))
        _update(graph, each, values)
        if (missing := ~each.present & ~change.removed).any():
            rows = each.rows[missing]
            if shape.is_link:  # their ends may be new
                keys = change.table.select([0, 1]).filter(missing)
                start, end = (
                    _ends(graph, ElementType(label), column, tables)
                    for label, column in zip((shape.start, shape.end), keys.columns, strict=True)
                )
                rows = Rows.links(shape, start, start, end)
            batches.create(graph, rows, values.filter(missing))


def _ends(
    graph: Graph, shape: ElementType, keys: pa.ChunkedArray, tables: dict[ElementType, Path]
) -> np.ndarray:
    """The internal ids of nodes that gain relationships. One that a user deleted is made again."""
    if (lost := (ids := ids_of(graph, shape.name, keys)) < 0).any():
        table = pq.read_table(tables[shape])
        table = table.filter(pc.is_in(table[0], keys.filter(lost)))
        batches.create(graph, Rows.nodes(shape, table[0]), table.remove_column(0))
        return ids_of(graph, shape.name, keys)
    return ids


def _update(graph: Graph, located: Located, values: pa.Table) -> None:
    """Write in one pass the properties that changed in the same rows."""
    kept = located.present & ~located.change.removed
    passes: dict[bytes, tuple[np.ndarray, list[str]]] = {}
    for key, altered in located.change.altered.items():
        if (chosen := altered & kept).any():
            passes.setdefault(np.packbits(chosen).tobytes(), (chosen, []))[1].append(key)
    for chosen, keys in passes.values():
        batches.update(graph, located.rows[chosen], values.select(keys).filter(chosen))


def keys_in_graph(graph: Graph, shape: ElementType) -> pa.Table:
    """The keys of every element of a shape, for when the table that made them is not at hand."""

    def table(columns: list[list[str]]) -> pa.Table:
        return pa.table({f"key{i}": pa.array(each, "str") for i, each in enumerate(columns)})

    def key(variable: str, label: str) -> str:
        return f"coalesce(toString({variable}.{key_of(label)}), '')"

    if not shape.is_link:
        return table(scan.nodes(graph, scan.all_ids(graph, shape.name), [key("x", shape.name)]))
    ends = [key("a", shape.start), key("b", shape.end)]
    anchors, condition = scan.all_ids(graph, shape.start), f"b:{quote(shape.end)}"
    return pa.concat_tables(scan.links(graph, shape, anchors, ends, table, condition=condition))
