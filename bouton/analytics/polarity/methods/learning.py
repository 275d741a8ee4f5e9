"""Rules learned from known signs: by ridge (the SCM), or by logistic regression.

Both have a row `xᵢ ⊗ yⱼ` for each known connection and no intercept. Those rows are never built.
"""

from itertools import pairwise

import numpy as np

from bouton.analytics.polarity.calibration.folds import assign_folds
from bouton.analytics.polarity.products import connected_cells, dots, float_matrix
from bouton.errors import BoutonError, TooLargeError
from bouton.subgraph import Wiring

PAPER_ALPHA = 31.92
LOGISTIC_ALPHA = 0.001  # C = 1000
MAX_RULES = 5000


def gram(
    known: Wiring, weights: np.ndarray, left: np.ndarray, right: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    """`Kᵀ diag(weights) K` for the rows `left[pre] ⊗ right[post]` of K, at the allowed rules."""
    if (count := np.count_nonzero(allowed)) > MAX_RULES:
        raise TooLargeError(
            f"{left.shape[1]:,} transmitters and {right.shape[1]:,} receptors make {count:,} rules "
            f"to learn, and the limit is {MAX_RULES:,}. Load only the genes that are receptors."
        )
    present = (left != 0).astype(np.float32)
    first, second = np.nonzero(np.triu(present.T @ present))
    received = float_matrix(known, weights).T @ (left[:, first] * left[:, second])
    places = [slice(*ends) for ends in pairwise(np.append(0, allowed.sum(axis=1).cumsum()))]
    receptors = [right if row.all() else right[:, row] for row in allowed]
    system = np.zeros((count, count))
    for one, other, amount in zip(first, second, received.T, strict=True):
        block = (receptors[one].T * amount) @ receptors[other]
        system[places[one], places[other]], system[places[other], places[one]] = block, block.T
    return system


def moment(known: Wiring, values: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`Kᵀ values` for the same K, in the shape of the rules."""
    return (float_matrix(known, values).T @ left).T @ right


def ridge_rules(
    wiring: Wiring,
    signs: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    alpha: float = PAPER_ALPHA,
    allowed: np.ndarray | None = None,
) -> np.ndarray:
    """Learn rules by ridge regression: the SCM of Harris, Wytock and Kovács 2022.

    They minimise the squared error on the known signs plus `alpha ‖Ô‖²`.

    Parameters
    ----------
    wiring, signs
        The connections, and each one's known sign or 0.
    left, right
        X (cells × transmitters) and Y (cells × receptors).
    alpha
        The penalty on the size of the rules.
    allowed
        Transmitters × receptors: false where a rule must stay 0. By default all are learned.

    Returns
    -------
    numpy.ndarray
        Ô, transmitters × receptors. A positive rule excites.

    Examples
    --------
    >>> wiring = Wiring(2, np.array([0, 1]), np.array([1, 0]), np.ones(2))
    >>> np.sign(ridge_rules(wiring, np.array([1, -1]), np.eye(2), np.eye(2))).astype(int).tolist()
    [[0, 1], [-1, 0]]
    """
    target = moment(wiring, signs, left, right)
    return _solve(wiring, signs != 0, left, right, alpha, target, allowed)


def logistic_rules(
    wiring: Wiring,
    signs: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    alpha: float = LOGISTIC_ALPHA,
    allowed: np.ndarray | None = None,
) -> np.ndarray:
    """Learn the rules that minimise the log loss on the known signs plus `alpha ‖Ô‖² / 2`.

    Known signs are often separable, which leaves the loss so flat that a loose solver ranks
    connections differently. Newton's method goes on until its step is lost in rounding.

    Parameters
    ----------
    wiring, signs
        The connections, and each one's known sign or 0.
    left, right
        X (cells × transmitters) and Y (cells × receptors).
    alpha
        The penalty on the size of the rules.
    allowed
        Transmitters × receptors: false where a rule must stay 0. By default all are learned.

    Returns
    -------
    numpy.ndarray
        Ô, transmitters × receptors. A positive rule excites.

    Examples
    --------
    >>> wiring = Wiring(2, np.array([0, 1]), np.array([1, 0]), np.ones(2))
    >>> rules = logistic_rules(wiring, np.array([1, -1]), np.eye(2), np.eye(2))
    >>> np.sign(rules).astype(int).tolist()
    [[0, 1], [-1, 0]]
    """
    known, truth = wiring.select(signs != 0), signs[signs != 0]
    rules, margins = np.zeros((left.shape[1], right.shape[1])), np.zeros(len(known))
    losses = np.full(len(known), np.log(2))
    for _ in range(200):
        wrong = -np.expm1(-losses)
        descent = moment(known, truth * wrong, left, right) - alpha * rules
        step = _solve(known, wrong * (1 - wrong), left, right, alpha, descent, allowed)
        total = losses.sum() + alpha * np.square(rules).sum() / 2
        if np.vdot(step, descent) <= 1e-14 * total:
            return rules + step
        change = truth * dots(known, left, right @ step.T)
        for length in 0.5 ** np.arange(40):
            losses = np.logaddexp(0, -margins - length * change)
            penalty = alpha * np.square(rules + length * step).sum() / 2
            if losses.sum() + penalty <= total * (1 + 1e-12):
                break
        rules, margins = rules + length * step, margins + length * change
    raise BoutonError(f"The logistic model did not converge at α = {alpha:g}. Try a larger α.")


def logistic_alpha(
    wiring: Wiring,
    signs: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    seed: int = 0,
    allowed: np.ndarray | None = None,
) -> float:
    """The least α that predicts held-out postsynaptic cells' known signs about as well as any.

    Signs that follow from rules need almost no penalty. Noisy measurements need much more.
    """
    sample = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(signs))[:5000])
    (known, cells), truth = connected_cells(wiring.select(sample)), signs[sample]
    left, right, fold = left[cells], right[cells], assign_folds(known.post, 5, seed)

    def loss(alpha: float) -> float:
        margins = np.zeros(len(known))
        for number in np.unique(fold):
            rules = logistic_rules(known, truth * (fold != number), left, right, alpha, allowed)
            margins += (fold == number) * truth * dots(known, left, right @ rules.T)
        return np.logaddexp(0, -margins).mean()

    losses = {alpha: loss(alpha) for alpha in (LOGISTIC_ALPHA, 0.01, 0.1, 1.0, 10.0)}
    return next(alpha for alpha in losses if losses[alpha] <= min(losses.values()) + 0.01)


def _solve(
    known: Wiring,
    weights: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    alpha: float,
    target: np.ndarray,
    allowed: np.ndarray | None,
) -> np.ndarray:
    """The rules that solve `(gram + alpha I) rules = target`, with 0 for those not allowed."""
    allowed = np.ones(target.shape, bool) if allowed is None else allowed
    system = gram(known, weights, left, right, allowed)
    system[np.diag_indices_from(system)] += alpha
    rules = np.zeros(target.shape)
    rules[allowed] = np.linalg.solve(system, target[allowed])
    return rules
