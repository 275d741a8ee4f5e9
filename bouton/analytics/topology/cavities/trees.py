"""Spanning trees of any order, and the local moves that both methods make with them."""

from __future__ import annotations

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.cavities.level import LENGTH, Level, Lists, holders
from bouton.analytics.topology.effort import Effort, OutOfSpaceError, spend
from bouton.memory import memory_budget


class Trees:
    def __init__(self, level: Level, effort: Effort) -> None:
        self.level, self.effort = level, effort
        self.corners_at = holders(level.nodes, level.node_count)
        self.crowd = np.bincount(level.faces.ravel())

    def nodes(self, cycle: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.level.nodes[cycle].ravel()))

    def induced(self, nodes: np.ndarray) -> np.ndarray:
        return self.around(nodes, len(nodes), np.empty(0))

    def around(self, nodes: np.ndarray, size: int, favour: np.ndarray) -> np.ndarray:
        """Grow `nodes` to `size`, and list the cliques among them in the order that they appear.

        The next node is the one that completes the most cliques, counting each for less when its
        face has many others, and multiplied by the node's `favour`.
        """
        grown = np.concatenate([nodes, np.empty(size - len(nodes), np.int64)])
        cliques = np.empty(len(self.level.nodes), np.int32)
        inside, pull = np.zeros(len(cliques), np.uint8), np.zeros(self.level.node_count)
        arguments = self.level, self.corners_at, self.crowd, favour, inside, pull, cliques
        return cliques[: _gather(grown, len(nodes), *arguments)].copy()

    def cycles(self, cliques: np.ndarray) -> Lists:
        """Make a spanning tree of `cliques` in their order, and list the cycles that others close.

        Each is found by linear algebra: pruning the tree's leaves does not always leave a cycle.
        """
        level, size = self.level, len(cliques)
        most = size + min(level.face_count, size * level.faces.shape[1])
        columns = Lists(np.zeros(size + 1, np.int64), np.empty(8 * most, np.int32))
        boundaries = np.empty((size, level.faces.shape[1]), np.int32)
        _renumber(level.faces, cliques, np.zeros(level.face_count, np.int32), boundaries)
        owner, scratch, done = np.full(most, -1, np.int64), np.empty((2, most), np.int32), 0
        while (done := self.effort.run(_reduce, boundaries, done, columns, owner, scratch)) < size:
            if 16 * columns.items.nbytes > memory_budget():
                raise OutOfSpaceError(
                    f"The cycles of a spanning tree of order {level.order} hold more than "
                    f"{len(columns.items):,} cliques",
                    level.order - 1,
                )
            columns = Lists(columns.starts, np.concatenate([columns.items, columns.items]))
        closed, lengths = columns.items[columns.starts[1:] - 1] < size, np.diff(columns.starts)
        items = columns.items[: columns.starts[-1]][closed.repeat(lengths)]
        return Lists(np.append(0, np.cumsum(lengths[closed])), cliques[items])

    def shorten(self, cycle: np.ndarray) -> np.ndarray:
        """Move across blocks, largest overlap first, while the other side is shorter or heavier."""
        cycle = cycle.copy()
        return cycle[: _shorten(self.level, cycle, np.zeros(len(self.level.nodes), np.int32))]


@kernel
def _gather(
    nodes: np.ndarray,
    given: int,
    level: Level,
    corners_at: Lists,
    crowd: np.ndarray,
    favour: np.ndarray,
    inside: np.ndarray,
    pull: np.ndarray,
    cliques: np.ndarray,
) -> int:
    """`inside` counts each clique's nodes that are in, and a node that is in has a `pull` of −1."""
    width, count = level.nodes.shape[1], 0
    for index in range(len(nodes)):
        if index >= given:
            strongest = -1.0
            for node in range(len(pull)):
                if pull[node] >= 0 and pull[node] * favour[node] > strongest:
                    nodes[index], strongest = node, pull[node] * favour[node]
        pull[nodes[index]] = -1
        for entry in range(corners_at.starts[nodes[index]], corners_at.starts[nodes[index] + 1]):
            clique = corners_at.items[entry] // width
            inside[clique] += 1
            if inside[clique] == width:
                cliques[count] = clique
                count += 1
            elif inside[clique] == width - 1:
                for corner in range(width):
                    if pull[level.nodes[clique, corner]] >= 0:
                        pull[level.nodes[clique, corner]] += 1 / crowd[level.faces[clique, corner]]
    return count


