"""Adjacency lists that point one way."""

from typing import NamedTuple

import numpy as np

from bouton.analytics.topology.kernels import kernel, step


class Adjacency(NamedTuple):
    """Node `v` points to `targets[starts[v]:starts[v + 1]]`, which are in rising order."""

    starts: np.ndarray
    targets: np.ndarray
    nodes: np.ndarray
    """Each node's number in the network."""

    @property
    def widest(self) -> int:
        return int((self.starts[1:] - self.starts[:-1]).max(initial=0))


def from_edges(size: int, edges: np.ndarray) -> Adjacency:
    """The lists of edges that are in lexicographic order."""
    starts = np.zeros(size + 1, np.int64)
    np.cumsum(np.bincount(edges[:, 0], minlength=size), out=starts[1:])
    return Adjacency(starts, np.ascontiguousarray(edges[:, 1]), np.arange(size, dtype=np.int32))


def by_degeneracy(size: int, edges: np.ndarray) -> Adjacency:
    """Renumber nodes by repeatedly taking one of least degree, and point edges to later nodes.

    No list is then longer than the graph's degeneracy, however large its hubs.
    """
    degree = np.bincount(edges.ravel(), minlength=size)
    starts = np.zeros(size + 1, np.int64)
    np.cumsum(degree, out=starts[1:])
    nodes = np.argsort(degree, kind="stable").astype(np.int32)
    first = np.searchsorted(degree[nodes], np.arange(degree.max(initial=0) + 1))
    return Adjacency(*_peel(edges, starts, degree, nodes, first), nodes)


@kernel
def _peel(
    edges: np.ndarray, starts: np.ndarray, degree: np.ndarray, nodes: np.ndarray, first: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Keep `nodes` sorted by remaining degree, with those of degree d from `first[d]` on."""
    size = len(nodes)
    place, free = np.empty(size, np.int64), np.empty(size, np.int64)
    for index in range(size):
        place[nodes[index]] = index
        free[index] = starts[index]
    neighbours = np.empty(2 * len(edges), np.int32)
    for edge in range(len(edges)):
        for side in range(2):
            neighbours[free[edges[edge, side]]] = edges[edge, 1 - side]
            free[edges[edge, side]] += 1

    later_starts, later = np.empty(size + 1, np.int64), np.empty(len(edges), np.int32)
    later_starts[0] = 0
    for index in range(size):
        node = nodes[index]
        later_starts[index + 1] = later_starts[index] + degree[node]
        free[index] = later_starts[index]
        for entry in range(starts[node], starts[node + 1]):
            other = neighbours[entry]
            if place[other] < index:
                later[free[place[other]]] = index
                free[place[other]] += 1
            else:
                front = max(first[degree[other]], index + 1)
                displaced = nodes[front]
                nodes[front], nodes[place[other]] = other, displaced
                place[displaced] = place[other]
                place[other] = front
                first[degree[other]] = front + 1
                degree[other] -= 1
    return later_starts, later


@step
def find(values: np.ndarray, low: int, high: int, value: int) -> int:
    """The place of a value that is among the rising `values[low:high]`."""
    while high - low > 1:
        middle = (low + high) >> 1
        if values[middle] <= value:
            low = middle
        else:
            high = middle
    return low
