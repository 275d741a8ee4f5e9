"""Signed wiring in which each connection is a share of its target's input."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from bouton.errors import InputError
from bouton.subgraph import Wiring

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from bouton.analytics.circuits.steady_state import Rows

AGREEMENT = 0.9
"""Pooled synapses have a sign if at least this share of them has that sign."""
_ARRAYS = ("pre", "post", "weight", "sign", "total")
_OF_A_MATRIX = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Circuit(Wiring):
    """Wiring with signs, and with the totals from which shares follow."""

    sign: np.ndarray
    """1, -1, or 0 for a connection that has no sign."""
    total: np.ndarray
    """Each cell's input synapses, including those that are not among these connections."""

    @classmethod
    def of(
        cls, pre: ArrayLike, post: ArrayLike, weight: ArrayLike, sign: ArrayLike, total: ArrayLike
    ) -> Circuit:
        """Make a circuit from distinct connections in the order of (pre, post).

        Parameters
        ----------
        pre, post, weight, sign
            A value for each connection. A sign of NaN or 0 is none.
        total
            For each cell, its known count of input synapses. Where that is NaN, or less than the
            sum of its inputs here, the sum is taken.

        Returns
        -------
        The circuit.

        Examples
        --------
        >>> Circuit.of([0, 1], [2, 2], [1, 3], [1, -1], total=[0, 0, 10]).shares.data
        array([0.1, 0.3])
        """
        pre, post = np.asarray(pre, np.int32), np.asarray(post, np.int32)
        weight, sign, total = np.asarray(weight, float), np.asarray(sign), np.asarray(total, float)
        if len(weight) and not 0 <= weight.min() <= weight.max() < np.inf:
            raise InputError("A connection's weight is negative or not finite, so it has no share.")
        signs = (sign > 0).astype(np.int8) - (sign < 0)
        total = np.fmax(total, np.bincount(post, weight, len(total)))
        return cls(len(total), pre, post, weight, signs, total)

    def arrays(self) -> dict[str, np.ndarray]:
        """Its fields and its matrices of shares, as arrays that can be saved."""
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        for place, matrix in enumerate([self.shares, self.shares_by_target, *self.shares_by_sign]):
            arrays |= {f"{part}{place}": getattr(matrix, part) for part in _OF_A_MATRIX}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Circuit:
        """The circuit that gave these `arrays`, with none of its matrices computed again."""
        size = len(arrays["total"])
        circuit = cls(size, *(arrays[name] for name in _ARRAYS))
        shares, by_target, *by_sign = (
            csr_array(tuple(arrays[f"{part}{place}"] for part in _OF_A_MATRIX), (size, size))
            for place in range(5)
        )
        vars(circuit).update(
            starts=shares.indptr, shares=shares, shares_by_target=by_target, shares_by_sign=by_sign
        )
        return circuit

    @cached_property
    def shares(self) -> csr_array:
        """Each weight over its target's total, with a row for each presynaptic cell."""
        return self.matrix_of(self.weight / np.where(self.total > 0, self.total, 1)[self.post])

    @cached_property
    def shares_by_target(self) -> csr_array:
        """The shares, with a row for each postsynaptic cell."""
        return self.shares.T.tocsr()

    @cached_property
    def shares_by_sign(self) -> list[csr_array]:
        """The shares of the excitatory, the inhibitory and the unsigned connections."""
        values, parts = self.shares.data, []
        for sign in (1, -1, 0):
            kept = np.flatnonzero(self.sign == sign)
            starts = np.searchsorted(kept, self.starts).astype(np.int32)
            parts.append(csr_array((values[kept], self.post[kept], starts), (self.size,) * 2))
        return parts

    @cached_property
    def input_rows(self) -> tuple[np.ndarray, Rows]:
        """Each cell's inputs, arranged for the steady state."""
        from bouton.analytics.circuits.steady_state import arranged

        return arranged(self.size, self.post, self.pre, self.weight, self.sign)

    @cached_property
    def output_rows(self) -> tuple[np.ndarray, Rows]:
        """Each cell's outputs, arranged in the same way."""
        from bouton.analytics.circuits.steady_state import arranged

        return arranged(self.size, self.pre, self.post, self.weight, self.sign)

    @cached_property
    def stable_scale(self) -> float:
        """What the weights are multiplied by, so that a steady state exists."""
        from bouton.analytics.circuits.steady_state import stable_scale

        return stable_scale(self)

    def connection(self, pre: int, post: int) -> int:
        """The place of the connection between two cells, which must exist."""
        start = self.starts[pre]
        return int(start + self.post[start : self.starts[pre + 1]].searchsorted(post))

    def pooled(self, group: np.ndarray) -> tuple[Circuit, np.ndarray]:
        """Sum the weights and totals of groups of cells, such as types, numbered from 0.

        Returns the circuit among the groups, and for each of its connections a row with the
        excitatory, inhibitory and unsigned synapses. It has a sign if 90% of them have that sign.
        """
        size = int(group.max(initial=-1)) + 1
        cells = np.arange(self.size + 1, dtype=np.int32)
        member = csr_array((np.ones(self.size), group.astype(np.int32), cells), (self.size, size))
        # With three columns for each group, one for each sign, a pair's sums lie side by side.
        column = 3 * member.indices[self.post] + np.array([2, 0, 1], np.int32)[self.sign]
        sums = member.T.tocsr() @ csr_array(
            (self.weight, column, self.starts), (self.size, 3 * size)
        )
        sums = sums.tocsc().tocsr().tocoo()  # which sorts the columns
        post, sign = np.divmod(sums.col, 3)
        first = (np.diff(post, prepend=-1) != 0) | (np.diff(sums.row, prepend=-1) != 0)
        synapses = np.zeros((first.sum(), 3))
        synapses[first.cumsum() - 1, sign] = sums.data
        excitatory, inhibitory, unsigned = synapses.T
        weight = excitatory + inhibitory + unsigned
        agreed = (excitatory / weight >= AGREEMENT) * 1 - (inhibitory / weight >= AGREEMENT)
        total = np.bincount(group, self.total, size)
        return Circuit.of(sums.row[first], post[first], weight, agreed, total), synapses


def in_rows(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of the entries in some rows of a sparse matrix, and which of `rows` has each."""
    first = starts[rows]
    counts = starts[rows + 1] - first
    owner = np.arange(len(rows)).repeat(counts)
    return np.arange(len(owner)) + (first - counts.cumsum() + counts)[owner], owner
