"""The shortest basis of order 1, which is exact.

Rank the nodes. Take a cycle, its first node, and a tree of best paths from that node through later
ones. The cycle is the sum of the rings that its edges close with the tree, and none of those is
worse than it is. So a greedy choice among all such rings (Horton's candidates) is a best basis.
"""

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.cavities.classes import Classes, add_row
from bouton.analytics.topology.cavities.level import Level, Lists, rows_holding
from bouton.analytics.topology.effort import DONE, TOTAL, Effort, spend

BATCH = 1 << 22
"""The edges of all the candidates that are held at once."""

DEPTH, EDGE, BRANCH, HEFT = range(4)
UNSEEN, SPENT = -1, -2


def shortest_rings(level: Level, classes: Classes, effort: Effort) -> list[np.ndarray]:
    """Go by rising length, so that the long searches have only a few classes left to look for."""
    edges_at = rows_holding(level.nodes, level.node_count)
    degrees = np.diff(edges_at.starts)
    roots = np.empty(level.node_count, np.int64)
    _rank(level, edges_at, np.argsort(-degrees, kind="stable"), degrees, roots)
    basis: list[np.ndarray] = []
    least = 4
    while classes.rank:
        best, most = _best_rings(level, edges_at, roots, classes, least, effort)
        rings = Lists.of(best)
        kept, classes = classes.modulo(rings, np.arange(len(rings.starts) - 1), effort)
        basis += rings.pick(kept)
        least = most + 1
    return basis


def _best_rings(
    level: Level,
    edges_at: Lists,
    roots: np.ndarray,
    classes: Classes,
    least: int,
    effort: Effort,
) -> tuple[list[np.ndarray], int]:
    """The greedy choice among the candidates from length `least`, and the last length covered.

    It covers as many lengths as fit one batch, or one length in as many batches as that takes.
    """
    best: list[np.ndarray] = []
    most, done, room = least + (least - 4) // 2, 0, min(BATCH, 64 * len(level.nodes))
    paths = np.empty((level.node_count, classes.labels.shape[1]), np.int64)
    while done < len(roots):
        held = Lists.of(best)
        fit = room // least if most == least else min(room // least, 4 * classes.rank + 10_000)
        starts = np.concatenate([held.starts, np.empty(fit, np.int64)])
        items = np.concatenate([held.items, np.empty(fit * most, np.int32)])
        tree = np.full((level.node_count, 4), UNSEEN, np.int64)
        tree[roots[:done], DEPTH] = SPENT
        arguments = (level, edges_at, roots, done, classes.labels, least, most, tree, paths)
        reached, count = effort.call(
            f"Searching order 1, length {least}",
            _candidates,
            *arguments,
            Lists(starts, items),
            len(best),
        )
        if reached < len(roots) and most > least:
            most = (least + most) // 2
            continue
        rings = Lists(starts[: count + 1], items)
        best = rings.pick(classes.independent(rings, level.ranking(rings), effort))
        done, room = reached, room if reached > done else 2 * room
    return best, most


@kernel
def _rank(
    level: Level, edges_at: Lists, busiest: np.ndarray, degrees: np.ndarray, roots: np.ndarray
) -> None:
    """Rank the busiest node next, unless one has a single edge left: no ring runs through that.

    `roots` is also the queue. A node is in it once its degree is under 2.
    """
    size = scanned = 0
    for node in range(len(roots)):
        if degrees[node] < 2:
            roots[size] = node
            size += 1
    for head in range(len(roots)):
        if head == size:
            while degrees[busiest[scanned]] < 2:
                scanned += 1
            roots[size], degrees[busiest[scanned]] = busiest[scanned], 0
            size += 1
        for entry in range(edges_at.starts[roots[head]], edges_at.starts[roots[head] + 1]):
            other = _across(level, np.int64(edges_at.items[entry]), roots[head])
            degrees[other] -= 1
            if degrees[other] == 1:
                roots[size] = other
                size += 1


