"""Matrix products at the connections only, which every score is made of."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from bouton.subgraph import Wiring

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CHUNK = 1 << 13  # pairs whose gathered rows stay in the cache
_DIGITS = 11


def float_matrix(wiring: Wiring, values: np.ndarray) -> csr_array:
    """A copy of a value a connection, as a matrix with a row for each presynaptic cell."""
    return wiring.matrix_of(values.astype(float))


def dots(wiring: Wiring, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The entries of `left @ right.T` at the connections, without forming that product."""
    left, right = np.ascontiguousarray(left, float), np.ascontiguousarray(right, float)
    products = np.empty(len(wiring))
    for start in range(0, len(wiring), _CHUNK):
        part = slice(start, start + _CHUNK)
        rows = left.take(wiring.pre[part], axis=0), right.take(wiring.post[part], axis=0)
        np.einsum("ij,ij->i", *rows, out=products[part])
    return products


def connected_cells(wiring: Wiring) -> tuple[Wiring, np.ndarray]:
    """The same connections among only the cells that have one, and those cells' old numbers."""
    cells, ends = np.unique(np.append(wiring.pre, wiring.post), return_inverse=True)
    return Wiring(len(cells), ends[: len(wiring)], ends[len(wiring) :], wiring.weight), cells


def round_scores(scores: np.ndarray) -> np.ndarray:
    """Round away the arithmetic's noise, so that equal scores tie and a zero abstains."""
    largest = max(scores.max(initial=0), -scores.min(initial=0))
    return scores.round(_DIGITS - int(np.ceil(np.log10(largest)))) + 0.0 if largest else scores