@kernel
def _renumber(
    faces: np.ndarray, cliques: np.ndarray, number: np.ndarray, boundaries: np.ndarray
) -> None:
    """Number the faces after the cliques, as they first appear, and sort each clique's."""
    count = len(cliques)
    for index in range(len(cliques)):
        for corner in range(faces.shape[1]):
            face, place = faces[cliques[index], corner], corner
            if number[face] == 0:
                number[face] = count
                count += 1
            while place and boundaries[index, place - 1] > number[face]:
                boundaries[index, place] = boundaries[index, place - 1]
                place -= 1
            boundaries[index, place] = number[face]


@kernel
def _reduce(
    boundaries: np.ndarray,
    done: int,
    columns: Lists,
    owner: np.ndarray,
    scratch: np.ndarray,
    meter: np.ndarray,
) -> int:
    """Reduce the columns from `done` on, and return the first for which there is no room.

    A column is a sorted list of some cliques and then their boundary's faces. It becomes a cycle,
    with no faces, or the `owner` of its last face.
    """
    work, other = scratch[0], scratch[1]
    for index in range(done, len(boundaries)):
        work[0], size = index, boundaries.shape[1] + 1
        for corner in range(size - 1):
            work[corner + 1] = boundaries[index, corner]
        while owner[work[size - 1]] >= 0:
            earlier = owner[work[size - 1]]
            column = columns.items[columns.starts[earlier] : columns.starts[earlier + 1]]
            size = _merge(work[:size], column, other)
            work, other = other, work
        first = columns.starts[index]
        if spend(meter, size) or first + size > len(columns.items):
            return index
        for entry in range(size):
            columns.items[first + entry] = work[entry]
        columns.starts[index + 1] = first + size
        if work[size - 1] >= len(boundaries):
            owner[work[size - 1]] = index
    return len(boundaries)


@step
def _merge(first: np.ndarray, second: np.ndarray, total: np.ndarray) -> int:
    """Add two sorted lists that end with the same item."""
    left = right = size = 0
    while left < len(first):
        a, b = first[left], second[right]
        total[size] = min(a, b)
        size += a != b
        left += a <= b
        right += b <= a
    return size


@kernel
def _shorten(level: Level, cycle: np.ndarray, place: np.ndarray) -> int:
    """`place` is 0 for a clique outside the cycle, and otherwise its place counted from 1."""
    size, width = len(cycle), level.blocks.shape[1]
    for index in range(size):
        place[cycle[index]] = index + 1
    wanted = width
    while 2 * wanted >= width:
        index, moved = 0, False
        while index < size:
            clique = cycle[index]
            index += 1
            for entry in range(level.blocks_at.starts[clique], level.blocks_at.starts[clique + 1]):
                block, overlap, saving = level.blocks[level.blocks_at.items[entry]], 0, 0
                for side in block:
                    overlap += place[side] > 0
                    saving += (LENGTH - level.weight[side]) * (1 if place[side] else -1)
                if overlap >= wanted and saving > 0:
                    size, moved = _cross(block, cycle, size, place), True
                    break
        wanted = width if moved else wanted - 1
    return size


@step
def _cross(block: np.ndarray, cycle: np.ndarray, size: int, place: np.ndarray) -> int:
    """Add a block's boundary. Cliques leave before others come, so that the cycle always fits."""
    for side in block:
        if place[side]:
            size -= 1
            cycle[place[side] - 1], place[cycle[size]] = cycle[size], place[side]
            place[side] = -1
    for side in block:
        if place[side]:
            place[side] = 0
        else:
            cycle[size], place[side] = side, size + 1
            size += 1
    return size
