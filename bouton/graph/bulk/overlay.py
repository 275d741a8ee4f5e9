"""Copying users' edits and analysis results from the old database into a newly imported one."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bouton.cypher import statement
from bouton.graph.bulk import groups
from bouton.graph.bulk.literals import Properties
from bouton.graph.client import Graph
from bouton.graph.element_types import NEURON, ElementType, key_of
from bouton.graph.read import scan
from bouton.graph.read.ends import locate
from bouton.graph.write import batches, schema
from bouton.graph.write.batches import Rows

KEYS = ["k0", "k1"]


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
        self._copied: dict[ElementType, list[tuple[str, ...]]] = defaultdict(list)

    def copy(self, removed: list[Rows]) -> dict[ElementType, pa.Table]:
        """Copy all that is not `removed`. Return the keys of the sources' elements among it."""
        touched = self._deletions()
        ids, degrees = groups.all_nodes(self._old)
        self._nodes(ids, [rows for rows in removed if not rows.element_type.is_link])
        pieces = scan.split(ids, degrees, scan.LINKS_A_QUERY)
        self._links(
            self._kept_links(pieces, [rows for rows in removed if rows.element_type.is_link])
        )
        self._schema()
        for element_type, rows in self._copied.items():
            keys = pa.table(list(zip(*rows, strict=True)), KEYS[: element_type.key_columns])
            touched[element_type] = pa.concat_tables([touched.get(element_type, keys[:0]), keys])
        return touched

    def _deletions(self) -> dict[ElementType, pa.Table]:
        """Delete again what a user deleted, but for nodes that have gained relationships."""
        deleted = {}
        for element_type in sorted(
            self._before.keys() & self._after, key=lambda each: not each.is_link
        ):
            file, width = self._before[element_type], element_type.key_columns
            keys = pq.read_table(file, columns=pq.read_schema(file).names[:width])
            absent = np.bincount(locate(self._old, element_type, keys)[1], minlength=len(keys)) == 0
            if len(keys := keys.filter(absent).rename_columns(KEYS[:width])):
                rows, _ = locate(self._new, element_type, keys)
                alone = "" if element_type.is_link else "WITH x WHERE NOT EXISTS { (x)--() } "
                batches.each(self._new, rows, f"{alone}DELETE x")
                deleted[element_type] = keys
        return deleted

    def _nodes(self, ids: np.ndarray, removed: list[Rows]) -> None:
        """A node that is just as its table made it has been imported, and needs no copying."""
        gone = [
            scan.node_ids(self._old, e.element_type.name, e.address[0].to_pylist()) for e in removed
        ]
        found = self._read("nodes", np.setdiff1d(ids, np.concatenate([[-1], *gone])))
        for group in found:
            for label in (each for each in group["labels"] if ElementType(each) in self._after):
                for node, properties in zip(group["ids"], group["properties"], strict=True):
                    if isinstance(key := properties.get(key_of(label)), str):
                        self._keys.setdefault(node, (label, key))
        loaded = self._as_loaded()
        for group in found:
            rows: dict[str | None, list[int]] = defaultdict(list)
            for row, node in enumerate(group["ids"]):
                if node not in self._keys:
                    rows[None].append(row)
                elif not _same(
                    loaded.get(self._keys[node]), group["properties"][row], group["labels"]
                ):
                    label, key = self._keys[node]
                    self._copied[ElementType(label)].append((key,))
                    rows[label].append(row)
            for onto, chosen in rows.items():
                groups.write(self._new, groups.part(group, chosen), self._ids, onto)

    def _read(self, what: str, ids: np.ndarray) -> list[groups.Group]:
        pieces = np.array_split(ids, len(ids) // 20_000 + 1)
        parts = scan.side_by_side(partial(groups.read, self._old, what), pieces, scan.THREADS)
        return [group for part in parts for group in part]

    def _as_loaded(self) -> dict[tuple[str, str] | None, Properties]:
        """The old tables' row for each label and key."""
        loaded: dict[tuple[str, str] | None, Properties] = {}
        keys = pa.array([key for _, key in self._keys.values()], pa.string())
        for element_type in (
            element_type for element_type in self._before if not element_type.is_link
        ):
            table = pq.read_table(self._before[element_type])
            table = table.filter(pc.is_in(table[0], keys))
            names = [key_of(element_type.name), *table.column_names[1:]]
            for row in zip(*map(batches.as_list, table.columns), strict=True):
                loaded[element_type.name, row[0]] = dict(zip(names, row, strict=True))
        return loaded

    def _links(self, ids: np.ndarray) -> None:
        """The oldest between two ends takes the place of the imported one, and others join it."""
        found = self._read("listed_links", ids)
        ends = {node for group in found for node in group["start"] + group["end"]}
        self._find(ends & self._keys.keys())
        seen = set()
        for group in found:
            kind, replacing, added = group["type"], [], []
            for row, (start, end) in enumerate(zip(group["start"], group["end"], strict=True)):
                if start not in self._ids or end not in self._ids:
                    continue
                (a, first), (b, second) = (self._keys.get(each, ("", "")) for each in (start, end))
                element_type = ElementType(kind, a, b)
                if element_type in self._after and (kind, start, end) not in seen:
                    seen.add((kind, start, end))
                    self._copied[element_type].append((first, second))
                    replacing.append(row)
                else:
                    added.append(row)
            groups.write(self._new, groups.part(group, replacing), self._ids, kind)
            groups.write(self._new, groups.part(group, added), self._ids)

    def _kept_links(self, pieces: list[np.ndarray], removed: list[Rows]) -> np.ndarray:
        """The ids of the relationships that start at these nodes and stay, the oldest first."""

        def pull(piece: np.ndarray) -> pa.Table:
            columns = self._old.rows(statement("dump/link_ids"), ids=piece.tolist())[0]
            return pa.table(list(map(scan.integers, columns)), ["id", "start", "end"])

        links = pa.concat_tables(scan.side_by_side(pull, pieces, scan.THREADS))
        for gone in removed:
            links = links.join(gone.address, ["id", "start", "end"], join_type="left anti")
        return np.sort(links["id"].to_numpy())

    def _find(self, nodes: set[int]) -> None:
        """Look up the new ids of these nodes by their keys."""
        for label in {self._keys[node][0] for node in nodes}:
            old = [node for node in nodes if self._keys[node][0] == label]
            new = scan.node_ids(self._new, label, [self._keys[node][1] for node in old]).tolist()
            self._ids.update(zip(old, new, strict=True))

    def _schema(self) -> None:
        present = {created for _, _, created in schema.listed(self._new)}
        wanted = [created for _, _, created in schema.listed(self._old) if created not in present]
        schema.apply(self._new, [s.replace("` FOR ", "` IF NOT EXISTS FOR ", 1) for s in wanted])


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
