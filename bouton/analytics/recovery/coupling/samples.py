"""What one recording says of coupling: the logarithm of its correlation matrix.

Correlations are dominated by a few modes that most neurons share, such as forward and backward
locomotion. The matrix logarithm shrinks those modes and discounts chains through other neurons:
where correlation spreads over a network as exp(A), it gives A back.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bouton.analytics.recovery.holdout import parts
from bouton.analytics.recovery.recordings import Block, varies

TREND_DEGREE = 2
"""Bleaching is removed as a polynomial of this degree."""


@dataclass(frozen=True)
class Sample:
    """A recording, or a stretch of the only recording."""

    seen: np.ndarray
    """The neurons, as indices of the pooled names."""
    correlations: np.ndarray
    """Two matrices: of the traces, and of the traces filtered to bring out their changes."""
    weight: float
    """An animal's samples share a weight of 1, or less if it was recorded for less than most."""

    def among(self, neurons: np.ndarray) -> "Sample":
        """The same with only these ascending neurons, which are numbered anew."""
        _, own, places = np.intersect1d(self.seen, neurons, return_indices=True)
        return Sample(places, self.correlations[:, own][:, :, own], self.weight)

    def logarithm(self, ridge: float) -> np.ndarray:
        """The mean of log(C + ridge · I) over the two correlation matrices."""
        return matrix_function(self.correlations, lambda values: np.log(values + ridge)).mean(0)


def matrix_function(matrix: np.ndarray, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Apply a function to the eigenvalues of a symmetric matrix, or of each in a stack."""
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * function(values)[..., None, :]) @ vectors.mT


def independent_samples(recordings: list[Block], animals: list[int]) -> list[list[Sample]]:
    """The samples of each animal.

    Where there is only one animal, its recordings stand in for animals, and where there is only
    one recording, its fifths do.
    """
    by_animal = defaultdict(list)
    for animal, block in zip(animals, recordings, strict=True):
        by_animal[animal].append(block)
    groups = list(by_animal.values())
    if len(groups) == 1:
        groups = [[block] for block in (recordings if len(recordings) > 1 else parts(recordings))]
    steps = [sum(block.steps for block in group) for group in groups]
    usual = float(np.median(steps))
    return [
        [_sample(block, block.steps / max(total, usual)) for block in group]
        for group, total in zip(groups, steps, strict=True)
    ]


def _sample(block: Block, weight: float) -> Sample:
    varying = varies(block.values)
    traces = block.values[:, varying].astype(float)
    trends = np.linalg.qr(np.vander(np.linspace(-1, 1, len(traces)), TREND_DEGREE + 1))[0]
    traces -= trends @ (trends.T @ traces)
    correlations = [each.T @ each for each in (_unit(traces), _unit(_filtered(traces, block)))]
    return Sample(block.seen[varying], np.array(correlations, np.float32), weight)


def _filtered(traces: np.ndarray, block: Block) -> np.ndarray:
    """x(t) − (2ρ − 1) x(t − 1), where ρ is the trace's correlation with its last frame.

    Of a slow trace this leaves the changes. Of a fast one it sums neighbouring frames, so that an
    effect which takes one frame still shows.
    """
    after = np.flatnonzero(block.history > 0)
    now, before = _unit(traces[after]), _unit(traces[after - 1])
    return now - np.maximum(2 * (now * before).sum(axis=0) - 1, -1) * before


def _unit(traces: np.ndarray) -> np.ndarray:
    """Centre each trace and scale it to length 1, so that products are correlations."""
    centred = traces - traces.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny)
