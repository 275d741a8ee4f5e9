"""Pool coupling over animals, with settings chosen on held-out ones. It never sees anatomy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np
from scipy.special import stdtr

from bouton.analytics.recovery.coupling.mirror import has_mirror_pair, mirror_images
from bouton.analytics.recovery.coupling.samples import Sample, independent_samples, matrix_function
from bouton.analytics.recovery.recordings import Pool

CANDIDATES = {
    "ridge": (0.03, 0.1, 0.3, 1.0),
    "mirror_weight": (0.0, 0.15, 0.3, 0.5, 1.0),
    "shrinkage": (0.25, 0.5, 1.0, 2.0, 4.0),
}
MOST_FOLDS = 10
MOST_TUNING_NEURONS = 150
"""Settings are chosen on this many of the neurons, those recorded most often."""
BORROWED_DEGREES = 4
"""A pair's variance over few animals is rough, so the mean variance of all pairs is mixed in
with this many degrees of freedom."""
FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class Settings:
    """How recordings are pooled."""

    ridge: float = 0.1
    """Added to the diagonal of each correlation matrix before its logarithm is taken."""
    mirror_weight: float = 0.0
    """What a pair's mirror image counts for, where the pair itself counts 1."""
    shrinkage: float = 1.0
    """The mean over animals is taken as if this many more had shown no coupling."""


@dataclass(frozen=True)
class Coupling:
    """Undirected coupling. Each matrix is symmetric, and NaN for a pair never seen together."""

    strength: np.ndarray
    """Larger is more evidence of a connection."""
    standard_error: np.ndarray
    """Of the strength, over animals. If there is only one, over its recordings or their fifths."""
    q_value: np.ndarray
    """The false discovery rate at which the strength is above zero. NaN if seen in one animal."""
    mirrored: np.ndarray
    """Whether the pair's mirror image went into its strength."""
    settings: Settings
    held_out_variance: float
    """The share of a neuron's variance that the other neurons predict, in held-out animals."""
    animals: int
    """How many animals the recordings were taken to be of."""

    @property
    def reliable(self) -> np.ndarray:
        """Whether a pair is coupled consistently enough over animals to be in the graph."""
        return self.q_value <= FALSE_DISCOVERY_RATE


def estimate_coupling(pool: Pool, *, mirror: bool) -> Coupling:
    """Average the recordings' log-correlation matrices, and test each pair against zero."""
    size, measured = len(pool.names), independent_samples(pool.blocks, pool.animals)
    tuning = pool.most_recorded(MOST_TUNING_NEURONS)
    tuning_images = mirror_images([pool.names[index] for index in tuning]) if mirror else None
    narrowed = [[each.among(tuning) for each in animal] for animal in measured]
    settings, predicted = _choose(narrowed, tuning, tuning_images)

    images = mirror_images(pool.names)
    weight, total, squares, squared_weight = np.zeros((4, size, size))
    times_seen = np.zeros((size, size), np.int32)
    for animal in measured:
        own_weight, own_total = _totals(animal, settings.ridge, size)
        times_seen += own_weight > 0
        # A pair and its mirror image in one animal are one observation, not two.
        share, value = _with_mirror((own_weight, own_total), images, settings.mirror_weight)
        weight += share
        total += value
        squares += _ratio(value**2, share)
        squared_weight += share**2

    known = (times_seen > 0) & ~np.eye(size, dtype=bool)
    strength = np.where(known, total / (weight + settings.shrinkage), np.nan)
    effective_count = _ratio(weight**2, squared_weight)
    degrees = np.maximum(effective_count - 1, 0) * known
    scatter = np.maximum(squares - _ratio(total**2, weight), 0) * _ratio(weight, squared_weight)
    variance = _moderated_variance(scatter * known, degrees)
    error = np.sqrt(variance * squared_weight) / (weight + settings.shrinkage)
    p_value = stdtr(degrees + BORROWED_DEGREES, -_ratio(strength, error))
    mirrored = has_mirror_pair(images) & (times_seen[np.ix_(images, images)] > 0)
    return Coupling(
        strength=strength,
        standard_error=np.where(known, error, np.nan),
        q_value=_q_values(p_value, known & (times_seen > 1)),
        mirrored=mirrored & known & (settings.mirror_weight > 0),
        settings=settings,
        held_out_variance=predicted,
        animals=len(set(pool.animals)),
    )


