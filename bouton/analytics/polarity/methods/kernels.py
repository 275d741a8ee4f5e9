"""Cells as vectors, and ridge regression on connections through the likeness of their ends."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array, sparray

from bouton.analytics.polarity.methods.threads import one_thread
from bouton.analytics.polarity.products import dots, float_matrix
from bouton.subgraph import Wiring

MAX_TRAINING = 4000
"""The most known signs that kernel ridge takes: its system has a row and a column for each."""

_EXACT_ROWS = 1000

Term = tuple[np.ndarray | None, np.ndarray | None]
"""Vectors for presynaptic and for postsynaptic cells. With None, a cell is like itself alone."""


def leading_components(matrix: sparray, rank: int, *, or_all: bool = False) -> np.ndarray:
    """`U Σ` of the singular value decomposition, for the `rank` largest singular values.

    `or_all` keeps them all if at most 1,000 rows have entries.
    """
    rows = csr_array(matrix)
    active = np.flatnonzero(abs(rows).sum(axis=1))
    rows = rows[active]
    if len(active) <= _EXACT_ROWS:
        squares, vectors = np.linalg.eigh((rows @ rows.T).toarray())
        rank = len(active) if or_all else rank
    else:
        from scipy.sparse.linalg import aslinearoperator, eigsh

        start = np.random.default_rng(0).normal(size=len(active))
        product = aslinearoperator(rows) @ aslinearoperator(rows.T)
        squares, vectors = eigsh(product, rank, v0=start, tol=1e-6)
    keep = np.flatnonzero(squares > 1e-12 * squares.max(initial=0))[-rank:]
    result = np.zeros((matrix.shape[0], len(keep)))
    result[active] = vectors[:, keep] * np.sqrt(squares[keep])
    return result


@one_thread()
def kernel_ridge(
    wiring: Wiring, signs: np.ndarray, terms: Sequence[Term], alpha: float
) -> np.ndarray:
    """Scores by ridge on the known signs, with a sum of products of two likenesses as kernel."""
    known = wiring.select(signs != 0)
    system = np.diag(np.full(len(known), float(alpha)))
    for left, right in terms:
        product = _likeness(left, known.pre)
        product *= _likeness(right, known.post)
        system += product
    factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    dual = float_matrix(
        known, cho_solve(factor, signs[signs != 0].astype(float), check_finite=False)
    )
    scores = np.zeros(len(wiring))
    for left, right in terms:
        if left is None:
            scores += dots(wiring, dual @ right, np.asarray(right))
        elif right is None:
            scores += dots(wiring, left, dual.T @ left)
        else:
            scores += dots(wiring, left @ (left.T @ (dual @ right)), right)
    return scores


def _likeness(vectors: np.ndarray | None, cells: np.ndarray) -> np.ndarray:
    distinct, position = np.unique(cells, return_inverse=True)
    among = np.eye(len(distinct)) if vectors is None else vectors[distinct] @ vectors[distinct].T
    return among.take(position, axis=1).take(position, axis=0)
