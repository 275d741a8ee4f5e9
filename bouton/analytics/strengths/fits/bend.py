"""Two lines joined at a knot of the CCDF, and whether a power law would bend as much."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bouton.analytics.strengths.fits.histogram import (
    NOT_COUNTS,
    OK,
    TOO_LITTLE,
    Histogram,
    recognise_threshold,
)
from bouton.analytics.strengths.settings import DRAWS, LEVEL, Settings

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MARGIN = 3
"""The grid points that a knot needs on each side."""
LAST_RANK = 20
"""The grid ends at the strength of the partner of this rank."""


@dataclass(frozen=True)
class Bend:
    """A fit of two lines. Only `status` is set where there is no fit."""

    status: str
    """ok, at edge, too little data, or not counts."""
    bend: str | None = None
    """flattening, steepening, flattening then steepening, or none, by tests at 5%."""
    bend_p: float | None = None
    """How often a power law bends as much at its own knot, either way."""
    knot: int | None = None
    knot_bound: str | None = None
    """For a knot at the grid's edge: at least, at most, or only candidate."""
    knot_low: int | None = None
    """The 5th percentile of the knot over resamples."""
    knot_high: int | None = None
    """The 95th."""
    flattens_at: int | None = None
    """The knot if the curve flattens there, or where it flattens before it steepens."""
    first_knot: int | None = None
    """The least knot that was tried. An interval that reaches it is open at that end."""
    last_knot: int | None = None
    slope_below: float | None = None
    slope_above: float | None = None
    knot_share: float | None = None
    """The height of the two lines at the knot, as a share of the partners."""
    grid_low: int | None = None
    grid_high: int | None = None
    bic_gain: float | None = None
    """One line's BIC minus that of two. It is no evidence of a bend."""
    knot_start3_margin2: int | None = None
    knot_start2_margin3: int | None = None
    knot_start2_margin2: int | None = None


def fit_bend(
    strengths: ArrayLike | Histogram,
    *,
    threshold: int | None = None,
    draws: int = DRAWS,
    seed: int = 0,
) -> Bend:
    """Fit two joined lines to the strengths' CCDF on log-log axes, and test the bend at the joint.

    The CCDF is the share of partners at or above each strength, and the knot is where the lines
    meet. A curve that flattens there suggests a separate group of strong partners.

    Parameters
    ----------
    strengths
        A whole number of synapses for each partner.
    threshold
        Nothing below this is fitted. By default it is recognised from the strengths.
    draws
        Resamples for the knot's interval, and simulated power laws for the test of its bend.
    seed
        The seed of those draws.

    Returns
    -------
    Bend
        The knot with its 90% interval, both slopes, and the test's result.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> weak, strong = random.zipf(2.5, 10_000), random.poisson(60, 300)
    >>> fit_bend(np.append(weak, strong)).bend.startswith("flattening")
    True
    >>> fit_bend([1, 1, 2, 5, 40]).status
    'too little data'
    """
    from bouton.analytics.strengths.fits import kernels

    Settings(draws=draws, seed=seed)  # checks their ranges
    histogram = Histogram.of(strengths)
    if not histogram.is_of_counts:
        return Bend(NOT_COUNTS)
    least = threshold or recognise_threshold(histogram)
    end = histogram.largest(LAST_RANK)
    edges = _grid_and_next(3, least, end)
    grid = edges[:-1]
    if len(grid) <= 2 * MARGIN:
        return Bend(TOO_LITTLE)

    tails = histogram.at_or_above(edges)
    ranks = _ranks(len(edges), draws, seed)
    candidates = grid[MARGIN:-MARGIN]
    # The step past the grid's end is tested too: the grid ends because few partners took it, so
    # the steps before it alone would lean toward flattening.
    index, bend, chance = _test_bend(grid, edges, tails, MARGIN, ranks)
    # A large strong group makes a shoulder, whose far side can be the sharper bend. So look
    # below each steepening for a flattening.
    earlier, before = index, bend
    while before == "steepening" and earlier > 1:
        part = slice(earlier + 1)
        earlier, before, _ = _test_bend(grid[part], grid[part], tails[part], 1, ranks[part])
    if bend == "steepening" and before == "flattening":
        bend = "flattening then steepening"
    resampled = np.bincount(_knots(grid, kernels.poisson_tails(tails, ranks), MARGIN)).cumsum()
    low, high = resampled.searchsorted([0.05 * draws, 0.95 * draws])
    bound = {
        (True, True): "only candidate",
        (True, False): "at most",
        (False, True): "at least",
    }.get((grid[index] == candidates[0], grid[index] == candidates[-1]))

    def knot_of(start: int, margin: int) -> int | None:
        other = _grid_and_next(start, least, end)[:-1]
        if len(other) <= 2 * margin:
            return None
        return int(other[_knots(other, histogram.at_or_above(other)[:, None], margin)[0]])

    shares = tails[:-1] / histogram.partners
    height, below, above, gain = _lines(np.log10(grid), np.log10(shares), index)
    return Bend(
        status="at edge" if bound else OK,
        bend=bend,
        bend_p=chance,
        knot=grid[index],
        knot_bound=bound,
        knot_low=grid[low],
        knot_high=grid[high],
        flattens_at=grid[earlier] if before == "flattening" else None,
        first_knot=candidates[0],
        last_knot=candidates[-1],
        slope_below=below,
        slope_above=above,
        knot_share=10**height,
        grid_low=grid[0],
        grid_high=grid[-1],
        bic_gain=gain,
        knot_start3_margin2=knot_of(3, 2),
        knot_start2_margin3=knot_of(2, 3),
        knot_start2_margin2=knot_of(2, 2),
    )


