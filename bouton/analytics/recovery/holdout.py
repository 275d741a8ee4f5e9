"""Judge an estimate on recordings that it was not fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from bouton.analytics.recovery.recordings import HISTORY, Block

FOLDS = 5
ROUGH, UNSTABLE = 0.25, 0.8
"""Bounds on the weights' relative standard error. At 1 they are no nearer the truth than zero."""


@dataclass(frozen=True)
class Estimate:
    """Directed weights, with how they did on held-out recordings."""

    weights: np.ndarray
    folds: np.ndarray
    """The weights fitted without each fold."""
    gains: np.ndarray
    """By block: how much lower the log residual variance is than with no connections, summed."""
    values: np.ndarray
    """By block: the number of values predicted."""
    settings: dict[str, Any]

    @property
    def gain(self) -> float:
        """The share of held-out residual variance that the connections remove (geometric mean)."""
        return share_removed(self.gains, self.values)

    @property
    def instability(self) -> float | None:
        """The jackknife's standard error of the weights, as a share of their norm."""
        scatter = np.sqrt((FOLDS - 1) * self.folds.var(axis=0).sum())
        return float(scatter / np.linalg.norm(self.weights)) if self.weights.any() else None

    @property
    def rough(self) -> bool:
        """Whether the weights depend much on which recordings were used."""
        return self.instability is None or self.instability >= ROUGH


def share_removed(gains: np.ndarray, values: np.ndarray) -> float:
    """Turn summed falls in log variance into the share of the variance that was removed."""
    return float(-np.expm1(-gains.sum() / max(values.sum(), 1))) + 0.0


def parts(blocks: list[Block]) -> list[Block]:
    """The units that are held out: recordings or, if there are too few, stretches of each."""
    if len(blocks) >= FOLDS:
        return blocks
    result = []
    for block in blocks:
        predicted = np.flatnonzero(block.history >= HISTORY)
        for frames in np.array_split(predicted, FOLDS):
            result.append(block.part(frames[0] - HISTORY, frames[-1] + 1))
    return result


def fold_of(count: int) -> np.ndarray:
    """For each of so many blocks, the fold in which it is held out."""
    return np.arange(count) % FOLDS


def convincing(gains: np.ndarray, level: float = 0.01) -> bool:
    """Whether the blocks' gains are above zero, by a one-sided t-test at this level."""
    return bool(
        gains.mean() > stdtrit(len(gains) - 1, 1 - level) * gains.std(ddof=1) / len(gains) ** 0.5
    )
