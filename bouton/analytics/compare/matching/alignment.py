"""The connections of several connectomes, brought to one threshold and one list of pairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bouton.analytics.compare.matching.coverage import Coverage
from bouton.analytics.strengths.fits.histogram import recognise_threshold


class Connections(NamedTuple):
    """One connectome's connections between cells, with the group of each end, or -1."""

    pre: np.ndarray
    post: np.ndarray
    crossing: np.ndarray
    """Whether it joins the two sides. False throughout unless sides are being compared."""
    weight: np.ndarray
    sign: np.ndarray

    def select(self, keep: np.ndarray) -> Connections:
        return Connections(*(column[keep] for column in self))


@dataclass(frozen=True)
class Aligned:
    """Pairs of groups that any connectome connects. Tables have a column a connectome."""

    pre: np.ndarray
    post: np.ndarray
    crossing: np.ndarray
    weights: np.ndarray
    """The summed weights, NaN where a connectome does not cover the pair."""
    signs: np.ndarray
    """The sign of most of the signed weight, or 0."""
    units: np.ndarray
    """For each connectome, the weight that counts as one synapse."""
    own_thresholds: np.ndarray
    """For each connectome, the weight below which it had been cut."""
    thresholds: np.ndarray
    """For each connectome, the weight below which it is cut here."""
    below_threshold: np.ndarray
    """For each connectome, the weight that this cut took from the pairs that are compared."""

    def __len__(self) -> int:
        return len(self.pre)

    def select(self, keep: np.ndarray) -> Aligned:
        columns = ("pre", "post", "crossing", "weights", "signs")
        return replace(self, **{name: getattr(self, name)[keep] for name in columns})

    def with_first(self, other: int) -> np.ndarray:
        """Whether the first connectome and `other` cover each pair, and either connects it."""
        return self.weights[:, 0] + self.weights[:, other] > 0

    def scale(self, other: int) -> float:
        """The total weight of `other` over that of the first, on the pairs that both cover."""
        own, theirs = self.weights[self.with_first(other)][:, [0, other]].sum(axis=0)
        return float(theirs / own) if own and theirs else np.nan


def align(
    connectomes: Sequence[Connections], coverages: Sequence[Coverage], min_weight: float
) -> Aligned:
    """Cut every connectome at the highest threshold that any has, and sum by pair of groups."""
    size = len(coverages[0].present)
    units, own, common = thresholds([each.weight for each in connectomes], min_weight)
    summed, below = [], []
    for each, threshold in zip(connectomes, common, strict=True):
        matched, strong = (each.pre >= 0) & (each.post >= 0), each.weight >= threshold
        below.append(each.select(matched & ~strong))
        summed.append(_summed(each.select(matched & strong), size))
    keys = np.unique(np.concatenate([key for key, _, _ in summed]))
    pre, post, crossing = keys // 2 // size, keys // 2 % size, keys % 2 == 1
    weights = np.zeros((len(keys), len(connectomes)))
    signs = np.zeros(weights.shape, np.int8)
    for place, ((key, weight, signed), covers) in enumerate(zip(summed, coverages, strict=True)):
        rows = np.searchsorted(keys, key)
        weights[rows, place], signs[rows, place] = weight, np.sign(signed)
        weights[~(covers.outputs[pre] & covers.inputs[post]), place] = np.nan
    lost = [
        each.weight[sum(c.outputs[each.pre] & c.inputs[each.post] for c in coverages) > 1].sum()
        for each in below
    ]
    return Aligned(pre, post, crossing, weights, signs, units, own, common, np.array(lost, float))


def thresholds(
    weights: Sequence[np.ndarray], min_weight: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each connectome: the weight of a synapse, its own threshold, and the common one."""
    units = np.array([_unit(weight) for weight in weights])
    counts = [weight / unit for weight, unit in zip(weights, units, strict=True)]
    own = np.array([recognise_threshold(each) for each in counts])
    return units, own * units, np.maximum(own.max() * units, min_weight)


def _unit(weight: np.ndarray) -> float:
    """1 for counts, their common factor if they were multiplied, and else the least weight."""
    weight = weight[weight > 0]
    if (weight != np.floor(weight)).any():
        return float(weight.min())
    return float(np.gcd.reduce(weight.astype(np.int64))) if len(weight) >= 20 else 1.0


def _summed(connections: Connections, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs as numbers, with their weights and their signed weights."""
    pre, post, crossing, weight, sign = connections
    keys, row = np.unique((pre.astype(np.int64) * size + post) * 2 + crossing, return_inverse=True)
    return keys, np.bincount(row, weight, len(keys)), np.bincount(row, weight * sign, len(keys))
