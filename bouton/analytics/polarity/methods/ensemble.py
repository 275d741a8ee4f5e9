"""The network ensemble: six scores from the known signs and the wiring, on a common scale.

Every constant here was chosen by cross-validation on the worm's known signs. Do not adjust one by
its reach on the complex connections, which are what the ensemble is scored on.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack, sparray
from scipy.special import expit

from bouton.analytics.parallel import spread
from bouton.analytics.polarity.calibration.folds import assign_folds
from bouton.analytics.polarity.methods.kernels import MAX_TRAINING, kernel_ridge, leading_components
from bouton.analytics.polarity.methods.network import sl3, spa
from bouton.analytics.polarity.methods.threads import one_thread
from bouton.analytics.polarity.products import connected_cells, dots, float_matrix, round_scores
from bouton.subgraph import Wiring

_FOLDS = 5


def ensemble(wiring: Wiring, signs: np.ndarray, seed: int = 0) -> np.ndarray:
    """The mean of the members' scores, each divided by its spread on held-out known signs."""
    wiring, _ = connected_cells(wiring)
    known = np.flatnonzero(signs)
    fold = assign_folds(np.arange(len(known)), _FOLDS, seed)
    hidden = [known[fold == number] for number in range(_FOLDS)]
    members = partial(_members, wiring, signs, Profiles.of(wiring))
    whole, *held_out = spread(members, [None, *hidden], "Ensemble")
    scale = np.hstack(held_out).std(axis=1) if len(known) else np.zeros(len(whole))
    weights = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 1e-9)
    return round_scores(weights @ whole / len(weights))


@dataclass(frozen=True)
class Profiles:
    """Cells as vectors whose products are the cosines of their log(1 + weight) wiring."""

    outputs: np.ndarray
    inputs: np.ndarray
    both: np.ndarray

    @classmethod
    @one_thread()
    def of(cls, wiring: Wiring) -> "Profiles":
        weights = float_matrix(wiring, np.log1p(wiring.weight))
        return cls(
            leading_components(_unit_rows(weights), 16),
            leading_components(_unit_rows(weights.T), 32),
            leading_components(_unit_rows(hstack([weights, weights.T])), 64, or_all=True),
        )


@one_thread()
def _members(
    wiring: Wiring, signs: np.ndarray, profiles: Profiles, hidden: np.ndarray | None
) -> np.ndarray:
    """A row a member: its scores of all connections, or of some whose signs it is not shown."""
    if hidden is not None:
        signs = signs.copy()
        signs[hidden] = 0
    members: list[Callable[[Wiring, np.ndarray], np.ndarray]] = [
        spa,
        partial(sl3, normalised=True),
        partial(cell_logistic, rank=0),
        partial(cell_logistic, rank=4),
        partial(similar_wiring, profiles=profiles),
        partial(similar_senders, profiles=profiles),
    ]
    wanted = slice(None) if hidden is None else hidden
    return np.array([member(wiring, signs)[wanted] for member in members])


def cell_logistic(wiring: Wiring, signs: np.ndarray, rank: int) -> np.ndarray:
    """Log odds from a term for each presynaptic and postsynaptic cell, plus a low-rank product."""
    (known, cells), truth = connected_cells(wiring.select(signs != 0)), signs[signs != 0]
    vectors = np.zeros((2, known.size, 1 + rank))  # pre and post; a cell's own term comes first
    if rank:
        matrix = float_matrix(known, truth)
        left = leading_components(matrix, rank)
        values = np.linalg.norm(left, axis=0)
        vectors[:, :, 1 : 1 + len(values)] = left / values**0.5, matrix.T @ left / values**1.5
    penalty = np.array([1] + [2] * rank)

    def log_odds(pairs: Wiring, pre: np.ndarray, post: np.ndarray) -> np.ndarray:
        return pre[pairs.pre, 0] + post[pairs.post, 0] + dots(pairs, pre[:, 1:], post[:, 1:])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        ends = flat.reshape(vectors.shape)
        margins = truth * log_odds(known, *ends)
        slopes = float_matrix(known, -truth * expit(-margins))
        partners = ends.copy()
        partners[:, :, 0] = 1
        gradient = np.stack([slopes @ partners[1], slopes.T @ partners[0]]) + penalty * ends
        return np.logaddexp(0, -margins).sum() + (penalty * ends**2).sum() / 2, gradient.ravel()

    if not len(known):
        return np.zeros(len(wiring))
    fit = minimize(loss, vectors.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 300})
    fitted = np.zeros((2, wiring.size, 1 + rank))
    fitted[:, cells] = fit.x.reshape(vectors.shape)
    return log_odds(wiring, *fitted)


def similar_wiring(wiring: Wiring, signs: np.ndarray, profiles: Profiles) -> np.ndarray:
    """Connections whose ends are wired alike have like signs."""
    return kernel_ridge(wiring, _sample(signs), [(profiles.both, profiles.both)], 0.03)


def similar_senders(wiring: Wiring, signs: np.ndarray, profiles: Profiles) -> np.ndarray:
    """Cells that seem to share a transmitter have like signs onto like targets.

    Two cells seem to share one when their connections to the same targets are in the same state:
    excitatory, inhibitory or unsigned.
    """
    inputs = np.bincount(wiring.post)[wiring.post]
    states = [
        float_matrix(wiring, state - np.bincount(wiring.post, state)[wiring.post] / inputs)
        for state in (signs > 0, signs < 0, signs == 0)
    ]
    kind = leading_components(_unit_rows(hstack(states)), 4)
    kind /= np.maximum(np.linalg.norm(kind, axis=1, keepdims=True), 1e-9)
    ones = np.ones((wiring.size, 1))
    sender = np.hstack([kind, ones * 0.3**0.5])
    terms = [
        (np.hstack([sender, profiles.outputs]), np.hstack([ones, profiles.inputs])),
        (sender * 0.5**0.5, None),
        (None, ones * 0.3**0.5),
    ]
    return kernel_ridge(wiring, _sample(signs), terms, 3)


def _sample(signs: np.ndarray) -> np.ndarray:
    """The signs, thinned to as many as kernel ridge takes."""
    kept = signs.copy()
    kept[np.random.default_rng(0).permutation(np.flatnonzero(signs))[MAX_TRAINING:]] = 0
    return kept


def _unit_rows(matrix: sparray) -> csr_array:
    rows = csr_array(matrix)
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    return csr_array(rows / np.where(lengths > 0, lengths, 1)[:, None])
