"""Thresholds, with what their precision was measured against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import log
from typing import Literal

import numpy as np

from bouton.analytics.polarity.curve import Curve, precision_curve
from bouton.analytics.polarity.evidence import Ground
from bouton.analytics.polarity.folds import deal, out_of_fold
from bouton.analytics.polarity.models import ALPHAS, LEARNERS, Model
from bouton.analytics.polarity.wiring import Wiring

MIN_PAIRS = 20
"""The fewest connections that can calibrate a threshold."""


@dataclass(frozen=True)
class Reference:
    """Connections whose signs a model is judged by, and is never trained on while it is.

    The signs that rules give outright never serve. A model recovers them far better than it
    predicts the rest, so their threshold would promise much more than it delivers.
    """

    against: Literal["majority", "measured"]
    wiring: Wiring
    known: np.ndarray
    pairs: np.ndarray
    truth: np.ndarray
    folds: int
    seed: int

    @classmethod
    def find(cls, ground: Ground, method: str, folds: int, seed: int) -> "Reference | None":
        """The complex connections that the CM resolves; failing those, the measured ones."""
        build = partial(cls, wiring=ground.wiring, known=ground.known, folds=folds, seed=seed)
        if len(pairs := np.flatnonzero(ground.majority)) >= MIN_PAIRS:
            return build("majority", pairs=pairs, truth=ground.ruled[pairs])
        pairs = np.flatnonzero(ground.measured * (ground.covered if method in LEARNERS else 1))
        if len(pairs) >= MIN_PAIRS:
            return build("measured", pairs=pairs, truth=ground.measured[pairs])
        return None

    @property
    def description(self) -> str:
        if self.against == "majority":
            return f"the rules' majority on {len(self.pairs):,} complex connections"
        return f"{len(self.pairs):,} measured signs, each held out in turn"

    def scores(self, model: Model, known: np.ndarray | None = None) -> np.ndarray:
        """The model's scores of these connections, after it learns from `known` or all signs."""
        known = self.known if known is None else known
        if self.against == "majority":
            return model(self.wiring, known)[self.pairs]
        fold = deal(self.pairs, self.folds, self.seed)
        return out_of_fold(model, self.wiring, known, self.pairs, fold)

    def curve(self, model: Model, known: np.ndarray | None = None) -> Curve:
        return precision_curve(self.scores(model, known), self.truth)


def alpha_grid(model: Model) -> list[Model]:
    """The model at 25 values of α from a thousandth to a thousand times its default.

    Those nearest the default come first, so that the first best is the least surprising.
    """
    default = ALPHAS[model.method]
    alphas = default * 10 ** (np.arange(-12, 13) / 4)
    nearest = sorted(alphas.tolist(), key=lambda alpha: round(abs(log(alpha / default)), 6))
    return [replace(model, alpha=alpha) for alpha in nearest]


@dataclass(frozen=True)
class Calibration:
    """A model's precision against a reference."""

    reference: Reference
    scores: np.ndarray
    curve: Curve
    held_out: tuple[int, int]
    """Right and all signs, with each fold of postsynaptic cells judged by the others' threshold."""


def calibrate(
    reference: Reference, candidates: Sequence[np.ndarray], target: float
) -> tuple[int, Calibration]:
    """Of some candidate scores of the reference, find the first with the largest reach.

    That choice is made again without each fold of cells, so that `held_out` pays for it too.
    """
    truth = reference.truth

    def best(among: np.ndarray) -> tuple[int, Curve]:
        curves = [precision_curve(scores[among], truth[among]) for scores in candidates]
        return max(enumerate(curves), key=lambda candidate: candidate[1].reach(target))

    fold = deal(reference.wiring.post[reference.pairs], reference.folds, reference.seed)
    verdicts = []
    for number in np.unique(fold):
        choice, curve = best(fold != number)
        scores = candidates[choice]
        passing = (fold == number) & (np.abs(scores) >= (curve.threshold(target) or np.inf))
        verdicts.append(scores[passing] * truth[passing] > 0)
    right = np.concatenate(verdicts)
    choice, curve = best(np.ones(len(truth), bool))
    return choice, Calibration(reference, candidates[choice], curve, (int(right.sum()), len(right)))


def objection(calibration: Calibration, open_scores: np.ndarray, target: float) -> str | None:
    """Why no threshold follows from a calibration, if none does."""
    curve, reference = calibration.curve, calibration.reference
    if not curve.reach(target):
        return f"no threshold reaches {100 * target:g}% against {reference.description}"
    if not curve.beats_chance(target):
        return (
            f"a reach of {curve.reach(target):,} against {reference.description} is no better "
            "than guessing the commoner sign"
        )
    if reference.against == "measured" and _outscores(calibration.scores, open_scores):
        return (
            "the measured connections score higher than the unmeasured ones even when held out, "
            "so their precision would not carry over"
        )
    return None


def _outscores(held_out: np.ndarray, others: np.ndarray) -> bool:
    """Whether the |scores| of the held-out connections are clearly larger than the others'.

    If the measured connections were a fair sample, the two would have one distribution. This is
    the one-sided Kolmogorov–Smirnov distance, with 0.1 allowed beyond its sampling noise.
    """
    if not len(others):
        return False
    ours, theirs = np.sort(np.abs(held_out)), np.sort(np.abs(others))
    gaps = np.searchsorted(theirs, ours) / len(theirs) - np.searchsorted(ours, ours) / len(ours)
    return bool(gaps.max() > 0.1 + np.sqrt(1 / len(ours) + 1 / len(theirs)))
