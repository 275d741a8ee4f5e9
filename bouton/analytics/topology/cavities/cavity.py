"""One cavity, and many of one order in a few arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import overload

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.topology.cavities.level import Lists


@dataclass(frozen=True)
class Cavity:
    """A cycle of k-cliques that bounds nothing."""

    faces: np.ndarray
    """A row for each of its cliques: the k + 1 nodes."""
    weights: np.ndarray
    """Each clique's weight."""

    @property
    def order(self) -> int:
        return self.faces.shape[1] - 1

    @property
    def length(self) -> int:
        return len(self.faces)

    @property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def nodes(self) -> np.ndarray:
        return np.unique(self.faces)

    @property
    def edges(self) -> np.ndarray:
        """A row for each pair of nodes that share one of its cliques."""
        pairs = np.column_stack(np.triu_indices(self.order + 1, 1))
        return np.array(sorted(set(map(tuple, self.faces[:, pairs].reshape(-1, 2).tolist()))))


@dataclass(frozen=True)
class CavityList(Sequence[Cavity]):
    """Cavities of one order. Cavity i has the cliques from `starts[i]` up to `starts[i + 1]`."""

    starts: np.ndarray
    faces: np.ndarray
    """A row for each clique of each cavity: its nodes, rising."""
    weights: np.ndarray
    """Each of those cliques' weight."""

    @staticmethod
    def of(cycles: Lists, cliques: np.ndarray, weights: np.ndarray) -> CavityList:
        """From cycles that list rows of `cliques` and of their `weights`."""
        rows = np.sort(cycles.owners << 32 | cycles.items) & 0xFFFFFFFF
        return CavityList(cycles.starts, cliques[rows], weights[rows])

    @staticmethod
    def empty(order: int) -> CavityList:
        return CavityList(np.zeros(1, np.int64), np.empty((0, order + 1), np.int32), np.empty(0))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, index: int) -> Cavity: ...
    @overload
    def __getitem__(self, index: slice) -> list[Cavity]: ...
    def __getitem__(self, index: int | slice) -> Cavity | list[Cavity]:
        places = range(len(self))[index]
        if isinstance(places, range):
            return [self[place] for place in places]
        rows = slice(self.starts[places], self.starts[places + 1])
        return Cavity(self.faces[rows], self.weights[rows])

    @property
    def order(self) -> int:
        return self.faces.shape[1] - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def owners(self) -> np.ndarray:
        """For each row of `faces`, its cavity."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def total_weights(self) -> np.ndarray:
        return np.bincount(self.owners, self.weights, len(self))

    @cached_property
    def nodes(self) -> Lists:
        """Each cavity's nodes, rising."""
        return self._distinct(self.owners.repeat(self.order + 1), self.faces.ravel())

    @cached_property
    def nodes_in_turn(self) -> Lists:
        """As `nodes`, but those of a ring are in the order that they are met round it."""
        if self.order != 1:
            return self.nodes
        nodes, _ = self.walk()
        _, first_visits = np.unique(self.owners << 32 | nodes, return_index=True)
        return Lists(self.nodes.starts, nodes[np.sort(first_visits)])

    def walk(self) -> tuple[np.ndarray, np.ndarray]:
        """Go round each cavity of order 1, from its lowest node towards the lower neighbour.

        Return, for each step, the node that it leaves and the row of `faces` that it follows. A
        cycle that is made of several rings is gone round one ring after another.
        """
        return _walk(self.starts, self.faces, int(self.faces.max(initial=0)) + 1)

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """A cavity, and a pair of its nodes, for each pair that share one of its cliques."""
        if self.order == 1:
            return self.owners, self.faces
        pairs = list(combinations(range(self.order + 1), 2))
        ends = self.faces[:, np.array(pairs, np.int64).reshape(-1, 2)].reshape(-1, 2)
        rows = np.unique(np.column_stack([self.owners.repeat(len(pairs)), ends]), axis=0)
        return rows[:, 0], rows[:, 1:]

    def _distinct(self, owners: np.ndarray, items: np.ndarray) -> Lists:
        keys = np.sort(owners << 32 | items)
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return Lists(np.searchsorted(keys >> 32, np.arange(len(self) + 1)), keys.astype(np.int32))


@kernel
def _walk(starts: np.ndarray, edges: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Edge e has the ends 2e and 2e + 1. A node has its `first` end, and each end the `next`."""
    nodes, rows = np.empty(len(edges), np.int32), np.empty(len(edges), np.int64)
    node_at, is_walked = edges.ravel(), np.zeros(len(edges), np.bool_)
    first, next_end = np.full(size, -1, np.int64), np.empty(edges.size, np.int64)
    for cycle in range(len(starts) - 1):
        place, ends = starts[cycle], range(2 * starts[cycle + 1] - 1, 2 * starts[cycle] - 1, -1)
        for end in ends:
            next_end[end], first[node_at[end]] = first[node_at[end]], end
        for row in range(starts[cycle], starts[cycle + 1]):
            end = -1 if is_walked[row] else 2 * row
            while end >= 0:  # Every node has an even number of ends, so this stops where it began.
                nodes[place], rows[place], is_walked[end >> 1] = node_at[end], end >> 1, True
                place, end = place + 1, first[node_at[end ^ 1]]
                while end >= 0 and is_walked[end >> 1]:
                    end = next_end[end]
        for end in ends:
            first[node_at[end]] = -1
    return nodes, rows
