"""Maximal cliques, by Bron and Kerbosch's search with a pivot, from each node in turn."""

from collections.abc import Callable

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.adjacency import Adjacency
from bouton.analytics.topology.effort import Effort, spend
from bouton.analytics.topology.neighbourhoods import (
    add,
    best_connected,
    holds,
    load_link,
    narrow,
    next_bit,
    overlap,
    remove,
    scratch,
)


def search(
    graph: Adjacency,
    order: int | None,
    limit: Callable[[int], int],
    listed: np.ndarray,
    effort: Effort,
) -> list[int]:
    """Count maximal cliques by order, or only those of one `order`.

    Give up once there are more than `limit` of the highest order seen. If `listed` has rows, write
    each clique at the start of one.
    """
    size, widest = len(graph.nodes), graph.widest
    local, link, sets = scratch(graph)
    by_target = np.argsort(graph.targets, kind="stable")
    sources = np.repeat(np.arange(size, dtype=np.int32), np.diff(graph.starts))[by_target]
    source_starts = np.searchsorted(graph.targets[by_target], np.arange(size + 1))
    most = widest + int(np.diff(source_starts).max(initial=0))
    link = np.empty((most + 2) * ((widest + 63) >> 6), np.int64)
    excluded, counts = np.empty((widest + 2, most + 1), np.int32), np.zeros(widest + 1, np.int64)
    arguments = *graph[:2], source_starts, sources, local, link, sets, excluded
    wanted = -1 if order is None else order
    limits = np.array([limit(each) for each in range(widest + 1)], np.int64)
    effort.call("Finding maximal cliques", _search, *arguments, wanted, limits, counts, listed)
    return np.trim_zeros(counts, "b").tolist()


@kernel
def _search(
    starts: np.ndarray,
    targets: np.ndarray,
    source_starts: np.ndarray,
    sources: np.ndarray,
    local: np.ndarray,
    link: np.ndarray,
    sets: np.ndarray,
    excluded: np.ndarray,
    wanted: int,
    limits: np.ndarray,
    counts: np.ndarray,
    listed: np.ndarray,
    meter: np.ndarray,
) -> None:
    """`excluded[depth]` has the rows of `link` that extend the path but were searched before."""
    path, pivots = np.empty(len(excluded), np.int64), np.empty(len(excluded), np.int64)
    barred, found, limit = np.empty(len(excluded), np.int64), 0, limits[0]
    for root in range(len(starts) - 1):
        words = load_link(starts, targets, root, True, local, link, sets, meter)
        first, size = starts[root], starts[root + 1] - starts[root]
        barred[0] = source_starts[root + 1] - source_starts[root]
        _load_earlier(starts, targets, root, sources, source_starts[root], barred[0], local, link)
        for index in range(barred[0]):
            excluded[0, index] = size + index
        path[0], depth = root, 0
        while depth >= 0:
            if spend(meter, 20 + 3 * (size + barred[depth]) * words) or found > limit:
                return
            if size and (wanted < 0 or depth < wanted <= depth + size):
                pivots[depth] = _pivot(sets, depth, link, words, excluded, barred[depth])
            else:
                if not size and not barred[depth] and (wanted < 0 or depth == wanted):
                    if len(listed):
                        for index in range(depth + 1):
                            listed[found, index] = path[index]
                    counts[depth] += 1
                    found, limit = found + 1, min(limit, limits[depth])
                depth -= 1
            while depth >= 0:
                row = depth * words
                node = next_bit(sets, row, words, 0)
                while node >= 0 and holds(link, pivots[depth] * words, node):
                    node = next_bit(sets, row, words, node + 1)
                if node >= 0:
                    size, kept = narrow(sets, row, link, node, words), 0
                    for index in range(barred[depth]):
                        excluded[depth + 1, kept] = excluded[depth, index]
                        kept += holds(link, excluded[depth, index] * words, node)
                    remove(sets, row, node)
                    excluded[depth, barred[depth]] = node
                    barred[depth] += 1
                    depth += 1
                    path[depth], barred[depth] = targets[first + node], kept
                    break
                depth -= 1


@step
def _load_earlier(
    starts: np.ndarray,
    targets: np.ndarray,
    root: int,
    sources: np.ndarray,
    begin: int,
    number: int,
    local: np.ndarray,
    link: np.ndarray,
) -> None:
    """After the rows of `root`'s targets, add one for each of its `number` earlier neighbours."""
    first, count = starts[root], starts[root + 1] - starts[root]
    words = (count + 63) >> 6
    for index in range(count * words, (count + number) * words):
        link[index] = 0
    for index in range(count):
        local[targets[first + index]] = index
    for index in range(number):
        node = sources[begin + index]
        for entry in range(starts[node], starts[node + 1]):
            if local[targets[entry]] >= 0:
                add(link, (count + index) * words, local[targets[entry]])
    for index in range(count):
        local[targets[first + index]] = -1


@step
def _pivot(
    sets: np.ndarray, depth: int, link: np.ndarray, words: int, excluded: np.ndarray, barred: int
) -> int:
    """The candidate or excluded node that is adjacent to the most candidates."""
    best = best_connected(sets, depth * words, link, words)[0]
    highest = overlap(sets, depth * words, link, best, words)
    for index in range(barred):
        node = np.int64(excluded[depth, index])
        degree = overlap(sets, depth * words, link, node, words)
        if degree > highest:
            best, highest = node, degree
    return best
