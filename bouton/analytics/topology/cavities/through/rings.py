"""The shortest chordless rings through one node that bound nothing.

Such a ring leaves the centre for one of its neighbours, and comes back by another. A search outward
from those neighbours finds how soon a path can end in a hole, and only paths that can are followed.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import inlined, kernel
from bouton.analytics.topology.cavities.level import Level, Lists
from bouton.analytics.topology.cavities.rings.neighbours import Neighbours
from bouton.analytics.topology.cavities.shortlist import NO_ROW, Shortlist, has_room, offer
from bouton.analytics.topology.effort import UNLIMITED, Effort, spend

NEAREST, NEAREST_LABEL, OTHER = range(3)
NODE, ENTRY, LABEL, WEIGHT = range(4)
FAR = 1 << 40


class RingSearch(NamedTuple):
    """What a search reads, and its working state, which each search leaves as it found it."""

    neighbours: Neighbours
    labels: np.ndarray
    """A random cocycle, with a value for each entry of `neighbours`."""
    weights: np.ndarray
    ways_back: np.ndarray
    """A row a node: the length of the NEAREST way to the centre, that way's label, and the length
    of the nearest with any OTHER label."""
    queue: np.ndarray
    beside: np.ndarray
    """How many nodes of the path are beside each node, without the centre and the path's end."""

    @staticmethod
    def of(level: Level, labels: np.ndarray) -> RingSearch:
        size, neighbours = level.node_count, Neighbours.of(level.nodes, level.node_count)
        return RingSearch(
            neighbours,
            labels[neighbours.edges],
            level.weight[neighbours.edges],
            np.full((size, 3), FAR),
            np.empty((2 * size, 3), np.int64),
            np.zeros(size, np.int32),
        )

    def shortest(self, centre: int, steps: int, effort: Effort) -> tuple[Lists, int | None]:
        """The heaviest ring of each class that has one of the least length, heaviest first.

        Lengths above 4 get `steps` in all. If those run out, give no ring, and the last length
        that is known to have none.
        """
        length, rows = 4, 1024
        effort.allow(UNLIMITED)
        while True:
            shortlist = Shortlist.empty(rows, length)
            may_be_longer = effort.run(_search, self, centre, shortlist)
            if effort.is_spent:
                effort.allow(UNLIMITED)
                return Lists.of([]), length - 1
            if shortlist.is_full:
                rows *= 16
            elif (rings := shortlist.cycles()).number or not may_be_longer:
                effort.allow(UNLIMITED)
                return rings, None
            else:
                if length == 4:
                    effort.allow(steps)
                length += 1


@kernel
def _search(search: RingSearch, centre: int, shortlist: Shortlist, meter: np.ndarray) -> bool:
    """Shortlist the rings of one length, and say whether there may be longer ones."""
    length = shortlist.cliques.shape[1]
    queued, reached_all = _find_ways_back(search, centre, length - 2, meter)
    may_be_longer = _follow_paths(search, centre, np.empty((length, 4), np.int64), shortlist, meter)
    for index in range(queued):
        search.ways_back[search.queue[index, 0]] = FAR
    search.ways_back[centre] = FAR
    return may_be_longer or not reached_all


@inlined
def _find_ways_back(
    search: RingSearch, centre: int, radius: int, meter: np.ndarray
) -> tuple[int, bool]:
    """Fill in `ways_back` up to `radius`. Say how much of the queue is used, and if that is all.

    A way back passes just one neighbour of the centre, since a second would have a chord.
    """
    starts, nodes, _ = search.neighbours
    ways, queue, queued, head = search.ways_back, search.queue, 1, 0
    ways[centre, NEAREST], queue[0, 0], queue[0, 1], queue[0, 2] = 0, centre, 0, 0
    while head < queued and queue[head, 1] < radius:
        node, distance, label = queue[head, 0], queue[head, 1] + 1, queue[head, 2]
        head += 1
        spend(meter, 3 * (starts[node + 1] - starts[node]))
        for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            other, further = nodes[entry], label ^ search.labels[entry]
            if ways[other, NEAREST] == FAR:
                ways[other, NEAREST], ways[other, NEAREST_LABEL] = distance, further
            elif ways[other, NEAREST] < 2 or ways[other, NEAREST_LABEL] == further:
                continue
            elif ways[other, OTHER] == FAR:
                ways[other, OTHER] = distance
            else:
                continue
            queue[queued, 0], queue[queued, 1], queue[queued, 2] = other, distance, further
            queued += 1
    return queued, head == queued


@inlined
def _follow_paths(
    search: RingSearch, centre: int, path: np.ndarray, shortlist: Shortlist, meter: np.ndarray
) -> bool:
    """Go depth first along paths without chords. Say whether one was given up as too long."""
    starts, nodes, _ = search.neighbours
    ways, length, depth, too_long = search.ways_back, len(path), 0, False
    path[0, NODE], path[0, ENTRY], path[0, LABEL], path[0, WEIGHT] = centre, starts[centre], 0, 0
    while depth >= 0:
        entry = path[depth, ENTRY]
        if entry == starts[path[depth, NODE] + 1] or spend(meter, 4) or not has_room(shortlist):
            depth -= 1
            if depth > 0:
                _mark_beside(search, path[depth, NODE], -1, meter)
            continue
        path[depth, ENTRY] += 1
        node, label = nodes[entry], path[depth, LABEL] ^ search.labels[entry]
        weight = path[depth, WEIGHT] + search.weights[entry]
        if depth:
            is_new = ways[node, NEAREST_LABEL] != label
            left = ways[node, NEAREST] if is_new else ways[node, OTHER]
            if node == centre or node == path[1, NODE] or search.beside[node] or left == FAR:
                continue
            if depth + 1 + left > length:
                too_long = True
                continue
            if left == 1:
                if depth + 2 == length and node < path[1, NODE]:  # each ring in one direction
                    _offer_ring(search, path, depth, node, label, weight, shortlist)
                continue
            _mark_beside(search, path[depth, NODE], 1, meter)
        depth += 1
        path[depth, NODE], path[depth, ENTRY] = node, starts[node]
        path[depth, LABEL], path[depth, WEIGHT] = label, weight
    return too_long


@inlined
def _mark_beside(search: RingSearch, node: int, change: int, meter: np.ndarray) -> None:
    starts = search.neighbours.starts
    for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
        search.beside[search.neighbours.nodes[entry]] += change
    spend(meter, starts[node + 1] - starts[node])


@inlined
def _offer_ring(
    search: RingSearch,
    path: np.ndarray,
    depth: int,
    last: int,
    label: int,
    weight: int,
    shortlist: Shortlist,
) -> None:
    """Close the path through `last`, a neighbour of the centre."""
    starts, nodes, edges = search.neighbours
    low, high = starts[path[0, NODE]], starts[path[0, NODE] + 1]
    while nodes[low] != last:  # a binary search among falling numbers
        middle = (low + high) >> 1
        low, high = (middle, high) if nodes[middle] >= last else (low, middle)
    row = offer(shortlist, label ^ search.labels[low], depth + 2, weight + search.weights[low])
    if row != NO_ROW:
        for place in range(depth + 1):
            shortlist.cliques[row, place] = edges[path[place, ENTRY] - 1]
        shortlist.cliques[row, depth + 1] = edges[low]
