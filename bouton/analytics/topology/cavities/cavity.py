"""One cavity, and many of one order in a few arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import overload

import numpy as np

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
