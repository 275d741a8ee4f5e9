"""Cells that are wired alike: the cosine of their synapses with each type of partner."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from bouton.subgraph import Wiring

FEW = 20_000_000
"""Up to this many pairs of cells are compared at once, which is sooner done than numba loaded."""


def profiles(wiring: Wiring, group: np.ndarray, groups: int) -> csr_array:
    """Describe each cell by log(1 + synapses) with each type of partner, outputs and inputs apart.

    Parameters
    ----------
    wiring
        The connections.
    group
        Each cell's type as a number below `groups`, or -1 if it does not count as a partner.
    groups
        The number of types.

    Returns
    -------
    scipy.sparse.csr_array
        A row a cell, of length 1 or empty, so that the product of two rows is their cosine.

    References
    ----------
    Schlegel et al. 2024, Nature 634: 139.

    Examples
    --------
    >>> wiring = Wiring(3, np.array([0, 1]), np.array([2, 2]), np.array([5, 9]))
    >>> rows = profiles(wiring, np.array([0, 0, 1]), 2)
    >>> (rows @ rows.T).toarray().round(6).tolist()
    [[1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
    """
    from scipy.sparse import hstack

    typed = np.flatnonzero(group >= 0).astype(np.int32)
    ones = np.ones(len(typed), np.float32)
    is_of_type = csr_array((ones, (typed, group[typed].astype(np.int32))), (wiring.size, groups))
    weights = wiring.matrix_of(wiring.weight.astype(np.float32))
    rows = hstack([weights @ is_of_type, (is_of_type.T.tocsr() @ weights).T.tocsr()], format="csr")
    np.log1p(rows.data, out=rows.data)
    owner = np.repeat(np.arange(wiring.size), np.diff(rows.indptr))
    rows.data /= np.sqrt(np.bincount(owner, rows.data**2))[owner].astype(np.float32)
    return rows


def nearest(
    sources: csr_array, targets: csr_array, top: int, own: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Find the `top` rows of `targets` with the greatest cosine to each row of `sources`, exactly.

    Parameters
    ----------
    sources, targets
        Rows of `profiles`.
    top
        How many to find for each source.
    own
        For each source, a row of `targets` to pass over since it is the same cell, or -1.

    Returns
    -------
    rows, similarities
        A row a source, the most alike first, and among equals the earlier. Where fewer than `top`
        share any partner with it, the rest have the similarity 0.

    Examples
    --------
    >>> cells = csr_array(np.array([[1, 0], [0.6, 0.8], [0, 1]], np.float32))
    >>> nearest(cells, cells, 1, own=np.arange(3))[0].tolist()
    [[1], [2], [1]]
    """
    count, top = sources.shape[0], min(top, targets.shape[0])
    own = np.full(count, -1) if own is None else own
    if count * targets.shape[0] > FEW:
        from bouton.analytics.compare.similarity.search import search

        return search(sources, targets, top, own)
    cosines = (targets @ sources.T).T.toarray()
    cosines[np.flatnonzero(own >= 0), own[own >= 0]] = 0
    rows = np.argsort(-cosines, axis=1, kind="stable")[:, :top]
    return rows, np.take_along_axis(cosines, rows, axis=1)


def dendrogram(cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cluster cells by average linkage on 1 − cosine: SciPy's linkage matrix, and its leaves."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = np.maximum(1 - cosines[np.triu_indices(len(cosines), 1)].astype(float), 0)
    merges = linkage(distances, "average")
    return merges, leaves_list(merges)
