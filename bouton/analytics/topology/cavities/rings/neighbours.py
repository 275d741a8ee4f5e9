"""Each node's neighbours, with the edges that lead to them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import kernel


class Neighbours(NamedTuple):
    """Node v's entries are those from `starts[v]` up to `starts[v + 1]`, by falling neighbour."""

    starts: np.ndarray
    nodes: np.ndarray
    edges: np.ndarray

    @staticmethod
    def of(ends: np.ndarray, size: int) -> Neighbours:
        """From a row for each edge, with its two nodes."""
        starts = np.append(0, np.cumsum(np.bincount(ends.ravel(), minlength=size)))
        return Neighbours(starts, *_sorted_entries(ends, starts))


@kernel
def _sorted_entries(ends: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """File the edges under their nodes, and then go through the nodes to file them again."""
    unsorted, free = np.empty((ends.size, 2), np.uint32), starts.copy()
    for edge in range(len(ends)):
        for side in range(2):
            node = ends[edge, side]
            unsorted[free[node], 0], unsorted[free[node], 1] = ends[edge, 1 - side], edge
            free[node] += 1
    nodes, edges = np.empty(ends.size, np.uint32), np.empty(ends.size, np.uint32)
    for node in range(len(starts) - 1):
        for entry in range(starts[node], starts[node + 1]):
            other = unsorted[entry, 0]
            free[other] -= 1
            nodes[free[other]], edges[free[other]] = node, unsorted[entry, 1]
    return nodes, edges
