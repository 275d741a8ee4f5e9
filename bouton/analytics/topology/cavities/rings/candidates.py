"""Horton's candidates: a few rings among which a best basis of order 1 is sure to lie.

Rank the nodes. Take a cycle, its first node (the root), and a tree of best paths from the root
through later nodes. The cycle is the sum of the rings that its edges close with the tree, and none
of those is worse than it is. So only such rings need be tried.
"""

from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import inlined, kernel
from bouton.analytics.topology.cavities.rings.neighbours import Neighbours
from bouton.analytics.topology.cavities.shortlist import NO_ROW, Shortlist, has_room, offer
from bouton.analytics.topology.effort import DONE, TOTAL, Effort, spend

WEIGHT, LABEL, PARENT, EDGE, BRANCH = range(5)
UNSEEN = -1


class _Graph(NamedTuple):
    """Nodes are numbered by rank. `weights` and `labels` have a value for each entry."""

    neighbours: Neighbours
    weights: np.ndarray
    labels: np.ndarray


def find_candidates(
    size: int,
    edges: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    least: int,
    shortlist: Shortlist,
    effort: Effort,
) -> None:
    """Shortlist the candidates that are holes, from the length `least` to the longest that fits.

    `labels` is a random cocycle. The search ends early if the effort is spent.
    """
    labels = _thinned(Neighbours.of(edges.astype(np.int32), size), labels.copy())
    ranks, roots = _ranks(size, edges, labels)
    neighbours = Neighbours.of(ranks[edges], size)
    graph = _Graph(neighbours, weights[neighbours.edges], labels[neighbours.edges])
    done = 0
    while True:
        done = effort.run(_search, graph, done, roots, least, shortlist)
        if not shortlist.is_full:
            return
        shortlist.drop_worse_half()


def _ranks(size: int, edges: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, int]:
    """Each node's rank, and how many of the first nodes must be roots.

    Hubs come first, so that no later search crosses them. But every hole has an edge with a label,
    so where those are few it is quicker to start from one end of each, and from nowhere else.
    """
    labelled = edges[labels != 0]
    degrees = np.bincount(edges.ravel(), minlength=size)
    shares = np.bincount(labelled.ravel(), minlength=size) / degrees.clip(1)
    is_root = np.zeros(size, np.bool_)
    is_root[np.where(shares[labelled[:, 0]] >= shares[labelled[:, 1]], *labelled.T)] = True
    one, other = degrees[edges.T]
    from_one, from_other = is_root[edges.T]
    from_all = np.minimum(one, other)
    from_ends = np.where(from_one & from_other, from_all, from_one * other + from_other * one)
    if from_all.sum() < from_ends.sum():
        is_root[:] = True
    ranks = np.empty(size, np.int32)
    ranks[np.lexsort((-degrees, ~is_root))] = np.arange(size)
    return ranks, int(is_root.sum())


@kernel
def _thinned(neighbours: Neighbours, labels: np.ndarray) -> np.ndarray:
    """Give fewer edges a label. Adding one to all the edges at a node changes no ring's XOR."""
    for _ in range(2):
        for node in range(len(neighbours.starts) - 1):
            edges = neighbours.edges[neighbours.starts[node] : neighbours.starts[node + 1]]
            commonest = lead = 0  # Boyer and Moore's vote
            for edge in edges:
                commonest = commonest if lead else labels[edge]
                lead += 1 if labels[edge] == commonest else -1
            if commonest:
                gain = 0
                for edge in edges:
                    gain += int(labels[edge] == commonest) - int(labels[edge] == 0)
                if gain > 0:
                    for edge in edges:
                        labels[edge] ^= commonest
    return labels


@kernel
def _search(
    graph: _Graph, done: int, roots: int, least: int, shortlist: Shortlist, meter: np.ndarray
) -> int:
    """Go from the root `done` on, and return the first root that was not finished."""
    size, most = len(graph.neighbours.starts) - 1, shortlist.cliques.shape[1]
    depths, tree = np.full(size, UNSEEN, np.int32), np.empty((size, 5), np.int64)
    queue = np.empty(size, np.uint32)
    meter[TOTAL] = roots
    for root in range(done, roots):
        meter[DONE] = root
        reached, work = _grow_tree(graph, root, most // 2, depths, tree, queue)
        for node in queue[1:reached]:
            if 2 * depths[node] >= most:
                break
            if 2 * depths[node] + 2 >= least:
                work += _close_rings(graph, root, node, least, depths, tree, shortlist)
        for node in queue[:reached]:
            depths[node] = UNSEEN
        if spend(meter, 3 * work) or not has_room(shortlist):
            return root
    return roots


@inlined
def _grow_tree(
    graph: _Graph, root: int, radius: int, depths: np.ndarray, tree: np.ndarray, queue: np.ndarray
) -> tuple[int, int]:
    """Find the heaviest shortest path to each node near the root. Count the nodes, and the work."""
    starts, nodes, edges = graph.neighbours
    queue[0], depths[root], tree[root, WEIGHT], tree[root, LABEL] = root, 0, 0, 0
    head, reached, work = 0, 1, 0
    while head < reached and depths[queue[head]] < radius:
        node, depth = queue[head], depths[queue[head]]
        head += 1
        if depth == 1 and reached == 2:  # a ring leaves its root by two edges
            break
        for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            other, weight = nodes[entry], tree[node, WEIGHT] + graph.weights[entry]
            if other <= root:
                break
            work += 1
            if depths[other] == UNSEEN:
                depths[other], tree[other, WEIGHT], queue[reached] = depth + 1, -1, other
                reached += 1
            if depths[other] == depth + 1 and weight > tree[other, WEIGHT]:
                tree[other, WEIGHT], tree[other, PARENT], tree[other, EDGE] = (
                    weight,
                    node,
                    edges[entry],
                )
                tree[other, LABEL] = tree[node, LABEL] ^ graph.labels[entry]
                tree[other, BRANCH] = tree[node, BRANCH] if depth else other
    return reached, work


@inlined
def _close_rings(
    graph: _Graph,
    root: int,
    node: int,
    least: int,
    depths: np.ndarray,
    tree: np.ndarray,
    shortlist: Shortlist,
) -> int:
    """Offer each hole that an edge from `node` closes with the tree, and count the work."""
    starts, nodes, edges = graph.neighbours
    depth, work = depths[node], 0
    for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
        other = nodes[entry]
        if other <= root:
            break
        work += 1
        length = depth + depths[other] + 1
        if depths[other] < depth + (other < node) or length < least:
            continue
        label = tree[node, LABEL] ^ graph.labels[entry] ^ tree[other, LABEL]
        if label and tree[node, BRANCH] != tree[other, BRANCH]:
            weight = tree[node, WEIGHT] + graph.weights[entry] + tree[other, WEIGHT]
            row = offer(shortlist, label, length, weight)
            if row != NO_ROW:
                shortlist.cliques[row, 0], place = edges[entry], 1
                for end in (np.int64(node), np.int64(other)):
                    while end != root:
                        shortlist.cliques[row, place], end = tree[end, EDGE], tree[end, PARENT]
                        place += 1
    return work
