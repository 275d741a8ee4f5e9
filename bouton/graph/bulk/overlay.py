"""Laying an old store over a newly imported one, so that nothing which people added is lost."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bouton.cypher import quote
from bouton.graph.bulk import literals
from bouton.graph.bulk.literals import Properties
from bouton.graph.client import Graph
from bouton.graph.element_types import NEURON, ElementType, key_of
from bouton.graph.read import scan
from bouton.graph.read.ends import locate
from bouton.graph.write import batches, schema
from bouton.graph.write.batches import Rows

NODE = ["id", "properties(x)", "labels(x)"]
KEYS = ["k0", "k1"]
Groups = dict[str, list[list[Any]]]
"""For each statement, its rows: an old id, the properties, and whatever else it needs."""


class Overlay:
    """Each element goes onto the one that was imported with its key, or else is made anew.

    `before` has the tables that the old store was loaded from, and `after` those just imported.
    """

    def __init__(
        self, old: Graph, new: Graph, before: dict[ElementType, Path], after: list[ElementType]
    ):
        self._old, self._new, self._before, self._after = old, new, before, after
        self._keys: dict[int, tuple[str, str]] = {}
        """The label and key of each old node that a source may own."""
        self._ids: dict[int, int] = {}
        self._laid: dict[ElementType, list[tuple[str, ...]]] = defaultdict(list)

    def lay(self, doomed: list[Rows]) -> dict[ElementType, pa.Table]:
        """Copy all but `doomed`, and return the keys of what may have undone a source's change."""
        touched = self._deletions()
        self._nodes([rows for rows in doomed if not rows.shape.is_link])
        self._links([rows.address for rows in doomed if rows.shape.is_link])
        self._schema()
        for shape, rows in self._laid.items():
            keys = pa.table(list(zip(*rows, strict=True)), KEYS[: shape.key_columns])
            touched[shape] = pa.concat_tables([touched.get(shape, keys[:0]), keys])
        return touched

    def _deletions(self) -> dict[ElementType, pa.Table]:
        """Delete again what a user deleted, but for nodes that have gained relationships."""
        deleted = {}
        for shape in sorted(self._before.keys() & self._after, key=lambda each: not each.is_link):
            file, width = self._before[shape], shape.key_columns
            keys = pq.read_table(file, columns=pq.read_schema(file).names[:width])
            absent = np.bincount(locate(self._old, shape, keys)[1], minlength=len(keys)) == 0
            if len(keys := keys.filter(absent).rename_columns(KEYS[:width])):
                rows, _ = locate(self._new, shape, keys)
                alone = "" if shape.is_link else "WITH x WHERE NOT EXISTS { (x)--() } "
                batches.each(self._new, rows, f"{alone}DELETE x")
                deleted[shape] = keys
        return deleted

    def _nodes(self, doomed: list[Rows]) -> None:
        """A node that is just as its table made it has been imported, and needs no copying."""
        [[every]] = self._old.rows("MATCH (x) RETURN collect(id(x))")
        gone = [scan.node_ids(self._old, e.shape.name, e.address[0].to_pylist()) for e in doomed]
        ids = np.setdiff1d(every, np.concatenate([[-1], *gone]))
        nodes = list(zip(*scan.nodes(self._old, ids, NODE), strict=True))
        keyed = [shape.name for shape in self._after if not shape.is_link]
        for node, properties, labels in nodes:
            for label in (each for each in keyed if each in labels):
                if isinstance(key := properties.get(key_of(label)), str):
                    self._keys.setdefault(node, (label, key))
        loaded = self._as_loaded()
        groups: Groups = defaultdict(list)
        for node, properties, labels in nodes:
            if _same(loaded.get(self._keys.get(node)), properties, labels):
                continue
            everything = "".join(f":{quote(each)}" for each in labels)
            find = f"CREATE (x{everything})"
            if node in self._keys:
                label, key = self._keys[node]
                self._laid[ElementType(label)].append((key,))
                find = f"MERGE (x:{quote(label)} {{{key_of(label)}: row[1].{key_of(label)}}})"
                find += f" REMOVE x:Neuron SET x{everything}"
            groups[find].append([node, properties])
        self._ids = self._write(groups, literals.NODE)

    def _as_loaded(self) -> dict[tuple[str, str] | None, Properties]:
        """The old tables' row for each label and key."""
        loaded: dict[tuple[str, str] | None, Properties] = {}
        keys = pa.array([key for _, key in self._keys.values()], pa.string())
        for shape in (shape for shape in self._before if not shape.is_link):
            table = pq.read_table(self._before[shape])
            table = table.filter(pc.is_in(table[0], keys))
            names = [key_of(shape.name), *table.column_names[1:]]
            for row in zip(*map(batches.as_list, table.columns), strict=True):
                loaded[shape.name, row[0]] = dict(zip(names, row, strict=True))
        return loaded

    def _links(self, doomed: list[pa.Table]) -> None:
        links = self._kept_links(doomed)
        self._find({end for link in links for end in link[2:4]} & self._keys.keys())
        groups: Groups = defaultdict(list)
        seen = set()
        for link, properties, start, end, kind in links:
            if start not in self._ids or end not in self._ids:
                continue
            (a, first), (b, second) = (self._keys.get(each, ("", "")) for each in (start, end))
            shape, verb = ElementType(kind, a, b), "CREATE"
            if shape in self._after and (kind, start, end) not in seen:
                seen.add((kind, start, end))
                self._laid[shape].append((first, second))
                verb = "MERGE"
            find = "MATCH (a) WHERE id(a) = row[2] MATCH (b) WHERE id(b) = row[3]"
            row = [link, properties, self._ids[start], self._ids[end]]
            groups[f"{find} {verb} (a)-[x:{quote(kind)}]->(b)"].append(row)
        self._write(dict(sorted(groups.items(), reverse=True)), literals.LINK)  # MERGE goes first

    def _kept_links(self, doomed: list[pa.Table]) -> list[Any]:
        """Each as its id, properties, start, end and type, the oldest first."""
        [[nodes]] = self._old.rows("MATCH (a) WHERE EXISTS { (a)-->() } RETURN collect(id(a))")
        every = (
            "UNWIND $nodes AS node MATCH (a)-[x]->(b) WHERE id(a) = node "
            "RETURN collect(id(x)), collect(id(a)), collect(id(b))"
        )

        def pull(piece: np.ndarray) -> pa.Table:
            columns = map(scan.integers, self._old.rows(every, nodes=piece.tolist())[0])
            return pa.table(dict(zip(("id", "start", "end"), columns, strict=True)))

        pieces = np.array_split(np.array(nodes, np.int64), len(nodes) // 1000 + 1)
        links = pa.concat_tables(scan.side_by_side(pull, pieces, scan.THREADS))
        for gone in doomed:
            links = links.join(gone, ["id", "start", "end"], join_type="left anti")
        return self._old.rows(
            "UNWIND $ids AS id MATCH (a)-[x]->(b) WHERE id(x) = id "
            "RETURN id, properties(x), id(a), id(b), type(x)",
            ids=sorted(links["id"].to_pylist()),
        )

    def _find(self, nodes: set[int]) -> None:
        """Look up the new ids of these nodes by their keys."""
        for label in {self._keys[node][0] for node in nodes}:
            old = [node for node in nodes if self._keys[node][0] == label]
            new = scan.node_ids(self._new, label, [self._keys[node][1] for node in old]).tolist()
            self._ids.update(zip(old, new, strict=True))

    def _write(self, groups: Groups, pattern: str) -> dict[int, int]:
        """Give each row's `x` its properties, with the zones of its times. Return the new ids."""
        ids: dict[int, int] = {}
        for find, rows in groups.items():
            cypher = f"UNWIND $rows AS row {find} SET x = row[1] RETURN collect([row[0], id(x)])"
            for first in range(0, len(rows), batches.ROWS_A_TRANSACTION):
                batch = rows[first : first + batches.ROWS_A_TRANSACTION]
                exact = literals.encode(self._old, pattern, {row[0]: row[1] for row in batch})
                batch = [[old, literals.decode(exact[old]), *rest] for old, _, *rest in batch]
                ids.update(self._new.write(cypher, rows=batch)[0][0])
        return ids

    def _schema(self) -> None:
        for show in (
            "SHOW CONSTRAINTS YIELD createStatement",
            "SHOW INDEXES YIELD * WHERE owningConstraint IS NULL RETURN createStatement",
        ):
            present = {row[0] for row in self._new.ask(show, {})[1]}
            wanted = [row[0] for row in self._old.ask(show, {})[1] if row[0] not in present]
            schema.apply(
                self._new, [s.replace("` FOR ", "` IF NOT EXISTS FOR ", 1) for s in wanted]
            )


def _same(row: Properties | None, properties: Properties, labels: list[str]) -> bool:
    """Python takes 1, 1.0 and True for equal, so types are compared too."""
    if row is None or len(labels) != 1 + (neuron := bool(row.get(NEURON))):
        return False
    given = {key: value for key, value in row.items() if value is not None and key != NEURON}
    return (
        neuron == ("Neuron" in labels)
        and given == properties
        and all(type(value) is type(properties[key]) for key, value in given.items())
    )
