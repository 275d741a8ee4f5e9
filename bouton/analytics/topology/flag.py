"""The flag complex: every clique up to an order, with its faces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.topology.adjacency import Adjacency, find, from_edges
from bouton.analytics.topology.effort import DONE, TOTAL, Effort, spend
from bouton.analytics.topology.limits import check_order, fitting_counts, refusing
from bouton.analytics.topology.network import Network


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
    """List every clique up to `max_order`, or up to the highest order that has one.

    Raises `TooLargeError`, before listing anything, if they would not fit in memory together with
    the `extra_bytes` that the caller needs for these counts. The order that it suggests is `above`
    lower than the one that fits: holes of order k need the cliques of order k + 1.
    """
    check_order(max_order)

    def size(counts: list[int]) -> int:
        own = sum(number * (12 * order + 48) for order, number in enumerate(counts))
        return own + extra_bytes(counts)

    def check(candidate: Network, effort: Effort) -> None:
        fitting_counts(candidate, max_order, size, effort)

    def work(effort: Effort) -> FlagComplex:
        check(network, effort)
        return _build(network, max_order, effort)

    return refusing(network, work, check, above=above)


def _build(network: Network, max_order: int | None, effort: Effort) -> FlagComplex:
    cliques = [np.arange(network.size, dtype=np.int32)[:, None]]
    weights = [np.zeros(network.size)]
    faces = [np.empty((network.size, 0), np.int32)]
    growth = grow(from_edges(network.size, network.edges), effort)
    spokes = network.weight  # of each clique, the weight of the edges at its last node
    while len(cliques) - 1 != max_order:
        last, new_faces = next(growth)
        if max_order is None and not len(last):
            break
        parent = new_faces[:, -1]
        if len(cliques) == 1:
            span = network.weight  # of each clique, the weight between its first and last nodes
        else:
            span = span[new_faces[:, 1]]
            spokes = spokes[new_faces[:, 0]] + span
        cliques.append(np.column_stack([cliques[-1][parent], last]))
        weights.append(weights[-1][parent] + spokes)
        faces.append(new_faces)
    return FlagComplex(cliques, weights, faces)


def grow(graph: Adjacency, effort: Effort) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, for order 1 and every order after it, each clique's last node and its faces."""
    starts, last = graph.starts, graph.targets
    first = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
    faces = np.column_stack([last, first])
    while True:
        yield last, faces
        ends = np.zeros(len(last) + 1, np.int64)
        stage = f"Listing order {faces.shape[1]}"
        effort.call(stage, _extend, starts, last, faces, ends, last[:0], faces[:0])
        grown = np.empty(ends[-1], np.int32), np.empty((ends[-1], faces.shape[1] + 1), np.int32)
        effort.call(stage, _extend, starts, last, faces, ends, *grown)
        starts, (last, faces) = ends, grown


@kernel
def _extend(
    starts: np.ndarray,
    last: np.ndarray,
    faces: np.ndarray,
    ends: np.ndarray,
    new_last: np.ndarray,
    new_faces: np.ndarray,
    meter: np.ndarray,
) -> None:
    """Add to each clique every node that extends both its first face and its last."""
    order, total = faces.shape[1] - 1, 0
    for clique in range(len(faces)):
        head, tail = faces[clique, 0], faces[clique, order]
        left, right = starts[head], starts[tail]
        meter[DONE], meter[TOTAL] = clique, len(faces)
        if spend(meter, 10 + 2 * (starts[head + 1] - left + starts[tail + 1] - right)):
            return
        while left < starts[head + 1] and right < starts[tail + 1]:
            a, b = last[left], last[right]
            if a == b:
                if len(new_last):
                    new_last[total] = a
                    new_faces[total, 0], new_faces[total, order] = left, right
                    new_faces[total, order + 1] = clique
                    for column in range(1, order):
                        face = faces[clique, column]
                        new_faces[total, column] = find(last, starts[face], starts[face + 1], a)
                total += 1
            left += a <= b
            right += b <= a
        ends[clique + 1] = total
