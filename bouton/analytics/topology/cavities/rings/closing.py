"""The shortest ring that an edge closes with the edges that came before it."""

import numpy as np

from bouton.analytics.compiled import inlined, kernel
from bouton.analytics.topology.cavities.level import Lists
from bouton.analytics.topology.cavities.rings.neighbours import Neighbours
from bouton.analytics.topology.effort import DONE, TOTAL, spend

NEVER = 2**62
MARK, PARENT, EDGE = range(3)


@kernel
def close_rings(
    neighbours: Neighbours,
    ends: np.ndarray,
    arrivals: np.ndarray,
    edges: np.ndarray,
    longest: int,
    meter: np.ndarray,
) -> tuple[np.ndarray, Lists]:
    """Close a ring of at most `longest` edges for each of `edges`, with edges that arrive earlier.

    An edge whose arrival is NEVER arrives once its ring is closed. Return the edges that have a
    ring, and those rings.
    """
    size = len(neighbours.starts) - 1
    trees, queues = np.full((size, 3), -1, np.int64), np.empty((2, size), np.uint32)
    closed, starts, items = np.zeros(len(edges), np.bool_), [0], [np.int32(0)][:0]
    meter[TOTAL] = len(edges)
    for index, edge in enumerate(edges):
        meter[DONE] = index
        one, other, bridge = _meet(neighbours, ends, arrivals, edge, longest, trees, queues, meter)
        if bridge >= 0:
            items.append(np.int32(edge))
            items.append(np.int32(bridge))
            for node in (one, other):
                while trees[node, PARENT] != node:
                    items.append(np.int32(trees[node, EDGE]))
                    node = trees[node, PARENT]
            starts.append(len(items))
            closed[index], arrivals[edge] = True, arrivals[edge] % NEVER
        if spend(meter, 10):
            break
    return edges[closed], Lists(np.array(starts), np.array(items, np.int32))


@inlined
def _meet(
    neighbours: Neighbours,
    ends: np.ndarray,
    arrivals: np.ndarray,
    edge: int,
    longest: int,
    trees: np.ndarray,
    queues: np.ndarray,
    meter: np.ndarray,
) -> tuple[int | np.int64, ...]:
    """Grow a tree from each end of `edge`, a layer of the smaller one at a time, until they touch.

    Return the two nodes at which they do and the edge between those, or −1 for each.
    """
    starts = neighbours.starts
    for side in range(2):
        end = ends[edge, side]
        queues[side, 0], trees[end, MARK], trees[end, PARENT] = end, 2 * edge + side, end
    # Of the tree that grows next, and of the other: its last layer, and the edges at that layer.
    side, first, last, reach = 0, 0, 1, starts[ends[edge, 0] + 1] - starts[ends[edge, 0]]
    waiting = (0, 1, starts[ends[edge, 1] + 1] - starts[ends[edge, 1]])
    for _ in range(longest - 1):
        if waiting[2] < reach:
            side, (first, last, reach), waiting = 1 - side, waiting, (first, last, reach)
        if first == last:
            break
        spend(meter, 3 * reach)
        layer, first, reach = queues[side, first:last], last, 0
        for node in layer:
            for entry in range(starts[node], starts[node + 1]):
                other, through = neighbours.nodes[entry], neighbours.edges[entry]
                if trees[other, MARK] == 2 * edge + side or arrivals[through] >= arrivals[edge]:
                    continue
                if trees[other, MARK] == 2 * edge + 1 - side:
                    return np.int64(node), np.int64(other), np.int64(through)
                trees[other, MARK], queues[side, last] = 2 * edge + side, other
                trees[other, PARENT], trees[other, EDGE] = node, through
                last, reach = last + 1, reach + starts[other + 1] - starts[other]
    return -1, -1, -1
