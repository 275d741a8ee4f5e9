"""Finding relationships by the keys of their ends."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.graph.client import Graph
from bouton.graph.element_types import ElementType
from bouton.graph.read import scan
from bouton.graph.write.batches import Rows


def resolve(
    graph: Graph, element_type: ElementType, table: pa.Table
) -> tuple[np.ndarray, np.ndarray]:
    """The internal ids of each row's start and end, or -1."""
    return ids_of(graph, element_type.start, table[0]), ids_of(graph, element_type.end, table[1])


def ids_of(graph: Graph, label: str, keys: pa.ChunkedArray) -> np.ndarray:
    if not len(keys):
        return np.zeros(0, np.int64)
    coded = pc.dictionary_encode(keys).combine_chunks()
    places = coded.indices.to_numpy()
    used = np.flatnonzero(np.bincount(places))
    ids = np.full(len(coded.dictionary), -1)
    ids[used] = scan.node_ids(graph, label, coded.dictionary.take(used).to_pylist())
    return ids[places]


class Pairs:
    """A lookup from pairs of internal ids to their place in a table."""

    def __init__(self, start: np.ndarray, end: np.ndarray) -> None:
        self._width = int(end.max(initial=0)) + 2
        codes = self._code(start, end)
        self._order = np.argsort(codes)
        self._codes = codes[self._order]

    def _code(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return start * (self._width + 1) + np.minimum(end + 1, self._width)

    def find(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Each pair's place, or -1."""
        if not len(self._codes):
            return np.full(len(start), -1)
        codes = self._code(start, end)
        place = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        return np.where(self._codes[place] == codes, self._order[place], -1)


def locate(graph: Graph, element_type: ElementType, table: pa.Table) -> tuple[Rows, np.ndarray]:
    """The elements that have the keys of a table's rows, and the row of each.

    A row that is not in the graph has none. One with a parallel relationship has several.
    """
    if not element_type.is_link:
        present = scan.node_ids(graph, element_type.name, table[0].to_pylist()) >= 0
        return Rows.nodes(element_type, table[0])[present], np.flatnonzero(present)
    if not scan.in_use(graph, element_type):
        table = table[:0]
    start, end = resolve(graph, element_type, table)
    pairs = Pairs(start, end)

    def listed(columns: list[list[int]]) -> np.ndarray:
        found = np.stack([scan.integers(columns[0]), pairs.find(*scan.ends(columns[1]))])
        return found[:, found[1] >= 0]

    anchors = np.flatnonzero(np.bincount(start[start >= 0]))
    ids, place = np.hstack(
        list(scan.links(graph, element_type, anchors, [scan.ID, scan.ENDS], listed))
    )
    return Rows.links(element_type, ids, start[place], end[place]), place
