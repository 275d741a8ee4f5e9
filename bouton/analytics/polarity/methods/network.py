"""The paper's scores from the known signs `A` alone.

The compiled kernels and SciPy's solvers are imported where they are used, since they are slow to
import and most runs need neither.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from bouton.analytics.polarity.methods.learning import ridge_rules
from bouton.analytics.polarity.products import dots, float_matrix, round_scores
from bouton.subgraph import Wiring

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GCM_ALPHA = 9025.0


def signed_matrix(wiring: Wiring, signs: np.ndarray) -> csr_array:
    """A: the known signs, with a row for each presynaptic cell."""
    known = signs != 0
    return float_matrix(wiring.select(known), signs[known])


def spa(wiring: Wiring, signs: np.ndarray) -> np.ndarray:
    """Score i→j by signed preferential attachment.

    That is i's excitatory outputs times j's excitatory inputs, less the same for inhibition.

    Parameters
    ----------
    wiring, signs
        The connections, and each one's known sign or 0.

    Returns
    -------
    numpy.ndarray
        A score a connection. A positive one suggests excitation, and 0 says nothing.

    Examples
    --------
    Cells 0 and 1 both inhibit cell 2, and cell 0 also inhibits cell 3. What does 1 do to 3?

    >>> wiring = Wiring(4, np.array([0, 0, 1, 1]), np.array([2, 3, 2, 3]), np.ones(4))
    >>> float(spa(wiring, np.array([-1, -1, -1, 0]))[-1])
    -1.0

    References
    ----------
    Harris, Wytock and Kovács 2022, Computational Inference of Synaptic Polarities in Neuronal
    Networks.
    """

    def degrees(ends: np.ndarray) -> np.ndarray:
        counts = np.bincount(ends * np.int64(3) + signs + 1, minlength=3 * wiring.size)
        return counts.reshape(-1, 3)[:, ::2]

    return dots(wiring, degrees(wiring.pre) * [-1, 1], degrees(wiring.post))


def sl2(
    wiring: Wiring, signs: np.ndarray, shared: Literal["outputs", "inputs", "both"] = "both"
) -> np.ndarray:
    """Score i→j by summing the sign products of the paths i→k←j (`A Aᵀ`) and i←k→j (`Aᵀ A`).

    Parameters
    ----------
    wiring, signs
        The connections, and each one's known sign or 0.
    shared
        Whether to count the outputs that i and j share, their inputs, or both.

    Returns
    -------
    numpy.ndarray
        A score a connection. A positive one suggests excitation, and 0 says nothing.

    Examples
    --------
    Cells 0 and 1 both inhibit cell 2, and cell 0 also inhibits cell 3. What does 1 do to 3?

    >>> wiring = Wiring(4, np.array([0, 0, 1, 1]), np.array([2, 3, 2, 3]), np.ones(4))
    >>> float(sl2(wiring, np.array([-1, -1, -1, 0]))[-1])  # they share no partner
    0.0

    References
    ----------
    Harris, Wytock and Kovács 2022, Computational Inference of Synaptic Polarities in Neuronal
    Networks.
    """
    from bouton.analytics.polarity.methods.paths import two_steps

    known = signed_matrix(wiring, signs)
    sides = {"outputs": [known], "inputs": [known.T], "both": [known, known.T]}[shared]
    return np.sum([two_steps(wiring, side, side.T) for side in sides], axis=0)


def sl3(wiring: Wiring, signs: np.ndarray, *, normalised: bool = False) -> np.ndarray:
    """Score i→j by summing the sign products of the paths i→k←l→j, which is `A Aᵀ A`.

    Parameters
    ----------
    wiring, signs
        The connections, and each one's known sign or 0.
    normalised
        Divide each path by the square root of the degrees of k and l.

    Returns
    -------
    numpy.ndarray
        A score a connection. A positive one suggests excitation, and 0 says nothing.

    Examples
    --------
    Cells 0 and 1 both inhibit cell 2, and cell 0 also inhibits cell 3. What does 1 do to 3?

    >>> wiring = Wiring(4, np.array([0, 0, 1, 1]), np.array([2, 3, 2, 3]), np.ones(4))
    >>> float(sl3(wiring, np.array([-1, -1, -1, 0]))[-1])
    -1.0

    References
    ----------
    Harris, Wytock and Kovács 2022, Computational Inference of Synaptic Polarities in Neuronal
    Networks.
    """
    from bouton.analytics.polarity.methods.paths import three_steps

    known = signed_matrix(wiring, signs)
    if not normalised:
        return three_steps(wiring, known, known.T, known)
    inputs, outputs = (np.maximum(abs(known).sum(axis=axis), 1) ** -0.5 for axis in (0, 1))
    return three_steps(wiring, known * inputs, known.T * outputs, known)


def gcm(wiring: Wiring, signs: np.ndarray, alpha: float = GCM_ALPHA) -> np.ndarray:
    """Score by the generalised connectome model `A W A`, with W by ridge on the known signs.

    That is the SCM with `X = U Σ` and `Y = V Σ` from the singular value decomposition of A. It is
    exact for up to 4,000 known signs from up to 1,000 cells, and of rank 32 beyond.

    Parameters
    ----------
    wiring, signs
        The connections, and each one's known sign or 0.
    alpha
        The penalty on the size of W.

    Returns
    -------
    numpy.ndarray
        A score a connection. A positive one suggests excitation, and 0 says nothing.

    Examples
    --------
    Cells 0 and 1 both inhibit cell 2, and cell 0 also inhibits cell 3. What does 1 do to 3?

    >>> wiring = Wiring(4, np.array([0, 0, 1, 1]), np.array([2, 3, 2, 3]), np.ones(4))
    >>> bool(gcm(wiring, np.array([-1, -1, -1, 0]))[-1] < 0)
    True

    References
    ----------
    Harris, Wytock and Kovács 2022, Computational Inference of Synaptic Polarities in Neuronal
    Networks.
    """
    from bouton.analytics.polarity.methods.kernels import (
        MAX_TRAINING,
        kernel_ridge,
        leading_components,
    )

    known = signed_matrix(wiring, signs)
    few = known.nnz <= MAX_TRAINING
    left = leading_components(known, 32, or_all=few)
    right = known.T @ (left / np.linalg.norm(left, axis=0))
    if few:
        return round_scores(kernel_ridge(wiring, signs, [(left, right)], alpha))
    return round_scores(dots(wiring, left @ ridge_rules(wiring, signs, left, right, alpha), right))
