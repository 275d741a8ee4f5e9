"""The boundaries of a matching's critical cliques, in terms of those one order lower.

A face that is critical stays. One that is paired with a smaller clique vanishes. One that is paired
with a larger clique is replaced by that clique's other faces, of which only those that lack a held
node do not vanish at once. They belong to branches that finished later, so taking faces in that
order meets each face once. Sixty-four boundaries flow together, a bit each, and share that work.
"""

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.bits import lowest_bit
from bouton.analytics.topology.effort import DONE, TOTAL, Effort, doubled, spend
from bouton.analytics.topology.homology.matching import END, FINISHED, FIRST, PARENT, PIVOT, Tree
from bouton.analytics.topology.homology.rank import Columns

_KEY, _SLOT = range(2)
_MASK, _BRANCH, _CLIQUE = range(3)


def boundary(tree: Tree, size: int, order: int, critical: np.ndarray, effort: Effort) -> Columns:
    """A column for each `critical` clique of `order`, and a row for each of the order below."""
    if order == 1:
        return _edge_boundary(tree, size, critical)
    starts = np.zeros(len(critical) + 1, np.int64)
    entries, done = np.empty(4 * len(critical) + 64, np.int32), 0
    faces, marked = np.empty((1024, _CLIQUE + order), np.int64), np.zeros(size, np.bool_)
    while done < len(critical):
        arguments = *tree, critical, done, faces, marked, starts, entries
        done, crowded = effort.call(f"Boundaries of order {order}", _flow, *arguments)
        if crowded:
            faces, marked = doubled(faces), np.zeros(size, np.bool_)
        elif done < len(critical):
            entries = doubled(entries)
    return Columns(starts, entries[: starts[-1]])


def _edge_boundary(tree: Tree, size: int, critical: np.ndarray) -> Columns:
    """A single node just follows pivots to a critical one."""
    pivots = tree.branches[:size, PIVOT]
    sink = np.where(pivots < 0, np.arange(size), pivots)
    for _ in range(size.bit_length()):
        sink = sink[sink]
    rows = -1 - pivots[sink]
    first, second = rows[tree.branches[critical, PARENT]], rows[tree.nodes[critical]]
    apart = first != second
    starts = np.zeros(len(critical) + 1, np.int64)
    np.cumsum(2 * apart, out=starts[1:])
    return Columns(starts, np.column_stack([first[apart], second[apart]]).ravel())


@kernel
def _flow(
    nodes: np.ndarray,
    branches: np.ndarray,
    critical: np.ndarray,
    done: int,
    faces: np.ndarray,
    marked: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
    meter: np.ndarray,
) -> tuple[int, bool]:
    """Write columns from `done` on. Return how far that got, and whether `faces` was too short.

    The first `queued` rows of `heap` name the rows of `faces` that wait; the rest name free ones.
    """
    order, room = faces.shape[1] - _CLIQUE, len(faces)
    heap, reached = np.empty((room, 2), np.int64), np.empty((room, 2), np.int64)
    for slot in range(room):
        heap[slot, _SLOT] = slot
    clique, ends = np.empty(order + 1, np.int64), np.empty(65, np.int64)
    while done < len(critical):
        meter[DONE], meter[TOTAL] = done, len(critical)
        columns, queued, found = min(64, len(critical) - done), 0, 0
        if columns * (order + 1) > room:
            return done, True
        for column in range(columns):
            branch = critical[done + column]
            for index in range(order + 1):
                clique[index] = nodes[branch]
                branch = branches[branch, PARENT]
            queued = _queue_faces(
                nodes,
                branches,
                clique,
                critical[done + column],
                1 << column,
                marked,
                faces,
                heap,
                queued,
            )
        while queued:
            if queued + order > room or found == room:
                return done, True
            if spend(meter, 60 + 40 * order):
                return done, False
            key, slot = heap[0, _KEY], heap[0, _SLOT]
            mask, branch = faces[slot, _MASK], faces[slot, _BRANCH]
            queued = _pop(heap, queued)
            while queued and heap[0, _KEY] == key and _same(faces, slot, heap[0, _SLOT]):
                mask ^= faces[heap[0, _SLOT], _MASK]
                queued = _pop(heap, queued)
            pivot = branches[branch, PIVOT]
            if pivot < 0:
                reached[found, 0], reached[found, 1] = -1 - pivot, mask
                found += 1
            elif mask:
                for index in range(order):
                    clique[index] = faces[slot, _CLIQUE + index]
                clique[order] = pivot
                queued = _queue_faces(
                    nodes, branches, clique, branch, mask, marked, faces, heap, queued
                )
        if not _write(reached, found, done, columns, ends, starts, entries):
            return done, False
        done += columns
    return done, False


