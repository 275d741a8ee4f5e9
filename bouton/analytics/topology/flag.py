"""The flag complex: every clique up to an order, with its faces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.topology.adjacency import Adjacency, find, from_edges
from bouton.analytics.topology.effort import DONE, TOTAL, Effort, spend
from bouton.analytics.topology.limits import check_order, fitting_counts, within_memory
from bouton.analytics.topology.network import Network

PIECE = 1 << 20
"""About how many cliques are listed at a time."""


@dataclass(frozen=True)
class FlagComplex:
    """Lists with an entry for each order from 0 to `max_order`, empty where there is no clique."""

    cliques: list[np.ndarray]
    """A row a clique, int32, in lexicographic order. Nodes rise along a row, or follow the arcs."""
    weights: list[np.ndarray]
    """Each clique's sum of edge weights, float64."""
    faces: list[np.ndarray]
    """`faces[k][i, j]` is the row of `cliques[k - 1]` that is clique i without its j-th node.

    int32. Order 0 has no columns.
    """

    @property
    def max_order(self) -> int:
        return len(self.cliques) - 1

    @property
    def counts(self) -> list[int]:
        return [len(cliques) for cliques in self.cliques]


def flag_complex(
    network: Network,
    max_order: int | None = None,
    *,
    above: int = 0,
    extra_bytes: Callable[[list[int]], int] = lambda counts: 0,
) -> FlagComplex:
    """List every clique up to an order, with its weight and its faces.

    Raises `TooLargeError`, before listing anything, if they would not fit in memory.

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    max_order
        The highest order. By default, the last that has a clique.
    above
        The order that a refusal suggests is this much lower than the one that fits. Holes of order
        k need the cliques of order k + 1.
    extra_bytes
        The memory that the caller needs too, given the clique counts.

    Returns
    -------
    FlagComplex
        Cliques, weights and faces, by order.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> triangle_with_tail = undirected(4, [0, 0, 1, 2], [1, 2, 2, 3], [1, 1, 1, 5])
    >>> flag_complex(triangle_with_tail).cliques[2].tolist()
    [[0, 1, 2]]
    """
    check_order(max_order)

    def size(counts: list[int]) -> int:
        own = sum(number * (12 * order + 48) for order, number in enumerate(counts))
        return own + extra_bytes(counts)

    def check(candidate: Network, effort: Effort) -> None:
        fitting_counts(candidate, max_order, size, effort)

    def work(effort: Effort) -> FlagComplex:
        check(network, effort)
        return list_cliques(network, max_order, effort)

    return within_memory(network, work, check, above=above)


def list_cliques(network: Network, max_order: int | None, effort: Effort) -> FlagComplex:
    """As `flag_complex`, for a caller that has made sure that the cliques fit."""
    cliques = [np.arange(network.size, dtype=np.int32)[:, None]]
    weights = [np.zeros(network.size)]
    faces = [np.empty((network.size, 0), np.int32)]
    growth = cliques_by_order(from_edges(network.size, network.edges), effort)
    spokes = span = network.weight
    while len(cliques) - 1 != max_order:
        last, new_faces = next(growth)
        if max_order is None and not len(last):
            break
        if len(cliques) == 1:
            nodes, weight = network.edges.copy(), network.weight.copy()
        else:
            nodes, weight, spokes, span = _grown(
                cliques[-1], weights[-1], spokes, span, last, new_faces
            )
        cliques.append(nodes)
        weights.append(weight)
        faces.append(new_faces)
    return FlagComplex(cliques, weights, faces)


def cliques_by_order(graph: Adjacency, effort: Effort) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, for order 1 and every order after it, each clique's last node and its faces."""
    size = len(graph.starts) - 1
    first = np.repeat(np.arange(size, dtype=np.int32), np.diff(graph.starts))
    last, faces, below = graph.targets, np.column_stack([graph.targets, first]), size
    while True:
        yield last, faces
        pieces = list(next_order(size, below, last, faces, effort))
        below, (last, faces) = len(last), map(np.concatenate, zip(*pieces, strict=True))
        del pieces


