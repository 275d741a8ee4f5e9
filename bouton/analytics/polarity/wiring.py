"""Connections as arrays, and the two operations that every score is made of."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bouton.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CHUNK = 1 << 13  # pairs whose gathered rows stay in the cache
_DIGITS = 11


@dataclass(frozen=True)
class Wiring:
    """Distinct connections among `size` cells, in the order of (pre, post).

    Signs and scores are arrays with one value a connection, in which 0 means none.
    """

    size: int
    pre: np.ndarray
    post: np.ndarray
    weight: np.ndarray

    def __post_init__(self) -> None:
        if not len(self.pre) == len(self.post) == len(self.weight):
            raise InputError("pre, post and weight must each have one value a connection.")
        if not len(self):
            return
        pre, post = self.pre, self.post
        if not ((pre[1:] > pre[:-1]) | ((pre[1:] == pre[:-1]) & (post[1:] > post[:-1]))).all():
            raise InputError("Connections must be distinct, and sorted by pre and then by post.")
        if min(pre[0], post.min()) < 0 or max(pre[-1], post.max()) >= self.size:
            raise InputError(f"pre and post must be cell numbers from 0 to {self.size - 1}.")

    def __len__(self) -> int:
        return len(self.pre)

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each cell's outputs begin."""
        cells = np.arange(self.size + 1, dtype=self.pre.dtype)
        return np.searchsorted(self.pre, cells).astype(np.result_type(self.post, np.int32))

    def select(self, keep: np.ndarray) -> Wiring:
        """The connections that a mask or ascending numbers pick, among the same cells."""
        return Wiring(self.size, self.pre[keep], self.post[keep], self.weight[keep])

    def compact(self) -> tuple[Wiring, np.ndarray]:
        """The same connections among only the cells that have one, and those cells' old numbers."""
        cells, ends = np.unique(np.append(self.pre, self.post), return_inverse=True)
        return Wiring(len(cells), ends[: len(self)], ends[len(self) :], self.weight), cells

    def matrix(self, values: np.ndarray) -> csr_array:
        """A value a connection as a matrix, with a row for each presynaptic cell."""
        from scipy.sparse import csr_array

        return csr_array((values.astype(float), self.post, self.starts), (self.size, self.size))

    def dots(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The entries of `left @ right.T` at the connections, without forming that product."""
        left, right = np.ascontiguousarray(left, float), np.ascontiguousarray(right, float)
        dots = np.empty(len(self))
        for start in range(0, len(self), _CHUNK):
            part = slice(start, start + _CHUNK)
            rows = left.take(self.pre[part], axis=0), right.take(self.post[part], axis=0)
            np.einsum("ij,ij->i", *rows, out=dots[part])
        return dots


def round_scores(scores: np.ndarray) -> np.ndarray:
    """Round away the arithmetic's noise, so that equal scores tie and a zero abstains."""
    largest = max(scores.max(initial=0), -scores.min(initial=0))
    return scores.round(_DIGITS - int(np.ceil(np.log10(largest)))) + 0.0 if largest else scores
