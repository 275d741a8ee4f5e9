"""The weighted graph whose cliques are studied."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bouton.analytics.topology.adjacency import Adjacency, by_degeneracy, from_edges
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

    def without_direction(self) -> Network:
        """Merge the two arcs of each pair, adding their weights."""
        if not self.is_directed:
            return self
        pre, post = self.edges.T
        return Network(
            self.size, *_summed(np.minimum(pre, post), np.maximum(pre, post), self.weight), self
        )


def directed(
    size: int,
    pre: ArrayLike,
    post: ArrayLike,
    weight: ArrayLike | None = None,
    min_weight: float = 0,
) -> Network:
    """Sum repeated arcs, drop loops, and keep the arcs of at least `min_weight`.

    Every node is kept. An arc of weight 0 is no connection. With no `weight`, each row counts 1.
    """
    pre, post = np.asarray(pre), np.asarray(post)
    weight = np.ones(pre.shape) if weight is None else np.asarray(weight, np.float64)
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
    kept = (pre != post) & (weight > 0)
    return Network(int(size), *_summed(pre[kept], post[kept], weight[kept])).at_least(min_weight)


def undirected(
    size: int,
    pre: ArrayLike,
    post: ArrayLike,
    weight: ArrayLike | None = None,
    min_weight: float = 0,
) -> Network:
    """As `directed`, then drop direction, adding the weights of a pair's remaining arcs."""
    return directed(size, pre, post, weight, min_weight).without_direction()


def _summed(
    first: np.ndarray, second: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs in order, each with its total weight."""
    keys = first.astype(np.int64) << 32 | second.astype(np.int64)
    if not (keys[1:] > keys[:-1]).all():
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        keys, weight = keys[starts], np.add.reduceat(weight[order], starts)
    edges = np.empty((len(keys), 2), np.int32)
    edges[:, 0], edges[:, 1] = keys >> 32, keys & 0xFFFFFFFF
    return edges, weight
