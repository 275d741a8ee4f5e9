"""Rules learned from known signs: by ridge (the SCM), or by logistic regression.

Both have a row `xᵢ ⊗ yⱼ` for each known connection and no intercept. Those rows are never built.
"""

import numpy as np

from bouton.analytics.polarity.wiring import Wiring

PAPER_ALPHA = 31.92


def gram(known: Wiring, weights: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`Kᵀ diag(weights) K` for the rows `left[pre] ⊗ right[post]` of K."""
    width, depth = left.shape[1], right.shape[1]
    present = (left != 0).astype(np.float32)
    first, second = np.nonzero(np.triu(present.T @ present))
    received = known.matrix(weights).T @ (left[:, first] * left[:, second])
    blocks = np.zeros((width, depth, width, depth))
    for one, other, amount in zip(first, second, received.T, strict=True):
        blocks[one, :, other] = blocks[other, :, one] = (right.T * amount) @ right
    return blocks.reshape(width * depth, width * depth)


def moment(known: Wiring, values: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`Kᵀ values` for the same K."""
    return ((known.matrix(values).T @ left).T @ right).ravel()


def ridge_rules(
    wiring: Wiring, signs: np.ndarray, left: np.ndarray, right: np.ndarray, alpha: float
) -> np.ndarray:
    """The Ô that minimises the squared error on the known signs plus `alpha ‖Ô‖²`."""
    system = gram(wiring, signs != 0, left, right)
    system[np.diag_indices_from(system)] += alpha
    rules = np.linalg.solve(system, moment(wiring, signs, left, right))
    return rules.reshape(left.shape[1], right.shape[1])
