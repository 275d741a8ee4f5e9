"""Homology classes as bits: a cycle's class is the XOR of its cliques' labels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.bits import lowest_bit
from bouton.analytics.topology.cavities.level import Level, Lists, rows_holding
from bouton.analytics.topology.effort import Effort, spend
from bouton.analytics.topology.flag import FlagComplex

UNKNOWN, TREE, FREE = -3, -2, -1


def words(bits: int) -> int:
    return (bits + 63) >> 6


@dataclass(frozen=True)
class Classes:
    """A label of `rank` bits for each clique. Each bit, taken over all cliques, is a cocycle."""

    labels: np.ndarray
    rank: int

    def independent(self, cycles: Lists, ranking: np.ndarray, effort: Effort) -> np.ndarray:
        """Go through `ranking`, and list the cycles that are independent of those before."""
        return self._sift(cycles, ranking, effort)[0]

    def modulo(
        self, cycles: Lists, ranking: np.ndarray, effort: Effort
    ) -> tuple[np.ndarray, Classes]:
        """As `independent`, and also the classes that are left once those cycles count as 0."""
        kept, rows, pivots = self._sift(cycles, ranking, effort)
        if not len(kept):
            return kept, self
        rank = self.rank - len(kept)
        labels = np.zeros((len(self.labels), words(rank)), np.int64)
        if rank:
            places = np.cumsum(_bits(pivots) == 0, dtype=np.int64) - 1
            effort.run(_project, self.labels, rows, pivots, places, labels)
        return kept, Classes(labels, rank)

    def cocycles(self) -> np.ndarray:
        """A row a cocycle, with a bit for each clique, packed into words."""
        rows = np.zeros((self.rank, words(len(self.labels))), np.int64)
        _transpose(self.labels, rows)
        return rows

    def is_hole(self, cycles: Lists) -> np.ndarray:
        """Whether each cycle bounds nothing."""
        holes = np.zeros(len(cycles.starts) - 1, np.bool_)
        _find_holes(self.labels, cycles, holes)
        return holes

    def _sift(
        self, cycles: Lists, ranking: np.ndarray, effort: Effort
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = np.empty((self.rank, words(self.rank)), np.int64)
        pivots, kept = np.zeros(words(self.rank), np.int64), np.empty(self.rank, np.int64)
        count = effort.run(_sift, self.labels, cycles, ranking, rows, pivots, kept)
        return kept[:count], rows, pivots


@dataclass(frozen=True)
class Plan:
    """An order in which to label cliques, which says how wide the labels are before they exist.

    The cliques of a spanning tree get 0. A block's boundary is 0, so a block with one unlabelled
    clique fixes that one's label. When there is no such block, some clique gets a new, free bit.
    """

    sequence: np.ndarray
    source: np.ndarray
    """Each clique's block, or TREE or FREE."""

    @staticmethod
    def of(blocks: np.ndarray, blocks_at: Lists, tree: np.ndarray) -> Plan:
        source = np.full(len(blocks_at.starts) - 1, UNKNOWN, np.int64)
        source[tree] = TREE
        busiest = np.argsort(-np.diff(blocks_at.starts), kind="stable")
        sequence = np.concatenate([tree, np.empty(len(source) - len(tree), np.int64)])
        unknown = np.full(len(blocks), blocks.shape[1], np.int8)
        _peel(blocks, blocks_at, busiest, len(tree), unknown, sequence, source)
        return Plan(sequence, source)

    @property
    def free(self) -> int:
        return int(np.count_nonzero(self.source == FREE))

    @property
    def used_blocks(self) -> np.ndarray:
        sources = self.source[self.sequence]
        return sources[sources >= 0]

    @property
    def carriers(self) -> np.ndarray:
        """The tree and then the free cliques, which between them hold a cycle of every class."""
        return self.sequence[self.source[self.sequence] < 0].astype(np.int32)

    def carry_out(self, level: Level, effort: Effort) -> tuple[Classes, np.ndarray]:
        """The classes of the level's homology, and a spanning tree of its blocks."""
        labels = np.zeros((len(self.source), words(self.free)), np.int64)
        effort.run(_label, level.blocks, self.sequence, self.source, labels)
        unused = np.delete(np.arange(len(level.blocks)), self.used_blocks)
        relations, classes = Classes(labels, self.free).modulo(
            Lists.of_rows(level.blocks), unused, effort
        )
        return classes, np.concatenate([self.used_blocks, relations])


def spanning_forest(flags: FlagComplex) -> np.ndarray:
    """The edges of a tree in each component, grown outward from its busiest node."""
    edges = flags.faces[1]
    return Plan.of(edges, rows_holding(edges, flags.counts[0]), np.empty(0, np.int64)).used_blocks


def _bits(row: np.ndarray) -> np.ndarray:
    return (row[:, None] >> np.arange(64) & 1).ravel()