def _choose(
    measured: list[list[Sample]], neurons: np.ndarray, images: np.ndarray | None
) -> tuple[Settings, float]:
    """Take each setting in turn, at the value that predicts held-out animals best."""
    size, count = len(neurons), min(len(measured), MOST_FOLDS)
    folds = [list(chain(*measured[first::count])) for first in range(count)]
    candidates = dict(CANDIDATES)
    if images is None or not has_mirror_pair(images).any():
        images, candidates["mirror_weight"] = np.arange(size), (0.0,)

    @cache
    def fold_totals(ridge: float) -> np.ndarray:
        return np.array([_totals(fold, ridge, size) for fold in folds])

    @cache
    def held_out_variance(settings: Settings) -> float:
        totals, shares = fold_totals(settings.ridge), list[float]()
        for index, fold in enumerate(folds):
            others = np.delete(totals, index, axis=0).sum(axis=0)
            weight, total = _with_mirror(others, images, settings.mirror_weight)
            logarithm = total / (weight + settings.shrinkage)
            np.fill_diagonal(logarithm, _ratio(np.diag(total), np.diag(weight)))
            shares += _predicted_shares(matrix_function(logarithm, np.exp), fold)
        return float(np.mean(shares)) if shares else 0.0

    best = Settings()
    for name, values in candidates.items():
        best = max([replace(best, **{name: each}) for each in values], key=held_out_variance)
    return best, held_out_variance(best)


def _predicted_shares(covariance: np.ndarray, held_out: list[Sample]) -> Iterator[float]:
    """For each neuron of each sample, the share of its variance that the others predict."""
    for sample in held_out:
        precision = np.linalg.inv(covariance[np.ix_(sample.seen, sample.seen)])
        # Row i of `residual` takes from neuron i its regression on all the others.
        residual = precision / np.diag(precision)[:, None]
        yield from 1 - (residual @ sample.correlations.mean(axis=0) * residual).sum(axis=1)


def _totals(samples: list[Sample], ridge: float, size: int) -> np.ndarray:
    """For each pair, the weight of the samples that saw it, and the weighted sum of its values."""
    weight, total = totals = np.zeros((2, size, size))
    for sample in samples:
        pairs, logarithm = np.ix_(sample.seen, sample.seen), sample.logarithm(ridge)
        weight[pairs] += sample.weight
        total[pairs] += sample.weight * (logarithm + logarithm.T) / 2
    return totals


def _with_mirror(
    totals: Iterable[np.ndarray], images: np.ndarray, mirror_weight: float
) -> list[np.ndarray]:
    """Add to each pair's totals a share of those of its mirror image."""
    if not mirror_weight:
        return list(totals)
    share = mirror_weight * has_mirror_pair(images)
    return [each + share * each[np.ix_(images, images)] for each in totals]


def _moderated_variance(scatter: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Each pair's variance from its sum of squares, drawn towards the mean of all pairs."""
    typical = scatter.sum() / degrees.sum() if degrees.any() else np.nan
    return (scatter + BORROWED_DEGREES * typical) / (degrees + BORROWED_DEGREES)


def _q_values(p_values: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjustment over the tested pairs, each counted once."""
    first, second = np.nonzero(np.triu(tested))
    order = np.argsort(-p_values[first, second])
    first, second = first[order], second[order]
    scaled = p_values[first, second] * len(order) / np.arange(len(order), 0, -1)
    q_values = np.full(p_values.shape, np.nan)
    q_values[first, second] = q_values[second, first] = np.minimum.accumulate(scaled)
    return q_values


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, and 0 where the denominator is not above 0."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)
