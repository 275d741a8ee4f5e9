"""Linear influence, split by the signs of the walks that carry it."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from bouton.analytics.circuits.circuit import Circuit
    from bouton.analytics.circuits.paths import Cells

PARTS = ("excitation", "inhibition", "unsigned")


def influence_by_step(
    circuit: Circuit, seed: np.ndarray, steps: int, *, silence: Cells = (), upstream: bool = False
) -> np.ndarray:
    """Sum the products of shares over the walks of each length.

    A walk whose steps all have a sign carries excitation if an even number of them are inhibitory,
    and inhibition otherwise. A walk with a step that has no sign carries unsigned influence.

    Parameters
    ----------
    circuit
        The wiring.
    seed
        A value for each cell: 1 at the sources, and 0 elsewhere.
    steps
        The length of the longest walks.
    silence
        Cells that pass nothing on.
    upstream
        Follow the walks that end at the seed, and sum them by the cell at which they start.

    Returns
    -------
    An array with the axes (step, part, cell). The parts are excitation, inhibition and unsigned.

    Examples
    --------
    >>> from bouton.analytics.circuits.circuit import Circuit
    >>> chain = Circuit.of([0, 1], [1, 2], [1, 1], [1, -1], total=[0, 2, 4])
    >>> influence_by_step(chain, np.array([1.0, 0, 0]), 2)[1, :, 2]
    array([0.   , 0.125, 0.   ])
    """
    speaks = np.ones(circuit.size)
    speaks[np.asarray(silence, int)] = 0
    exciting, inhibiting, unsigned = circuit.shares_by_sign
    spread = _gather if upstream else _scatter
    result = np.zeros((steps + 1, len(PARTS), circuit.size))
    result[0, 0] = seed
    for last, new in pairwise(result):
        sent = last if upstream else last * speaks
        new[:] = spread(exciting, sent)
        new += spread(inhibiting, sent)[[1, 0, 2]]
        new[2] += spread(unsigned, sent.sum(0, keepdims=True))[0]
        if upstream:
            new *= speaks
    return result[1:]


def _gather(shares: csr_array, values: np.ndarray) -> np.ndarray:
    """What each cell's outputs contribute to each row of `values`."""
    return (shares @ values.T).T


def _scatter(shares: csr_array, values: np.ndarray) -> np.ndarray:
    """What each cell receives of each row of `values`. Early on, few cells have anything."""
    active = np.flatnonzero(values.any(0))
    if len(active) < shares.shape[0] // 3:
        shares, values = shares[active], values[:, active]
    return (shares.T @ values.T).T