@kernel
def _peel(
    blocks: np.ndarray,
    blocks_at: Lists,
    busiest: np.ndarray,
    known: int,
    unknown: np.ndarray,
    sequence: np.ndarray,
    source: np.ndarray,
) -> None:
    """`sequence` is also the queue: its first `known` cliques have a source."""
    scanned = 0
    for head in range(len(sequence)):
        if head == known:
            while source[busiest[scanned]] != UNKNOWN:
                scanned += 1
            source[busiest[scanned]], sequence[known] = FREE, busiest[scanned]
            known += 1
        for entry in range(blocks_at.starts[sequence[head]], blocks_at.starts[sequence[head] + 1]):
            block = blocks_at.items[entry]
            unknown[block] -= 1
            if unknown[block] == 1:
                for side in range(blocks.shape[1]):
                    if source[blocks[block, side]] == UNKNOWN:
                        source[blocks[block, side]], sequence[known] = block, blocks[block, side]
                        known += 1


@step
def add_row(target: np.ndarray, table: np.ndarray, row: int) -> None:
    for word in range(len(target)):
        target[word] ^= table[row, word]


@kernel
def _label(
    blocks: np.ndarray,
    sequence: np.ndarray,
    source: np.ndarray,
    labels: np.ndarray,
    meter: np.ndarray,
) -> None:
    free = 0
    for clique in sequence:
        if source[clique] == FREE:
            labels[clique, free >> 6] = 1 << (free & 63)
            free += 1
        elif source[clique] != TREE:
            for side in range(blocks.shape[1]):
                if blocks[source[clique], side] != clique:
                    add_row(labels[clique], labels, np.int64(blocks[source[clique], side]))
        if spend(meter, labels.shape[1]):
            return


@step
def _classify(target: np.ndarray, labels: np.ndarray, cycles: Lists, cycle: int) -> None:
    for word in range(len(target)):
        target[word] = 0
    for entry in range(cycles.starts[cycle], cycles.starts[cycle + 1]):
        add_row(target, labels, np.int64(cycles.items[entry]))


@kernel
def _find_holes(labels: np.ndarray, cycles: Lists, holes: np.ndarray) -> None:
    vector = np.empty(labels.shape[1], np.int64)
    for cycle in range(len(holes)):
        _classify(vector, labels, cycles, cycle)
        for word in vector:
            holes[cycle] |= word != 0


@kernel
def _transpose(labels: np.ndarray, rows: np.ndarray) -> None:
    for clique in range(len(labels)):
        for word in range(labels.shape[1]):
            bits = labels[clique, word]
            while bits:
                rows[word * 64 + lowest_bit(bits), clique >> 6] |= 1 << (clique & 63)
                bits &= bits - 1


@step
def _reduce(vector: np.ndarray, rows: np.ndarray, pivots: np.ndarray) -> int:
    """Clear every pivot from `vector`, and return its lowest bit, or −1 if none is left.

    Row p has pivot p and no other pivot, so one pass is enough.
    """
    for word in range(len(vector)):
        while vector[word] & pivots[word]:
            add_row(vector, rows, word * 64 + lowest_bit(vector[word] & pivots[word]))
    for word in range(len(vector)):
        if vector[word]:
            return word * 64 + lowest_bit(vector[word])
    return -1


@kernel
def _sift(
    labels: np.ndarray,
    cycles: Lists,
    ranking: np.ndarray,
    rows: np.ndarray,
    pivots: np.ndarray,
    kept: np.ndarray,
    meter: np.ndarray,
) -> int:
    vector, filled, count = np.empty(len(pivots), np.int64), np.empty(len(kept), np.int64), 0
    for cycle in ranking:
        if count == len(kept) or spend(meter, len(vector)):
            break
        _classify(vector, labels, cycles, cycle)
        pivot = _reduce(vector, rows, pivots)
        if pivot >= 0:
            for word in range(len(vector)):
                rows[pivot, word] = vector[word]
            for row in filled[:count]:
                if rows[row, pivot >> 6] >> (pivot & 63) & 1:
                    add_row(rows[row], rows, pivot)
            pivots[pivot >> 6] |= 1 << (pivot & 63)
            kept[count], filled[count] = cycle, pivot
            count += 1
    return count


@kernel
def _project(
    labels: np.ndarray,
    rows: np.ndarray,
    pivots: np.ndarray,
    places: np.ndarray,
    projected: np.ndarray,
    meter: np.ndarray,
) -> None:
    """Reduce each label, and move the bits that are left to their `places`."""
    vector = np.empty(len(pivots), np.int64)
    for clique in range(len(labels)):
        for word in range(len(vector)):
            vector[word] = labels[clique, word]
        _reduce(vector, rows, pivots)
        for word in range(len(vector)):
            while vector[word]:
                place = places[word * 64 + lowest_bit(vector[word])]
                projected[clique, place >> 6] |= 1 << (place & 63)
                vector[word] &= vector[word] - 1
        if spend(meter, len(vector)):
            return
