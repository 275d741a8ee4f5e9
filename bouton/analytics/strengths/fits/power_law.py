"""The discrete power law that fits a tail best, and the tests of that fit."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from bouton.analytics.strengths.fits.histogram import (
    NOT_COUNTS,
    OK,
    TOO_LITTLE,
    Histogram,
    recognise_threshold,
)
from bouton.analytics.strengths.fits.lognormal import compare_lognormal
from bouton.analytics.strengths.settings import LEVEL

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import ArrayLike

SIMULATIONS = 999
STOP_AFTER_WORSE = 50
"""The test of fit stops early once this many simulated samples have fitted worse."""
LISTED = 100
"""The values of a simulated tail that are drawn as counts. Larger ones are drawn one by one."""


@dataclass(frozen=True)
class PowerLaw:
    """p(s) = s^−exponent / ζ(exponent, start). Only `status` is set where there is no fit."""

    status: str
    """ok, too little data, or not counts."""
    start: int | None = None
    exponent: float | None = None
    exponent_error: float | None = None
    """The standard error, given the start."""
    tail: int | None = None
    """The partners at or above the start."""
    ks: float | None = None
    """The Kolmogorov–Smirnov distance over every whole number from the start."""
    verdict: str | None = None
    """plausible, rejected, lognormal fits better, or untested."""
    p: float | None = None
    """How often a true power law fits as badly."""
    lognormal_gain: float | None = None
    """The log-likelihood of the best lognormal tail minus that of the power law."""
    lognormal_p: float | None = None
    """How often a lognormal gains as much on a true power law."""

    def ccdf(self, points: ArrayLike) -> np.ndarray:
        """The share of the tail at or above each point, for whole points from the start on."""
        from bouton.analytics.strengths.fits.kernels import zeta

        if self.start is None or self.exponent is None:
            return np.full(np.shape(points), np.nan)
        points = np.asarray(points, float)
        sums = np.array([zeta(self.exponent, point)[0] for point in (float(self.start), *points)])
        return (points / self.start) ** -self.exponent * sums[1:] / sums[0]


def fit_power_law(
    strengths: ArrayLike | Histogram,
    *,
    threshold: int | None = None,
    start: int | None = None,
    test: bool = True,
    seed: int = 0,
) -> PowerLaw:
    """Fit a discrete power law to the tail of the strengths, and test whether it fits.

    The exponent is the exact maximum-likelihood one. The tail starts at the observed strength, of
    at least 2, that gives the least Kolmogorov–Smirnov distance.

    Parameters
    ----------
    strengths
        A whole number of synapses for each partner.
    threshold
        The tail starts no lower than this. By default it is recognised from the strengths.
    start
        Try only this start. The fit is then left untested.
    test
        Compare the fit with those of simulated power laws, and with a lognormal tail.
    seed
        The seed of the simulations.

    Returns
    -------
    PowerLaw
        The start, the exponent with its standard error, and the verdict of the tests.

    References
    ----------
    Clauset, Shalizi and Newman 2009, Power-law distributions in empirical data.

    Examples
    --------
    >>> fit = fit_power_law(np.random.default_rng(0).zipf(2.5, 10_000))
    >>> round(fit.exponent, 1), fit.verdict
    (2.5, 'plausible')
    """
    from bouton.analytics.strengths.fits import kernels

    histogram = Histogram.of(strengths)
    if not histogram.is_of_counts:
        return PowerLaw(NOT_COUNTS)
    least = float(start or max(2, threshold or recognise_threshold(histogram)))
    index, exponent, distance = kernels.closest_power_law(
        histogram.values, histogram.tails, least, float(start or math.inf), math.inf
    )
    if index < 0:
        return PowerLaw(TOO_LITTLE)
    first, tail = histogram.values[index], int(histogram.tails[index])
    error = 1 / math.sqrt(tail * kernels.zeta(exponent, first)[2])
    fit = PowerLaw(OK, int(first), exponent, error, tail, distance, "untested")
    if not test or start:
        return fit

    chance = _goodness_of_fit(_samples(histogram, index, exponent, seed), least, distance)
    gain, lognormal_p = compare_lognormal(
        histogram.values[index:], histogram.counts[index:], exponent
    )
    verdict = "lognormal fits better" if lognormal_p < LEVEL else "plausible"
    verdict = "rejected" if chance < LEVEL else verdict
    return replace(fit, verdict=verdict, p=chance, lognormal_gain=gain, lognormal_p=lognormal_p)


Sample = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Listed values, their counts, and the sorted values beyond them."""


def _goodness_of_fit(samples: Iterator[Sample], least: float, distance: float) -> float:
    """The sequential Monte Carlo p-value: each sample has its start and exponent fitted anew."""
    from bouton.analytics.strengths.fits import kernels

    worse = 0
    for tried in range(1, SIMULATIONS + 1):
        worse += kernels.fit_worse(*next(samples), least, distance)
        if worse == STOP_AFTER_WORSE:
            return worse / tried
    return (worse + 1) / (SIMULATIONS + 1)


def _samples(histogram: Histogram, index: int, exponent: float, seed: int) -> Iterator[Sample]:
    """Samples that follow the data below `values[index]`, and the power law from there on."""
    start = histogram.values[index]
    points = start + np.arange(LISTED + 1)
    tails = histogram.tails[index] * PowerLaw(OK, int(start), exponent).ccdf(points)
    expected = np.concatenate([histogram.counts[:index], -np.diff(tails), tails[-1:]])
    listed = np.concatenate([histogram.values[:index], points[:-1]])
    random = np.random.default_rng(seed)
    while True:
        for counts in random.multinomial(histogram.partners, expected / expected.sum(), 50):
            # This far out a rounded continuous power law is the discrete one, to 1 in 10,000.
            logs = random.exponential(1 / (exponent - 1), counts[-1])
            logs.sort()
            beyond = np.floor((points[-1] - 0.5) * np.exp(np.minimum(logs, 600)) + 0.5)
            yield listed, counts, beyond
