"""The cliques of one order, with what lies directly below and above them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.topology.flag import FlagComplex

LENGTH = 1 << 48
"""A clique costs this, less its weight. It is more than any block weighs, so length comes first."""


class Lists(NamedTuple):
    """List `i` is `items[starts[i]:starts[i + 1]]`. A cycle is a list of rows of cliques."""

    starts: np.ndarray
    items: np.ndarray

    @staticmethod
    def of(lists: Sequence[np.ndarray]) -> Lists:
        starts = np.cumsum([0, *map(len, lists)], dtype=np.int64)
        return Lists(starts, np.concatenate([np.empty(0, np.int32), *lists], dtype=np.int32))

    @staticmethod
    def of_rows(table: np.ndarray) -> Lists:
        return Lists(np.arange(len(table) + 1, dtype=np.int64) * table.shape[1], table.ravel())

    @staticmethod
    def joined(parts: Sequence[Lists]) -> Lists:
        lengths = np.concatenate([[0], *(part.lengths for part in parts)])
        return Lists(np.cumsum(lengths), Lists.of([part.items for part in parts]).items)

    @property
    def number(self) -> int:
        """How many lists there are."""
        return len(self.starts) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def owners(self) -> np.ndarray:
        """For each item, the list that it is in."""
        return np.repeat(np.arange(self.number), self.lengths)

    def take(self, indices: np.ndarray) -> Lists:
        lengths = self.lengths[indices]
        starts = np.append(0, np.cumsum(lengths))
        shifts = np.repeat(self.starts[indices] - starts[:-1], lengths)
        return Lists(starts, self.items[np.arange(starts[-1]) + shifts])

    def pick(self, indices: np.ndarray) -> list[np.ndarray]:
        return [self.items[self.starts[i] : self.starts[i + 1]].copy() for i in indices.tolist()]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Add up `values` over the items of each list. No list may be empty."""
        return np.add.reduceat(
            values[self.items[: self.starts[-1]]], self.starts[:-1], dtype=np.int64
        )


def holders(table: np.ndarray, size: int) -> Lists:
    """For each number below `size`, the places in `table.ravel()` that hold it."""
    starts = np.zeros(size + 1, np.int64)
    np.cumsum(np.bincount(table.ravel(), minlength=size), out=starts[1:])
    places = np.empty(table.size, np.uint32)
    _file(table.ravel(), starts.copy(), places)
    return Lists(starts, places)


@kernel
def _file(values: np.ndarray, free: np.ndarray, places: np.ndarray) -> None:
    for place in range(len(values)):
        places[free[values[place]]] = place
        free[values[place]] += 1


def rows_holding(table: np.ndarray, size: int) -> Lists:
    """For each number below `size`, the rows of `table` that hold it."""
    starts, places = holders(table, size)
    return Lists(starts, (places // table.shape[1]).view(np.int32))


class Level(NamedTuple):
    """The k-cliques, their faces of order k − 1, and the blocks of order k + 1 that they bound."""

    nodes: np.ndarray
    """A row a clique: its nodes."""
    faces: np.ndarray
    """A row a clique: its face without each of those nodes."""
    blocks: np.ndarray
    """A row a block: the cliques that bound it."""
    blocks_at: Lists
    """The blocks that each clique bounds."""
    weight: np.ndarray
    """Each clique's weight as an integer, with ties broken. Sums of these are exact."""
    node_count: int
    face_count: int

    @property
    def order(self) -> int:
        return self.nodes.shape[1] - 1

    def ranking(self, cycles: Lists) -> np.ndarray:
        """The cycles' indices from best to worst: the shortest first, and then the heaviest."""
        return np.lexsort((-cycles.sums(self.weight), np.diff(cycles.starts)))


def name_hashes(size: int, names: Sequence[str] | None) -> np.ndarray:
    """Numbers that stand for the nodes when ties are broken: hashes of their names or numbers."""
    texts = map(str, range(size) if names is None else names)
    return np.array([crc32(text.encode()) for text in texts], np.uint64)


def level_of(flags: FlagComplex, order: int, hashes: np.ndarray) -> Level:
    """One order of a complex. `hashes` come from `name_hashes`."""
    nodes, blocks = flags.cliques[order], flags.faces[order + 1]
    return Level(
        nodes,
        flags.faces[order],
        blocks,
        rows_holding(blocks, len(nodes)),
        _integer_weights(hashes[nodes], flags.weights[order]),
        flags.counts[0],
        flags.counts[order - 1],
    )


def _integer_weights(hashes: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weight's leading 30 bits, then 10 bits of a hash of the nodes' hashes.

    The hash depends on no other clique, so a tie falls the same way after a change elsewhere.
    """
    mixed = np.zeros(len(hashes), np.uint64)
    for column in hashes.T:
        mixed = (mixed ^ (mixed >> 29) ^ (column + 1)) * 0x9E3779B97F4A7C15
    scaled = np.ldexp(weight, 30 - np.frexp(weight.max(initial=0))[1])
    return np.rint(scaled).astype(np.int64) << 10 | (mixed >> 54).astype(np.int64)
