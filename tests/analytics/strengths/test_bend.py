from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from bouton.analytics.strengths import fit_bend
from bouton.analytics.strengths.fits import kernels
from bouton.errors import InputError


def grid_of(strengths, start=3):
    points = start * 10 ** (np.arange(100) / 10)
    return np.unique(np.round(points[points <= np.sort(strengths)[-20]]))


def direct_knot(strengths, grid, margin=3):
    x, y = np.log10(grid), np.log10([(strengths >= mark).mean() for mark in grid])
    errors = [
        np.linalg.lstsq(np.c_[np.ones_like(x), x, np.maximum(x - knot, 0)], y)[1][0]
        for knot in x[margin:-margin]
    ]
    return grid[margin + np.argmin(errors)]


def bends(sample, repeats):
    random = np.random.default_rng(7)
    return Counter(fit_bend(sample(random)).bend for _ in range(repeats))


@given(st.integers(0, 10_000), st.floats(1.4, 2.0))
def test_knots_equal_least_squares_on_every_grid(seed, exponent):
    strengths = np.random.default_rng(seed).zipf(exponent, 2000)
    fit = fit_bend(strengths, draws=100)
    assert [
        fit.knot,
        fit.knot_start3_margin2,
        fit.knot_start2_margin3,
        fit.knot_start2_margin2,
    ] == [
        direct_knot(strengths, grid_of(strengths, start), margin)
        for start in (3, 2)
        for margin in (3, 2)
    ]
    assert {fit.knot_low, fit.knot_high} <= set(grid_of(strengths)[3:-3])


def test_interval_equals_that_of_resampled_partners():
    random = np.random.default_rng(3)
    strengths = np.ceil(random.lognormal(1.5, 1.3, 1200))
    grid = grid_of(strengths)
    knots = np.array([direct_knot(random.choice(strengths, 1200), grid) for _ in range(1500)])
    fit = fit_bend(strengths)
    assert fit.knot_low < fit.knot_high
    for end, share in ((fit.knot_low, 0.05), (fit.knot_high, 0.95)):
        assert (knots < end).mean() - 0.015 < share < (knots <= end).mean() + 0.015


@pytest.mark.parametrize("mean", [0, 0.3, 4, 49.5, 2000, 3e7])
def test_bins_take_the_poisson_quantiles(mean):
    ranks = np.arange(2000, dtype=np.uint32)[None]
    expected = stats.poisson.ppf((ranks + 0.5) / 2000, mean)
    np.testing.assert_allclose(
        kernels.poisson_tails(np.array([mean], float), ranks), expected, 1e-7
    )


@pytest.mark.parametrize("exponent", [1.05, 2, 3.5, 9])
def test_the_null_is_the_power_law_behind_exact_counts(exponent):
    edges = np.array([3.0, 4, 5, 6, 8, 9, 12, 15])
    tails = special.zeta(exponent, edges)
    shares, _ = kernels.survival(edges, 1e6 * tails / tails[0])
    np.testing.assert_allclose(shares, tails[1:] / tails[:-1], rtol=1e-5)


@pytest.mark.parametrize(("exponent", "size"), [(2, 2634), (2, 600), (1.5, 200), (3, 20_000)])
def test_a_power_law_seldom_bends(exponent, size):
    found = bends(lambda random: random.zipf(exponent, size), 1000)
    assert found[None] < 100
    assert 0.03 <= 1 - found["none"] / (1000 - found[None]) <= 0.07


def test_a_thresholded_power_law_seldom_bends():
    def sample(random):
        strengths = random.zipf(2, 5000)
        return strengths[strengths >= 8]

    assert bends(sample, 1000)["none"] >= 930
    assert fit_bend(sample(np.random.default_rng(0))).grid_low == 8


def test_a_lognormal_steepens():
    assert bends(lambda random: np.ceil(random.lognormal(0, 1.5, 2634)), 100)["steepening"] > 90


@pytest.mark.parametrize("strong", [100, 200])
def test_a_strong_group_flattens_even_if_its_far_side_steepens(strong):
    def sample(random):
        return np.r_[random.zipf(2.5, 2500), np.ceil(random.lognormal(np.log(30), 0.7, strong))]

    found = bends(sample, 100)
    assert found["flattening"] + found["flattening then steepening"] > 80
    assert fit_bend(sample(np.random.default_rng(0))).flattens_at < 15


def test_a_planted_knot_is_found():
    marks = np.arange(1, 2000)
    tails = np.round(2e5 * np.where(marks < 15, marks**-2.0, 15**-1.2 * marks**-0.8))
    fit = fit_bend(np.repeat(marks, -np.diff(tails, append=0).astype(int)))
    assert (fit.status, fit.bend, fit.knot_bound) == ("ok", "flattening", None)
    assert fit.knot == fit.knot_low == fit.knot_high == fit.flattens_at == 15
    assert (fit.slope_below, fit.slope_above) == pytest.approx((-2, -0.8), abs=0.01)
    assert fit.knot_share == pytest.approx(15**-2, rel=0.01)


@pytest.mark.parametrize("strengths", [[], [0], [500] * 19, [1] * 5000, [40] * 500])
def test_too_little_data_is_a_status(strengths):
    fit = fit_bend(strengths)
    assert (fit.status, fit.knot, fit.bend) == ("too little data", None, None)


@given(st.lists(st.tuples(st.integers(1, 10**9), st.integers(1, 3000)), min_size=1, max_size=4))
def test_a_few_distinct_values_give_a_status_or_finite_figures(runs):
    fit = fit_bend(np.repeat(*np.transpose(runs)), threshold=1, draws=100)
    assert fit.status == "too little data" or 0 < fit.bend_p <= 1
    assert all(np.isfinite(value) for value in vars(fit).values() if isinstance(value, float))


@pytest.mark.parametrize("strengths", [[1, -2], [1, np.nan], [np.inf], [[1, 2]], ["3"]])
def test_bad_strengths_are_refused(strengths):
    with pytest.raises(InputError, match="The strengths must be"):
        fit_bend(strengths)