@kernel
def _candidates(
    level: Level,
    edges_at: Lists,
    roots: np.ndarray,
    done: int,
    labels: np.ndarray,
    least: int,
    most: int,
    tree: np.ndarray,
    paths: np.ndarray,
    rings: Lists,
    count: int,
    meter: np.ndarray,
) -> tuple[int, int]:
    """Append rings that bound nothing. Return the first root that did not fit, and the count."""
    queue = np.empty(len(roots), np.int64)
    meter[TOTAL] = len(roots)
    for index in range(done, len(roots)):
        queue[0], meter[DONE], before = roots[index], index, count
        size = _grow_tree(level, edges_at, labels, most // 2, tree, paths, queue)
        for node in queue[1:size]:
            if 2 * tree[node, DEPTH] >= most:
                break
            for entry in range(edges_at.starts[node], edges_at.starts[node + 1]):
                edge = np.int64(edges_at.items[entry])
                other = _across(level, edge, node)
                length = tree[node, DEPTH] + tree[other, DEPTH] + 1
                if (
                    least <= length <= most
                    and (tree[node, DEPTH], node) < (tree[other, DEPTH], other)
                    and tree[node, BRANCH] != tree[other, BRANCH]
                    and _is_hole(labels, edge, paths, node, other)
                ):
                    if count + 1 == len(rings.starts):
                        return index, before
                    _write_ring(level, tree, edge, rings, count)
                    count += 1
        for node in queue[:size]:
            tree[node, DEPTH] = UNSEEN
        tree[roots[index], DEPTH] = SPENT
        if spend(meter, size):
            break
    return len(roots), count


@step
def _across(level: Level, edge: int, node: int) -> int:
    return level.nodes[edge, 0] + level.nodes[edge, 1] - node


@step
def _grow_tree(
    level: Level,
    edges_at: Lists,
    labels: np.ndarray,
    radius: int,
    tree: np.ndarray,
    paths: np.ndarray,
    queue: np.ndarray,
) -> int:
    """Find the heaviest shortest path from `queue[0]` to each node near it, and its label."""
    tree[queue[0], DEPTH] = tree[queue[0], HEFT] = 0
    head, size = 0, 1
    while head < size:
        node, depth = queue[head], tree[queue[head], DEPTH]
        head += 1
        for word in range(paths.shape[1]):
            paths[node, word] = 0
        if depth:
            parent = _across(level, tree[node, EDGE], node)
            tree[node, BRANCH] = tree[parent, BRANCH] if depth > 1 else node
            add_row(paths[node], paths, parent)
            add_row(paths[node], labels, tree[node, EDGE])
        if depth == radius or (depth == 1 and size == 2):  # a ring leaves its root by two edges
            continue
        for entry in range(edges_at.starts[node], edges_at.starts[node + 1]):
            edge = np.int64(edges_at.items[entry])
            other, heft = _across(level, edge, node), tree[node, HEFT] + level.heft[edge]
            if tree[other, DEPTH] == UNSEEN:
                tree[other, DEPTH], tree[other, HEFT], queue[size] = depth + 1, -1, other
                size += 1
            if tree[other, DEPTH] == depth + 1 and heft > tree[other, HEFT]:
                tree[other, EDGE], tree[other, HEFT] = edge, heft
    return size


@step
def _is_hole(labels: np.ndarray, edge: int, paths: np.ndarray, node: int, other: int) -> bool:
    differs = 0
    for word in range(labels.shape[1]):
        differs |= labels[edge, word] ^ paths[node, word] ^ paths[other, word]
    return differs != 0


@step
def _write_ring(level: Level, tree: np.ndarray, edge: int, rings: Lists, count: int) -> None:
    end = rings.starts[count]
    rings.items[end] = edge
    for side in range(2):
        node = np.int64(level.nodes[edge, side])
        while tree[node, DEPTH]:
            end += 1
            rings.items[end] = tree[node, EDGE]
            node = _across(level, tree[node, EDGE], node)
    rings.starts[count + 1] = end + 1
