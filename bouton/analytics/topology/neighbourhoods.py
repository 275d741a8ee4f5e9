"""The graph among one node's neighbours, and sets of those neighbours, as rows of bits.

A table of rows is a flat int64 array: row r is the `words` words from `r * words`.
"""

import numpy as np

from bouton.analytics.compiled import step
from bouton.analytics.topology.adjacency import Adjacency, find
from bouton.analytics.topology.bits import bit_count, lowest_bit
from bouton.analytics.topology.effort import DONE, TOTAL, OutOfSpaceError, spend
from bouton.memory import memory_budget


def scratch(graph: Adjacency) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Room for any node's `local` numbers, its `link`, and a stack of `sets` as deep as that."""
    widest = graph.widest
    words = (widest + 2) * ((widest + 63) >> 6)
    if 24 * words > memory_budget():
        raise OutOfSpaceError(f"One node has {widest:,} targets")
    local = np.full(len(graph.nodes), -1, np.int32)
    return local, np.empty(words, np.int64), np.empty(words, np.int64)


@step
def load_link(
    starts: np.ndarray,
    targets: np.ndarray,
    root: int,
    symmetric: bool,
    local: np.ndarray,
    link: np.ndarray,
    sets: np.ndarray,
    meter: np.ndarray,
) -> int:
    """Write the graph among `root`'s targets into `link`, and return the words in each row.

    Bit j of row i says that the i-th target points to the j-th, or with `symmetric` that either
    points to the other. Row 0 of `sets` gets every target. `local` is all −1 before and after.
    """
    first, count = starts[root], starts[root + 1] - starts[root]
    words = (count + 63) >> 6
    for index in range(count * words):
        link[index] = 0
    for index in range(count):
        local[targets[first + index]] = index
    visited = 0
    for index in range(count):
        node = targets[first + index]
        entry, end, hits = starts[node], starts[node + 1], 0
        visited += min(end - entry, 16 * count)
        # Hits are too irregular to branch on, so they are gathered in `sets` first.
        if end - entry > 16 * count:  # a hub: look for the few targets among its many
            for other in range(count):
                entry = find(targets, entry, end, targets[first + other])
                sets[hits] = other
                hits += targets[entry] == targets[first + other]
        elif words == 1 and not symmetric:
            bits = 0
            while entry < end:
                other = local[np.uint32(targets[np.uint64(entry)])]
                bits |= int(other >= 0) << (other & 63)
                entry += 1
            link[index] = bits
        else:
            while entry < end:
                other = local[np.uint32(targets[np.uint64(entry)])]
                sets[np.uint64(hits)] = other
                hits += other >= 0
                entry += 1
        for hit in range(hits):
            add(link, index * words, sets[hit])
            if symmetric:
                add(link, sets[hit] * words, index)
    fill(sets, count)
    for index in range(count):
        local[targets[first + index]] = -1
    meter[DONE], meter[TOTAL] = first, len(targets)
    spend(meter, visited + count * (20 + words))
    return words


@step
def fill(rows: np.ndarray, count: int) -> None:
    """Make row 0 hold the first `count` bits."""
    for word in range(count >> 6):
        rows[word] = -1
    if count & 63:
        rows[count >> 6] = (1 << (count & 63)) - 1


@step
def add(rows: np.ndarray, row: int, bit: int) -> None:
    rows[np.uint64(row + (bit >> 6))] |= 1 << (bit & 63)


@step
def remove(rows: np.ndarray, row: int, bit: int) -> None:
    rows[np.uint64(row + (bit >> 6))] &= ~(1 << (bit & 63))


@step
def holds(rows: np.ndarray, row: int, bit: int) -> bool:
    return rows[np.uint64(row + (bit >> 6))] >> (bit & 63) & 1 != 0


@step
def next_bit(rows: np.ndarray, row: int, words: int, start: int) -> int:
    """The first bit of a row from `start` on, or −1."""
    mask = -1 << (start & 63)
    for word in range(start >> 6, words):
        bits = rows[np.uint64(row + word)] & mask
        if bits:
            return word << 6 | lowest_bit(bits)
        mask = -1
    return -1


@step
def overlap(sets: np.ndarray, row: int, link: np.ndarray, node: int, words: int) -> int:
    """How many of a set `node` points to."""
    total = bit_count(sets[np.uint64(row)] & link[np.uint64(node * words)])
    word = 1
    while word < words:
        total += bit_count(sets[np.uint64(row + word)] & link[np.uint64(node * words + word)])
        word += 1
    return total


@step
def narrow(sets: np.ndarray, row: int, link: np.ndarray, node: int, words: int) -> int:
    """Make the row after `row` hold those of its bits that `node` points to, and count them."""
    total = word = 0
    while word < words:
        bits = sets[np.uint64(row + word)] & link[np.uint64(node * words + word)]
        sets[np.uint64(row + words + word)] = bits
        total += bit_count(bits)
        word += 1
    return total


@step
def best_connected(sets: np.ndarray, row: int, link: np.ndarray, words: int) -> tuple[int, int]:
    """The last node of highest degree within a set (−1 if it is empty), and the degrees' sum."""
    best, highest, total = -1, 0, 0
    for word in range(words):
        bits = sets[np.uint64(row + word)]
        while bits:
            node = word << 6 | lowest_bit(bits)
            bits &= bits - 1
            degree = overlap(sets, row, link, node, words)
            total += degree
            if degree >= highest:
                best, highest = node, degree
    return best, total
