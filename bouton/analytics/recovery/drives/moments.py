"""Each recording's second moments, once its blur is undone and its slow drive filtered out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.recovery.activations import ACTIVATIONS, Activation
from bouton.analytics.recovery.recordings import HISTORY, Block

POLES = (0.8, 0.3)
"""Of the filters (1 − L) / (1 − θL), where L steps back a frame.

Both remove slow drive. The first leaves white drive nearly white; the second suits a neuron whose
drive is mostly slow.
"""
LEAST_SHRINKAGE = 0.05


@dataclass(frozen=True)
class Moments:
    """Centred moments of one block. The covariances have a leading axis of filters."""

    seen: np.ndarray
    steps: int
    regressors: np.ndarray
    """The covariance of the regressors, φ(state)."""
    cross: np.ndarray
    """A row a target: the covariance of its next state with each regressor."""
    targets: np.ndarray
    """The variance of each next state."""
    mean: np.ndarray
    """Of each state, unfiltered."""
    variance: np.ndarray

    @cached_property
    def precision(self) -> np.ndarray:
        """The inverse of `regressors`, with correlations shrunk by the share that is chance."""
        width = len(self.seen)
        scale = reciprocal(np.sqrt(np.einsum("fii->fi", self.regressors)))
        scale = scale[:, :, None] * scale[:, None, :]
        correlation = self.regressors * scale * (1 - np.eye(width, dtype=np.float32))
        power = np.square(correlation).sum(axis=(1, 2), keepdims=True) / (width * (width - 1))
        shrinkage = np.maximum(1 / np.maximum(self.steps * power, 1), LEAST_SHRINKAGE)
        return scale * np.linalg.inv((1 - shrinkage) * correlation + np.eye(width, dtype="f4"))


def reciprocal(values: np.ndarray) -> np.ndarray:
    """1 / values, and 0 for 0: a regressor that never varies predicts nothing."""
    return np.divide(1, values, out=np.zeros_like(values), where=values > 1e-15)


def moments(block: Block, activation: Activation, blur: float) -> Moments:
    """Filter each next state and each regressor alike, which leaves the weights as they are."""
    state = block.values[1:] - np.float32(blur) * block.values[:-1]
    state /= np.float32(1 - blur)
    history = block.history[1:]
    regressor = ACTIVATIONS[activation](state)
    products, targets = [], []
    for pole in POLES:
        before = _filtered(regressor[:-1], history[1:] >= HISTORY, np.float32(pole))
        after = _filtered(state[1:], history[1:] >= HISTORY, np.float32(pole))
        products.append((before.T @ before, after.T @ before))
        targets.append(np.einsum("ti,ti->i", after, after))
    regressors, cross = (np.array(each) / block.steps for each in zip(*products, strict=True))
    state = state[history > 0]
    variances = np.array(targets) / block.steps
    return Moments(
        block.seen, block.steps, regressors, cross, variances, state.mean(0), state.var(0)
    )


@kernel
def _filtered(signal: np.ndarray, continues: np.ndarray, pole: np.float32) -> np.ndarray:
    """Filter and centre the rows that continue the one before. A gap clears the filter's memory."""
    width = signal.shape[1]
    rows = 0
    for flag in continues:
        rows += flag
    result = np.empty((rows, width), np.float32)
    memory, mean = np.zeros(width, np.float32), np.zeros(width, np.float32)
    share = np.float32(1 / rows)
    row = 0
    for frame in range(len(signal)):
        if not continues[frame]:
            memory[:] = 0
            continue
        now, before, out = signal[frame], signal[frame - 1], result[row]
        for column in range(width):
            memory[column] = now[column] - before[column] + pole * memory[column]
        for column in range(width):
            out[column] = memory[column]
            mean[column] += share * memory[column]
        row += 1
    for row in range(rows):
        out = result[row]
        for column in range(width):
            out[column] -= mean[column]
    return result