@step
def _queue_faces(
    nodes: np.ndarray,
    branches: np.ndarray,
    clique: np.ndarray,
    branch: int,
    mask: int,
    marked: np.ndarray,
    faces: np.ndarray,
    heap: np.ndarray,
    queued: int,
) -> int:
    """Queue each face of `clique` that lacks one of `branch`'s held nodes and does not vanish."""
    digest = 0
    for node in clique:
        marked[node] = True
        digest ^= _scramble(node)
    while branch >= 0:
        dropped, parent = nodes[branch], branches[branch, PARENT]
        marked[dropped] = False
        # The face follows the clique's path as far as the parent, and enters no earlier child.
        home, child = parent, branch + 1
        if parent < 0:
            home = len(marked)
            for node in clique:
                if node != dropped:
                    home = min(home, node)
            child = branches[home, FIRST]
        while child < branches[home, END]:
            if marked[np.uint32(nodes[np.uint64(child)])]:
                home, child = child, branches[child, FIRST]
            else:
                child += 1
        if branches[home, PIVOT] < 0 or not marked[branches[home, PIVOT]]:
            slot, column = heap[queued, _SLOT], _CLIQUE
            faces[slot, _MASK], faces[slot, _BRANCH] = mask, home
            for node in clique:
                if node != dropped:
                    faces[slot, column] = node
                    column += 1
            key = np.int64(branches[home, FINISHED]) << 32 | digest ^ _scramble(np.int64(dropped))
            queued = _push(heap, queued, key, slot)
        marked[dropped] = True
        branch = parent
    for node in clique:
        marked[node] = False
    return queued


@step
def _scramble(node: int) -> int:
    """Thirty-two bits that bring equal faces together in the heap. Equality is still checked."""
    mixed = (node + 1) * 0x2545F4914F6CDD1D
    return (mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D >> 32 & 0xFFFFFFFF


@step
def _same(faces: np.ndarray, one: int, other: int) -> bool:
    shared = 0
    for first in range(_CLIQUE, faces.shape[1]):
        second = _CLIQUE
        while second < faces.shape[1] and faces[one, first] != faces[other, second]:
            second += 1
        shared += second < faces.shape[1]
    return shared == faces.shape[1] - _CLIQUE


@step
def _push(heap: np.ndarray, place: int, key: int, slot: int) -> int:
    """Put an entry in the free row `place` or above it, and return `place` + 1."""
    after = place + 1
    while place and heap[(place - 1) >> 1, _KEY] > key:
        above = (place - 1) >> 1
        heap[place, _KEY], heap[place, _SLOT] = heap[above, _KEY], heap[above, _SLOT]
        place = above
    heap[place, _KEY], heap[place, _SLOT] = key, slot
    return after


@step
def _pop(heap: np.ndarray, queued: int) -> int:
    """Remove the least entry, free its slot, and return the number left."""
    queued -= 1
    key, slot, freed = heap[queued, _KEY], heap[queued, _SLOT], heap[0, _SLOT]
    place = 0
    while 2 * place + 1 < queued:
        below = 2 * place + 1
        below += heap[below + 1, _KEY] < heap[below, _KEY] and below + 1 < queued
        heap[place, _KEY], heap[place, _SLOT] = heap[below, _KEY], heap[below, _SLOT]
        place = below
    _push(heap, place, key, slot)
    heap[queued, _SLOT] = freed
    return queued


@step
def _write(
    reached: np.ndarray,
    found: int,
    done: int,
    columns: int,
    ends: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
) -> bool:
    """Turn the rows reached, each with its mask of columns, into columns, if there is room."""
    for column in range(columns):
        ends[column] = 0
    for index in range(found):
        mask = reached[index, 1]
        while mask:
            ends[lowest_bit(mask)] += 1
            mask &= mask - 1
    for column in range(columns):
        starts[done + column + 1] = starts[done + column] + ends[column]
        ends[column] = starts[done + column]
    if starts[done + columns] > len(entries):
        return False
    for index in range(found):
        mask = reached[index, 1]
        while mask:
            entries[ends[lowest_bit(mask)]] = reached[index, 0]
            ends[lowest_bit(mask)] += 1
            mask &= mask - 1
    return True
