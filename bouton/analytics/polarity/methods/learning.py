"""Rules learned from known signs: by ridge (the SCM), or by logistic regression.

Both have a row `xᵢ ⊗ yⱼ` for each known connection and no intercept. Those rows are never built.
"""

import numpy as np

from bouton.analytics.polarity.calibration.folds import assign_folds
from bouton.analytics.polarity.wiring import Wiring
from bouton.errors import BoutonError, TooLargeError

PAPER_ALPHA = 31.92
LOGISTIC_ALPHA = 0.001  # C = 1000
MAX_RULES = 5000


def gram(known: Wiring, weights: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`Kᵀ diag(weights) K` for the rows `left[pre] ⊗ right[post]` of K."""
    width, depth = left.shape[1], right.shape[1]
    if width * depth > MAX_RULES:
        raise TooLargeError(
            f"{width:,} transmitters and {depth:,} receptors make {width * depth:,} rules to "
            f"learn, and the limit is {MAX_RULES:,}. Load only the genes that are receptors."
        )
    present = (left != 0).astype(np.float32)
    first, second = np.nonzero(np.triu(present.T @ present))
    received = known.matrix(weights).T @ (left[:, first] * left[:, second])
    blocks = np.zeros((width, depth, width, depth))
    for one, other, amount in zip(first, second, received.T, strict=True):
        blocks[one, :, other] = blocks[other, :, one] = (right.T * amount) @ right
    return blocks.reshape(width * depth, width * depth)


def moment(known: Wiring, values: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`Kᵀ values` for the same K, in the shape of the rules."""
    return (known.matrix(values).T @ left).T @ right


def ridge_rules(
    wiring: Wiring,
    signs: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    alpha: float = PAPER_ALPHA,
) -> np.ndarray:
    """The Ô that minimises the squared error on the known signs plus `alpha ‖Ô‖²`."""
    system = gram(wiring, signs != 0, left, right)
    return _solve(system, alpha, moment(wiring, signs, left, right))


def logistic_rules(
    wiring: Wiring,
    signs: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    alpha: float = LOGISTIC_ALPHA,
) -> np.ndarray:
    """The Ô that minimises the log loss on the known signs plus `alpha ‖Ô‖² / 2`.

    Known signs are often separable, which leaves the loss so flat that a loose solver ranks
    connections differently. Newton's method goes on until its step is lost in rounding.
    """
    known, truth = wiring.select(signs != 0), signs[signs != 0]
    rules, margins = np.zeros((left.shape[1], right.shape[1])), np.zeros(len(known))
    losses = np.full(len(known), np.log(2))
    for _ in range(200):
        wrong = -np.expm1(-losses)
        descent = moment(known, truth * wrong, left, right) - alpha * rules
        step = _solve(gram(known, wrong * (1 - wrong), left, right), alpha, descent)
        total = losses.sum() + alpha * np.square(rules).sum() / 2
        if np.vdot(step, descent) <= 1e-14 * total:
            return rules + step
        change = truth * known.dots(left, right @ step.T)
        for length in 0.5 ** np.arange(40):
            losses = np.logaddexp(0, -margins - length * change)
            penalty = alpha * np.square(rules + length * step).sum() / 2
            if losses.sum() + penalty <= total * (1 + 1e-12):
                break
        rules, margins = rules + length * step, margins + length * change
    raise BoutonError(f"The logistic model did not converge at α = {alpha:g}. Try a larger α.")


def logistic_alpha(
    wiring: Wiring, signs: np.ndarray, left: np.ndarray, right: np.ndarray, seed: int = 0
) -> float:
    """The least α that predicts held-out postsynaptic cells' known signs about as well as any.

    Signs that follow from rules need almost no penalty. Noisy measurements need much more.
    """
    sample = np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(signs))[:5000])
    (known, cells), truth = wiring.select(sample).compact(), signs[sample]
    left, right, fold = left[cells], right[cells], assign_folds(known.post, 5, seed)

    def loss(alpha: float) -> float:
        margins = np.zeros(len(known))
        for number in np.unique(fold):
            rules = logistic_rules(known, truth * (fold != number), left, right, alpha)
            margins += (fold == number) * truth * known.dots(left, right @ rules.T)
        return np.logaddexp(0, -margins).mean()

    losses = {alpha: loss(alpha) for alpha in (LOGISTIC_ALPHA, 0.01, 0.1, 1.0, 10.0)}
    return next(alpha for alpha in losses if losses[alpha] <= min(losses.values()) + 0.01)


def _solve(system: np.ndarray, alpha: float, target: np.ndarray) -> np.ndarray:
    system[np.diag_indices_from(system)] += alpha
    return np.linalg.solve(system, target.ravel()).reshape(target.shape)
