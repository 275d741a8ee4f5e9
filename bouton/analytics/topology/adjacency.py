"""Adjacency lists that point one way."""

from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import kernel, step


class Adjacency(NamedTuple):
    """Node `v` points to `targets[starts[v]:starts[v + 1]]`, which are in rising order."""

    starts: np.ndarray
    targets: np.ndarray
    nodes: np.ndarray
    """Each node's number in the network."""
    widest: int
    """The length of the longest list."""


def from_edges(size: int, edges: np.ndarray) -> Adjacency:
    """The lists of edges that are in lexicographic order."""
    starts, lengths = np.zeros(size + 1, np.int64), np.bincount(edges[:, 0], minlength=size)
    lengths.cumsum(out=starts[1:])
    nodes = np.arange(size, dtype=np.int32)
    return Adjacency(starts, edges[:, 1].copy(), nodes, int(lengths.max(initial=0)))


def by_degeneracy(size: int, edges: np.ndarray) -> Adjacency:
    """Renumber nodes by repeatedly taking one of least degree, and point edges to later nodes.

    No list is then longer than the graph's degeneracy, however large its hubs.
    """
    return Adjacency(*_peel(size, edges))


@kernel
def _peel(size: int, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Keep `nodes` sorted by remaining degree, with those of degree d from `first[d]` on."""
    degree, first = np.zeros(size, np.uint32), np.zeros(size + 2, np.uint32)
    for edge in range(len(edges)):
        degree[np.uint32(edges[edge, 0])] += 1
        degree[np.uint32(edges[edge, 1])] += 1
    starts, free = np.zeros(size + 1, np.int64), np.zeros(size, np.int64)
    for node in range(size):
        free[node], starts[node + 1] = starts[node], starts[node] + degree[node]
        first[degree[node] + 2] += 1
    for value in range(size):
        first[value + 2] += first[value + 1]
    place, nodes = np.zeros(size, np.uint32), np.empty(size, np.int32)
    for node in range(size):
        place[node] = first[degree[node] + 1]
        nodes[place[node]] = node
        first[degree[node] + 1] += 1
    neighbours = np.empty(2 * len(edges), np.int32)
    for edge in range(len(edges)):
        for side in range(2):
            end = np.uint32(edges[edge, side])
            neighbours[np.uint64(free[end])] = edges[edge, 1 - side]
            free[end] += 1

    later_starts, later, widest = np.zeros(size + 1, np.int64), np.empty(len(edges), np.int32), 0
    for index in range(size):
        taken = np.uint32(nodes[index])
        later_starts[index + 1] = later_starts[index] + degree[taken]
        free[index], widest = later_starts[index], max(widest, degree[taken])
        for entry in range(starts[taken], starts[taken + 1]):
            other = np.uint32(neighbours[np.uint64(entry)])
            if place[other] < index:
                later[np.uint64(free[place[other]])] = index
                free[place[other]] += 1
            else:
                front = np.uint32(max(first[degree[other]], index + 1))
                displaced = np.uint32(nodes[front])
                nodes[front], nodes[place[other]] = other, displaced
                place[displaced] = place[other]
                place[other] = front
                first[degree[other]] = front + 1
                degree[other] -= 1
    return later_starts, later, nodes, widest


@step
def find(values: np.ndarray, low: int, high: int, value: int) -> int:
    """The place of the last of the rising `values[low:high]` that is at most `value`, or `low`."""
    length = high - low
    while length > 1:
        half = length >> 1
        low += half * (values[np.uint64(low + half)] <= value)
        length -= half
    return low