@lru_cache(maxsize=4096)
def _grid_and_next(start: int, least: int, end: float) -> tuple[int, ...]:
    """The grid from `least` to `end`, ten points to a decade from `start`, and its next point."""
    steps = [start * 10 ** (step / 10) for step in range(200)]
    grid = {round(point) for point in steps if point <= end and round(point) >= least}
    following = next(round(point) for point in steps if round(point) > max(grid, default=0))
    return (*sorted(grid), following)


@lru_cache(maxsize=4096)
def _second_lines(grid: tuple[int, ...], margin: int) -> np.ndarray:
    """For each candidate knot, the unit vector that its hinge adds to the span of one line.

    A second line lowers the squared error by the square of the curve's projection on it.
    """
    x = np.log10(grid)
    centred = x - x.mean()
    hinges = np.maximum(x - x[margin:-margin, None], 0)
    hinges -= hinges.mean(axis=1, keepdims=True)
    hinges -= np.outer(hinges @ centred, centred / (centred @ centred))
    return hinges / np.linalg.norm(hinges, axis=1, keepdims=True)


def _knots(grid: tuple[int, ...], tails: np.ndarray, margin: int) -> np.ndarray:
    """The index in `grid` of the knot with the least error, for each column of `tails`."""
    from bouton.analytics.strengths.fits import kernels

    curves = np.maximum(tails[: len(grid)], 0.5)  # A simulated tail can be empty.
    return margin + kernels.largest_rows(_second_lines(grid, margin) @ np.log(curves, out=curves))


def _lines(x: np.ndarray, y: np.ndarray, knot: int) -> tuple[float, float, float, float | None]:
    """The height at the knot, the slopes below and above it, and the gain in BIC."""
    x = x - x[knot]
    design = np.array([np.ones(len(x)), np.minimum(x, 0), np.maximum(x, 0)])
    fit = np.linalg.solve(design @ design.T, design @ y)
    two = y - fit @ design
    x, y = x - x.mean(), y - y.mean()
    one = y - x * (x @ y / (x @ x))
    gain = None
    if two @ two > 1e-24:
        gain = len(x) * math.log(one @ one / (two @ two)) - 2 * math.log(len(x))
    height, below, above = fit.tolist()
    return height, below, above, gain


def _test_bend(
    grid: tuple[int, ...], edges: tuple[int, ...], tails: np.ndarray, margin: int, ranks: np.ndarray
) -> tuple[int, str, float]:
    """The knot's index, the bend there, and how often a power law scores as far from 0.

    The score covers the steps between `edges`. Each simulated power law has its own knot
    chosen on `grid`, as the data had.
    """
    from bouton.analytics.strengths.fits import kernels

    shares, rates = kernels.survival(np.array(edges, float), tails)
    knot = _knots(grid, tails[:, None], margin)
    score = kernels.bend_scores(tails[:, None], knot, shares, rates)[0]
    simulated = kernels.poisson_tails(np.cumprod([tails[0], *shares]), ranks)
    scores = kernels.bend_scores(simulated, _knots(grid, simulated, margin), shares, rates)
    chance = (1 + int(np.count_nonzero(abs(scores) >= abs(score)))) / (1 + len(scores))
    bend = "none" if chance >= LEVEL else "flattening" if score > 0 else "steepening"
    return int(knot[0]), bend, chance


@lru_cache(maxsize=32)
def _ranks(bins: int, draws: int, seed: int) -> np.ndarray:
    """A random order of the draws for each bin."""
    ordered = np.tile(np.arange(draws, dtype=np.uint32), (bins, 1))
    return np.random.default_rng(seed).permuted(ordered, axis=1)
