"""The weighted graph whose cliques are studied."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.adjacency import Adjacency, by_degeneracy, find, from_edges
from bouton.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Network:
    """A graph on the nodes 0 to `size` − 1, with no loops and no repeated edges."""

    size: int
    edges: np.ndarray
    """A row an edge, int32, in lexicographic order. Undirected edges have the lower node first."""
    weight: np.ndarray
    """Each edge's weight, float64."""
    arcs: Network | None = None
    """The directed network that an undirected one was made from."""

    @property
    def is_directed(self) -> bool:
        return self.arcs is None

    @cached_property
    def forward(self) -> Adjacency:
        """The graph in which each clique is met once, by walking along edges only."""
        if self.is_directed:
            return from_edges(self.size, self.edges)
        return by_degeneracy(self.size, self.edges)

    def at_least(self, min_weight: float) -> Network:
        """Keep the arcs of at least `min_weight`. Direction is dropped after that, if at all."""
        if np.isnan(min_weight):
            raise InputError("The least weight must be a number.")
        if self.arcs is not None:
            return self.arcs.at_least(min_weight).without_direction()
        kept = self.weight >= min_weight
        return self if kept.all() else Network(self.size, self.edges[kept], self.weight[kept])

    def rows_of(self, pairs: np.ndarray) -> np.ndarray:
        """The row of `edges` that holds each pair of nodes, or −1."""
        return _rows_of(*from_edges(self.size, self.edges)[:2], pairs.astype(np.int32))

    def strongest_arcs(self) -> np.ndarray:
        """For each edge, the highest least weight at which it is there: its heavier arc's."""
        if self.arcs is None:
            return self.weight
        return _summed(self.size, self.arcs.edges, self.arcs.weight, True, True)[1]

    def without_direction(self) -> Network:
        """Merge the two arcs of each pair, adding their weights."""
        if not self.is_directed:
            return self
        edges, weight = _summed(self.size, self.edges, self.weight, True, False)
        return Network(self.size, edges, weight, self)


def directed(
    size: int,
    pre: ArrayLike,
    post: ArrayLike,
    weight: ArrayLike | None = None,
    min_weight: float = 0,
) -> Network:
    """Sum repeated arcs, drop loops, and keep the arcs of at least `min_weight`.

    Parameters
    ----------
    size
        The number of nodes. Every one is kept, with or without partners.
    pre, post
        Each arc's two nodes, numbered from 0.
    weight
        Each arc's weight, or 1 if not given. An arc of weight 0 is no connection.
    min_weight
        The least weight of an arc that is kept, after repeats are summed.

    Returns
    -------
    Network
        A directed network.

    Examples
    --------
    >>> directed(3, [0, 0, 1, 2], [1, 1, 0, 2]).edges.tolist()
    [[0, 1], [1, 0]]
    """
    pre, post = np.asarray(pre), np.asarray(post)
    weight = np.ones(pre.shape) if weight is None else np.array(weight, np.float64)
    if pre.ndim != 1 or not pre.shape == post.shape == weight.shape:
        raise InputError("pre, post and weight must be one-dimensional and of one length.")
    if not 0 <= size < 2**31:
        raise InputError(f"The number of nodes must be from 0 to 2³¹ − 1, not {size}.")
    if len(pre):
        for ends in (pre, post):
            if ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= size:
                raise InputError(f"pre and post must be whole numbers from 0 to {size - 1}.")
        if not 0 <= weight.min() <= weight.max() < np.inf:
            raise InputError("Weights must be finite and not negative. Pass their absolute values.")
    pairs = np.empty((len(pre), 2), np.int32)
    pairs[:, 0], pairs[:, 1] = pre, post
    network = Network(int(size), *_summed(int(size), pairs, weight, False, False))
    return network.at_least(min_weight) if min_weight else network


def undirected(
    size: int,
    pre: ArrayLike,
    post: ArrayLike,
    weight: ArrayLike | None = None,
    min_weight: float = 0,
) -> Network:
    """As `directed`, then drop direction, adding the weights of a pair's remaining arcs.

    Parameters
    ----------
    size
        The number of nodes. Every one is kept, with or without partners.
    pre, post
        Each arc's two nodes, numbered from 0.
    weight
        Each arc's weight, or 1 if not given. An arc of weight 0 is no connection.
    min_weight
        The least weight of an arc that is kept, after repeats are summed.

    Returns
    -------
    Network
        An undirected network, whose `arcs` are the directed one.

    Examples
    --------
    >>> undirected(2, [0, 1], [1, 0], [5, 3]).weight.tolist()
    [8.0]
    """
    return directed(size, pre, post, weight, min_weight).without_direction()


@kernel
def _rows_of(starts: np.ndarray, targets: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    rows = np.empty(len(pairs), np.int64)
    for index in range(len(pairs)):
        first, second = pairs[index, 0], pairs[index, 1]
        row = find(targets, starts[first], starts[first + 1], second)
        rows[index] = row if row < starts[first + 1] and targets[row] == second else -1
    return rows


@kernel
def _summed(
    size: int, pairs: np.ndarray, weight: np.ndarray, unordered: bool, heaviest: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs in order with their total weights, less loops and weights of 0.

    With `heaviest`, a pair gets the greatest of its weights instead. It is a counting sort by the
    second node and then by the first. Ordered pairs that need no sorting are merged in place.
    """
    places, previous, needed = np.zeros((2, size + 1), np.int64), -1, unordered
    for row in range(len(pairs)):
        first, second = _ends(pairs, row, unordered)
        places[0, first + 1] += 1
        places[1, second + 1] += 1
        key = np.int64(first) << 32 | second
        needed, previous = needed or key < previous, key
    edges, totals = pairs, weight
    if needed:
        for node in range(size):
            places[0, node + 1] += places[0, node]
            places[1, node + 1] += places[1, node]
        by_second = np.empty(len(pairs), np.uint32)
        for row in range(len(pairs)):
            second = _ends(pairs, row, unordered)[1]
            by_second[places[1, second]] = row
            places[1, second] += 1
        edges, totals = np.empty((len(pairs), 2), np.int32), np.empty(len(pairs), np.float64)
        for source in by_second:
            first, second = _ends(pairs, np.int64(source), unordered)
            place = np.uint64(places[0, first])
            edges[place, 0], edges[place, 1], totals[place] = first, second, weight[source]
            places[0, first] += 1
    kept, previous = 0, -1
    for row in range(len(edges)):
        first, second, amount = edges[row, 0], edges[row, 1], totals[row]
        key = np.int64(first) << 32 | second
        if key == previous:
            before = totals[kept - 1]
            totals[kept - 1] = max(before, amount) if heaviest else before + amount
        elif first != second and amount > 0:
            edges[kept, 0], edges[kept, 1], totals[kept] = first, second, amount
            kept, previous = kept + 1, key
    return edges[:kept], totals[:kept]


@step
def _ends(pairs: np.ndarray, row: int, unordered: bool) -> tuple[np.uint32, np.uint32]:
    first, second = np.uint32(pairs[row, 0]), np.uint32(pairs[row, 1])
    change = (first ^ second) & -np.int64(unordered & (first > second))
    return np.uint32(first ^ change), np.uint32(second ^ change)
