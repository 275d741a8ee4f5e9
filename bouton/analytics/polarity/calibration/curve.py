"""Precision against rank, and the threshold that it gives."""

from dataclasses import dataclass
from math import log

import numpy as np


@dataclass(frozen=True)
class Curve:
    """Connections of known sign, ranked by absolute score, with a point at each distinct one."""

    score: np.ndarray
    """The distinct absolute scores above 0, largest first."""
    rank: np.ndarray
    """How many connections have at least that absolute score."""
    correct: np.ndarray
    """How many of those have the right sign."""
    pairs: int
    """All the connections, with those on which the method abstains."""
    chance: float
    """The precision of always guessing the commoner sign."""

    @property
    def precision(self) -> np.ndarray:
        return self.correct / self.rank

    def reach(self, precision: float = 0.95) -> int:
        """The largest rank with at least this precision."""
        return int(self.rank[self.precision >= precision].max(initial=0))

    def thresholds(self, precision: float = 0.95, errors: float = 0) -> np.ndarray:
        """The absolute scores at which the precision is at least this, smallest first.

        With `errors`, it must be so by that many standard errors.
        """
        margin = errors * np.sqrt(precision * (1 - precision) / self.rank)
        return self.score[self.precision >= precision + margin][::-1]

    def above(self, threshold: float) -> tuple[int, int]:
        """How many connections reach this absolute score with the right sign, and in all."""
        passing = self.score >= threshold
        return int(self.correct[passing].max(initial=0)), int(self.rank[passing].max(initial=0))

    def beats_chance(self, threshold: float) -> bool:
        """Whether guessing the commoner sign would do as well above it under one time in 20.

        The probability is Chernoff's bound on the binomial tail.
        """
        correct, rank = self.above(threshold)
        if correct <= self.chance * rank:
            return False
        outcomes = (correct, self.chance), (rank - correct, 1 - self.chance)
        return sum(n * log(n / (rank * share)) for n, share in outcomes if n) > log(20)

    def precision_of(self, scores: np.ndarray) -> np.ndarray:
        """The highest precision at any threshold that each score passes, or NaN if at none."""
        best = np.append(np.nan, np.maximum.accumulate(self.precision[::-1]))
        return best[np.searchsorted(self.score[::-1], np.abs(scores), side="right")]


def precision_curve(scores: np.ndarray, truth: np.ndarray) -> Curve:
    """Rank connections of known sign by absolute score, and count the right signs to each rank.

    Parameters
    ----------
    scores
        A method's score of each connection. With 0 it abstains.
    truth
        Each one's sign, 1 or -1.

    Returns
    -------
    Curve
        The precision at each distinct absolute score.

    Examples
    --------
    >>> precision_curve(np.array([3, -2, 1, 0]), np.array([1, -1, -1, 1])).reach(0.95)
    2
    """
    score, count = np.unique(np.abs(scores[scores != 0]), return_counts=True)
    right = np.sort(np.abs(scores[scores * truth > 0]))
    correct = len(right) - np.searchsorted(right, score)
    excitatory = float(np.mean(truth > 0)) if len(truth) else 0.5
    chance = max(excitatory, 1 - excitatory)
    return Curve(score[::-1], np.cumsum(count[::-1]), correct[::-1], len(truth), chance)
