"""Thresholds, with what their precision was measured against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import log

import numpy as np

from bouton.analytics.polarity.calibration.curve import Curve, precision_curve
from bouton.analytics.polarity.calibration.folds import assign_folds, out_of_fold
from bouton.analytics.polarity.known import KnownSigns
from bouton.analytics.polarity.methods.models import ALPHAS, LEARNERS, Model
from bouton.subgraph import Wiring

MIN_PAIRS = 20
"""The fewest connections that can calibrate a threshold."""


@dataclass(frozen=True)
class Reference:
    """Connections whose signs a model is judged by, and is never trained on while it is.

    The signs that rules give outright never serve. A model recovers them far better than it
    predicts the rest, so their threshold would promise much more than it delivers.
    """

    against: str
    """`measured`, or the name of the rules' vote: `majority` or `weighted vote`."""
    wiring: Wiring
    known: np.ndarray
    pairs: np.ndarray
    truth: np.ndarray
    folds: int
    seed: int

    @classmethod
    def find(cls, known: KnownSigns, method: str, folds: int, seed: int) -> "Reference | None":
        """The complex connections that the CM resolves; failing those, the measured ones."""
        build = partial(cls, wiring=known.wiring, known=known.signs, folds=folds, seed=seed)
        if len(pairs := np.flatnonzero(known.majority)) >= MIN_PAIRS:
            return build(known.vote, pairs=pairs, truth=known.by_rules[pairs])
        pairs = np.flatnonzero(known.measured * (known.covered if method in LEARNERS else 1))
        if len(pairs) >= MIN_PAIRS:
            return build("measured", pairs=pairs, truth=known.measured[pairs])
        return None

    @property
    def description(self) -> str:
        if self.against != "measured":
            return f"the rules' {self.against} on {len(self.pairs):,} complex connections"
        return f"{len(self.pairs):,} measured signs, each held out in turn"

    def scores(self, model: Model, known: np.ndarray | None = None) -> np.ndarray:
        """The model's scores of these connections, after it learns from `known` or all signs."""
        known = self.known if known is None else known
        if self.against != "measured":
            return model(self.wiring, known)[self.pairs]
        fold = assign_folds(self.pairs, self.folds, self.seed)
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
    """A model's precision against a reference, and the threshold that follows."""

    reference: Reference
    curve: Curve
    threshold: float | None = None
    problem: str | None = None
    """Why there is no threshold, if there is none."""
    held_out: tuple[int, int] = (0, 0)
    """Right and all signs, with each fold of postsynaptic cells judged by the others' threshold."""
    biased: bool = False
    """Whether the reference is easier than the connections to sign, which raises the threshold."""


def best(candidates: Sequence[np.ndarray], truth: np.ndarray, target: float) -> int:
    """Of some candidate scores, the first with the largest reach."""
    return int(np.argmax([precision_curve(c, truth).reach(target) for c in candidates]))


def calibrate(
    reference: Reference, candidates: Sequence[np.ndarray], unsigned: np.ndarray, target: float
) -> Calibration:
    """Calibrate the `best` candidate, whose scores of the connections to sign are `unsigned`.

    That choice is made again without each fold of cells, so that `held_out` pays for it too.
    """
    truth, measured = reference.truth, reference.against == "measured"
    # The paper takes the majority's precision as it is. Measured signs are a sample, often a small
    # one, and the largest rank that is precise enough in it is usually a lucky one.
    errors = 1.28 if measured else 0
    scores = candidates[best(candidates, truth, target)]
    curve = precision_curve(scores, truth)
    # Where the measured connections are the easy ones, their precision at low scores does not
    # carry over. Only a connection that scores as well as a typical one of them may pass.
    biased = measured and _outscores(scores, unsigned)
    floor = float(np.median(np.abs(scores))) if biased else 0

    def lowest(curve: Curve) -> float:
        thresholds = curve.thresholds(target, errors)
        return float(thresholds[thresholds >= floor].min(initial=np.inf))

    threshold = lowest(curve)
    if not curve.beats_chance(threshold):
        problem = (
            f"no threshold {'safely ' * measured}reaches {100 * target:g}%"
            if threshold == np.inf
            else f"a reach of {curve.above(threshold)[1]:,} could be chance"
        )
        return Calibration(
            reference, curve, problem=f"{problem} against {reference.description}", biased=biased
        )

    fold = assign_folds(reference.wiring.post[reference.pairs], reference.folds, reference.seed)
    margins = []
    for number in np.unique(fold):
        held = fold == number
        scores = candidates[best([each[~held] for each in candidates], truth[~held], target)]
        passing = np.abs(scores) >= lowest(precision_curve(scores[~held], truth[~held]))
        margins.append((scores * truth)[held & passing])
    right = np.concatenate(margins) > 0
    return Calibration(reference, curve, threshold, None, (int(right.sum()), len(right)), biased)


def _outscores(held_out: np.ndarray, unsigned: np.ndarray) -> bool:
    """Whether the |scores| of the held-out connections are clearly larger than the others'.

    If the measured connections were a fair sample, the two would have one distribution. This is
    the one-sided Kolmogorov–Smirnov distance, with 0.1 allowed beyond its sampling noise.
    """
    if not len(unsigned):
        return False
    ours, theirs = np.sort(np.abs(held_out)), np.sort(np.abs(unsigned))
    gaps = np.searchsorted(theirs, ours) / len(theirs) - np.searchsorted(ours, ours) / len(ours)
    return bool(gaps.max() > 0.1 + np.sqrt(1 / len(ours) + 1 / len(theirs)))
