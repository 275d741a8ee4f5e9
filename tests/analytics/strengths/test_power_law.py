from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from bouton.analytics.strengths import Histogram, fit_power_law
from bouton.analytics.strengths.fits import kernels, power_law


def brute_force(strengths):
    fits = []
    for start in np.unique(strengths)[:-1]:
        tail = np.sort(strengths[strengths >= start])
        if start >= 2 and len(tail) >= 50:
            exponent = optimize.minimize_scalar(
                lambda a, s=start, t=tail: a * np.log(t).mean() + np.log(special.zeta(a, s)),
                bounds=(1.001, 60),
                options={"xatol": 1e-10},
            ).x
            every = np.arange(start, tail[-1] + 2)
            model = special.zeta(exponent, every) / special.zeta(exponent, start)
            distance = abs(1 - tail.searchsorted(every) / len(tail) - model).max()
            fits.append((distance, start, exponent))
    return min(fits)


def assert_exact(strengths):
    fit = fit_power_law(strengths, threshold=1, test=False)
    assert (fit.ks, fit.start, fit.exponent) == pytest.approx(brute_force(strengths), abs=2e-5)


@given(st.integers(0, 10_000), st.floats(0.3, 1.3), st.floats(1, 2.5))
def test_the_fit_equals_brute_force(seed, sigma, mu):
    assert_exact(np.ceil(np.random.default_rng(seed).lognormal(mu, sigma, 250)))


def test_real_fits_equal_brute_force(real, analyse):
    for _, rows in list(analyse(*real["larva"], draws=100).partners.groupby("group"))[:6]:
        assert_exact(rows.s_sum.to_numpy())


@given(st.floats(1.01, 80), st.integers(1, 3000))
def test_zeta_equals_scipy(exponent, start):
    def log_zeta(shift):
        return np.log(special.zeta(exponent + shift, start)) + (exponent + shift) * np.log(start)

    total, mean, variance = kernels.zeta(exponent, float(start))
    step = (exponent - 1) * 1e-3
    below, at, above = log_zeta(-step), log_zeta(0), log_zeta(step)
    assert np.log(total) == pytest.approx(at, abs=1e-10)
    assert mean == pytest.approx((below - above) / (2 * step), rel=1e-4, abs=1e-9)
    assert variance == pytest.approx((below + above - 2 * at) / step**2, rel=1e-3, abs=1e-8)


def test_the_exponent_has_no_cap():
    fit = fit_power_law(np.repeat([1, 2, 3, 4], [50_000, 10_000, 260, 20]), test=False)
    assert fit.exponent == pytest.approx(9, abs=0.1)
    # ζ(α, 1000) itself is below the least double here.
    steep = fit_power_law(np.repeat([1000, 1001, 1002], [900, 90, 10]))
    assert steep.exponent == pytest.approx(1000 * np.log(10), rel=0.02)
    assert steep.verdict == "plausible"


@pytest.mark.parametrize("strengths", [[], [1] * 999, range(2, 51), [7] * 200])
def test_too_little_data_is_a_status(strengths):
    assert fit_power_law(list(strengths)).status == "too little data"


def test_simulated_samples_follow_the_data_and_then_the_law():
    histogram = Histogram.of(np.repeat([1, 3, 5, 9], [500, 100, 300, 100]))
    samples = list(islice(power_law._samples(histogram, 2, 1.5, 0), 300))
    drawn = np.concatenate([np.r_[np.repeat(v, c[:-1]), rest] for v, c, rest in samples])
    marks = np.array([5, 6, 50, 104, 105, 106, 1000, 10**5])
    tails = [1, 0.5, *(0.4 * special.zeta(1.5, marks) / special.zeta(1.5, 5)), 0]
    counts = np.histogram(drawn, [1, 3, *marks, np.inf])[0]
    assert stats.chisquare(counts, -np.diff(tails) * 300_000).pvalue > 0.01


@given(st.integers(0, 10_000))
def test_a_simulated_sample_is_judged_by_its_own_best_fit(seed):
    strengths = np.sort(np.random.default_rng(seed).zipf(1.6, 500))
    sample = np.arange(1.0, 11), np.bincount(strengths[strengths < 11], minlength=12)[1:]
    beyond = strengths[strengths >= 11].astype(float)
    distance = fit_power_law(strengths, test=False).ks
    assert kernels.fit_worse(*sample, beyond, 2.0, distance * 0.999)
    assert not kernels.fit_worse(*sample, beyond, 2.0, distance * 1.001)


def test_true_power_laws_are_rejected_at_the_level():
    random = np.random.default_rng(0)
    fits = [fit_power_law(random.zipf(2.2, 2000), seed=seed) for seed in range(400)]
    assert 0.02 <= np.mean([fit.p < 0.05 for fit in fits]) <= 0.08
    assert 0.4 < np.mean([fit.p for fit in fits]) < 0.6
    assert np.mean([fit.lognormal_p < 0.05 for fit in fits]) <= 0.08
    assert np.mean([abs(fit.exponent - 2.2) < 1.96 * fit.exponent_error for fit in fits]) > 0.9


def test_other_tails_are_told_apart():
    random = np.random.default_rng(0)
    verdicts = Counter(fit_power_law(random.geometric(0.1, 150)).verdict for _ in range(40))
    assert verdicts["plausible"] < 20
    assert verdicts["rejected"] and verdicts["lognormal fits better"]
    assert fit_power_law(random.integers(1, 60, 500)).verdict == "rejected"


@pytest.mark.parametrize(("mu", "sigma", "size"), [(1, 1, 300), (2, 0.6, 500), (6, 0.7, 120)])
def test_the_lognormal_gain_equals_direct_optimisation(mu, sigma, size):
    strengths = np.ceil(np.random.default_rng(1).lognormal(mu, sigma, size))
    fit = fit_power_law(strengths, threshold=1)
    tail, every = np.log(strengths[strengths >= fit.start]), np.log(np.arange(fit.start, 60_000))

    def loss(point):
        def density(logs):
            return -logs - (logs - point[0]) ** 2 / (2 * point[1] ** 2)

        return len(tail) * special.logsumexp(density(every)) - density(tail).sum()

    lognormal = -optimize.minimize(loss, [mu, sigma], method="Nelder-Mead").fun
    law = -fit.exponent * tail.sum() - len(tail) * np.log(special.zeta(fit.exponent, fit.start))
    assert fit.lognormal_gain == pytest.approx(lognormal - law, abs=1e-3)
    assert fit.lognormal_p == pytest.approx(stats.chi2.sf(2 * (lognormal - law), 1) / 2, rel=0.01)
