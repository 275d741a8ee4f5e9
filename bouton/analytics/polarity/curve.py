"""Precision against rank, and the threshold that it gives."""

from dataclasses import dataclass
from math import log

import numpy as np


@dataclass(frozen=True)
class Curve:
    """Scored connections of known sign, ranked by |score|, with a point at each distinct one."""

    score: np.ndarray
    """The distinct |scores| above 0, largest first."""
    rank: np.ndarray
    """How many connections have at least that |score|."""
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

    def threshold(self, precision: float = 0.95) -> float | None:
        """The |score| at the reach, or None if no rank is that precise."""
        passing = self.score[self.precision >= precision]
        return float(passing[-1]) if len(passing) else None

    def beats_chance(self, precision: float = 0.95) -> bool:
        """Whether guessing the commoner sign would do as well at the reach under one time in 20.

        The probability is Chernoff's bound on the binomial tail.
        """
        rank = self.reach(precision)
        correct = int(self.correct[self.rank == rank].sum())
        if correct <= self.chance * rank:
            return False
        outcomes = (correct, self.chance), (rank - correct, 1 - self.chance)
        return sum(n * log(n / (rank * share)) for n, share in outcomes if n) > log(20)

    def precision_of(self, scores: np.ndarray) -> np.ndarray:
        """The highest precision at any threshold that each score passes, or NaN if at none."""
        best = np.append(np.nan, np.maximum.accumulate(self.precision[::-1]))
        return best[np.searchsorted(self.score[::-1], np.abs(scores), side="right")]


def precision_curve(scores: np.ndarray, truth: np.ndarray) -> Curve:
    """Rank the `scores` of connections whose signs are `truth`."""
    score, count = np.unique(np.abs(scores[scores != 0]), return_counts=True)
    right = np.sort(np.abs(scores[scores * truth > 0]))
    correct = len(right) - np.searchsorted(right, score)
    excitatory = float(np.mean(truth > 0)) if len(truth) else 0.5
    chance = max(excitatory, 1 - excitatory)
    return Curve(score[::-1], np.cumsum(count[::-1]), correct[::-1], len(truth), chance)