def next_order(
    size: int, below: int, last: np.ndarray, faces: np.ndarray, effort: Effort
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the last nodes and faces of the cliques one order up, a piece at a time.

    The network has `size` nodes, and `below` cliques of the order that `faces` point to.
    """
    starts = np.append(0, np.cumsum(np.bincount(faces[:, -1], minlength=below)))
    stage, width, done = f"Listing order {faces.shape[1]}", faces.shape[1] + 1, 0
    rows = size + min(PIECE, 8 * len(last))
    while True:
        new_last, new_faces = np.empty(rows, np.int32), np.empty((rows, width), np.int32)
        arguments = size, starts, last, faces, done, new_last, new_faces
        done, count = effort.call(stage, _extend, *arguments)
        yield new_last[:count], new_faces[:count]
        if done == len(last):
            return


@kernel
def _grown(
    nodes: np.ndarray,
    weight: np.ndarray,
    spokes: np.ndarray,
    span: np.ndarray,
    last: np.ndarray,
    faces: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The first four arrays for the cliques one order up, which have these `last` and `faces`.

    Of each clique, `spokes` is the weight of the edges at its last node, and `span` that of the
    edge between its first and last nodes.
    """
    count, width = faces.shape
    new_nodes, new_weight = np.empty((count, width), np.int32), np.empty(count)
    new_spokes, new_span = np.empty(count), np.empty(count)
    for clique in range(count):
        parent = np.uint32(faces[clique, width - 1])
        for column in range(width - 1):
            new_nodes[clique, column] = nodes[parent, column]
        new_nodes[clique, width - 1] = last[clique]
        new_span[clique] = span[np.uint32(faces[clique, 1])]
        new_spokes[clique] = spokes[np.uint32(faces[clique, 0])] + new_span[clique]
        new_weight[clique] = weight[parent] + new_spokes[clique]
    return new_nodes, new_weight, new_spokes, new_span


@kernel
def _extend(
    size: int,
    starts: np.ndarray,
    last: np.ndarray,
    faces: np.ndarray,
    done: int,
    new_last: np.ndarray,
    new_faces: np.ndarray,
    meter: np.ndarray,
) -> tuple[int, int]:
    """Add to each clique from `done` on every node that extends both its first face and its last.

    Return how many cliques are done when the new rows might run out, and how many were written.
    """
    order, total, marked = faces.shape[1] - 1, 0, -1
    sibling = np.full(size, -1, np.int32)  # the latest marked clique that ends with each node
    matches = np.empty(size + 1, np.int64)
    meter[TOTAL] = len(faces)
    for clique in range(done, len(faces)):
        head, tail = faces[clique, 0], faces[clique, order]
        begin, end, first, siblings = starts[head], starts[head + 1], starts[tail], starts[tail + 1]
        meter[DONE], count = clique, 0
        if total + min(end - begin, siblings - first) > len(new_last):
            return clique, total
        if tail != marked:
            marked = tail
            for other in range(first, siblings):
                sibling[last[other]] = other
        if end - begin > 16 * (siblings - first):  # a hub: look for the few among its many
            for other in range(first, siblings):
                matches[count] = find(last, begin, end, last[other])
                count += last[matches[count]] == last[other]
        else:
            for entry in range(begin, end):
                matches[np.uint64(count)] = entry
                count += sibling[np.uint32(last[np.uint64(entry)])] >= first
        for entry in matches[:count]:
            node = new_last[total] = last[entry]
            new_faces[total, 0], new_faces[total, order] = entry, sibling[node]
            new_faces[total, order + 1] = clique
            for column in range(1, order):
                face = faces[clique, column]
                new_faces[total, column] = find(last, starts[face], starts[face + 1], node)
            total += 1
        if spend(meter, 10 + 2 * min(end - begin, 16 * (siblings - first)) + 8 * order * count):
            break
    return len(faces), total
