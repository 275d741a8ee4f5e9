"""Each method against its definition in dense algebra, on synthetic cases."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from bouton.analytics.polarity import (
    Expression,
    Model,
    Wiring,
    connectome_model,
    gcm,
    logistic_rules,
    precision_curve,
    ridge_rules,
    sl2,
    sl3,
    spa,
)
from bouton.analytics.polarity.calibration.significance import (
    rewire,
    shuffle,
    with_same_degrees,
    z_scores,
)
from bouton.analytics.polarity.methods import kernels, paths
from bouton.analytics.polarity.methods.ensemble import cell_logistic, ensemble
from bouton.analytics.polarity.products import dots
from bouton.errors import InputError, TooLargeError
from tests.analytics.polarity.support import dense, random_case

seeds = st.integers(0, 10_000)


def design(wiring, left, right):
    return np.kron(left, right)[wiring.pre * wiring.size + wiring.post]


@given(seeds)
def test_network_scores(seed):
    wiring, signs, _ = random_case(seed)
    a, at = dense(wiring, signs), (wiring.pre, wiring.post)
    up, down = a > 0, a < 0
    attachment = np.outer(up.sum(1), up.sum(0)) - np.outer(down.sum(1), down.sum(0))
    assert (spa(wiring, signs) == attachment[at]).all()
    assert (sl2(wiring, signs, "outputs") == (a @ a.T)[at]).all()
    assert (sl2(wiring, signs, "inputs") == (a.T @ a)[at]).all()
    assert (sl2(wiring, signs) == (a @ a.T + a.T @ a)[at]).all()
    assert (sl3(wiring, signs) == (a @ a.T @ a)[at]).all()
    inputs, outputs = (np.diag(np.maximum(abs(a).sum(axis), 1) ** -0.5) for axis in (0, 1))
    normalised = (a @ inputs @ a.T @ outputs @ a)[at]
    assert sl3(wiring, signs, normalised=True) == pytest.approx(normalised, abs=1e-5)


def test_paths_in_many_pieces(monkeypatch):
    monkeypatch.setattr(paths, "_PIECE", 100)
    wiring, signs, _ = random_case(1, size=160)
    a, at = dense(wiring, signs), (wiring.pre, wiring.post)
    assert (sl3(wiring, signs) == (a @ a.T @ a)[at]).all()
    assert (sl2(wiring, signs) == (a @ a.T + a.T @ a)[at]).all()
    assert dots(wiring, a, a) == pytest.approx((a @ a.T)[at])


@given(seeds)
def test_the_cm_and_the_classes(seed):
    wiring, _, expression = random_case(seed)
    scores, classes = connectome_model(wiring, expression)
    for pre, post, score, class_ in zip(wiring.pre, wiring.post, scores, classes, strict=True):
        levels = np.outer(expression.releases[pre], expression.expresses[post])
        assert score == (levels * expression.rules).sum()
        matched = set(expression.rules[levels > 0]) - {0}
        assert class_ == ({0: 2, 1: 0, 2: 1}[len(matched)] if levels.any() else -1)


def test_levels_that_cancel_tie():
    wiring = Wiring(1, *np.array([[0], [0], [1]]))
    levels, rules = np.array([[0.1, 0.2, 0.3]]), np.array([[1, 1, -1]])
    expression = Expression(np.ones((1, 1)), levels, rules, ("t",), tuple("abc"))
    assert connectome_model(wiring, expression)[0].tolist() == [0]


@given(seeds, st.sampled_from([0.1, 30]))
def test_ridge(seed, alpha):
    wiring, signs, expression = random_case(seed)

    def solve(left, right):
        rows = design(wiring, left, right)
        known = rows[signs != 0]
        system = known.T @ known + alpha * np.eye(rows.shape[1])
        return rows @ np.linalg.solve(system, known.T @ signs[signs != 0])

    scm = Model("scm", expression, alpha)(wiring, signs)
    assert scm == pytest.approx(solve(expression.releases, expression.expresses), abs=1e-9)
    a = dense(wiring, signs)
    assert gcm(wiring, signs, alpha) == pytest.approx(solve(a, a.T), abs=1e-7)


def test_the_gcm_of_a_large_network_is_close_to_exact(known, monkeypatch):
    exact = gcm(known.wiring, known.signs)
    monkeypatch.setattr(kernels, "MAX_TRAINING", 0)
    monkeypatch.setattr(kernels, "_EXACT_ROWS", 100)
    approximate = gcm(known.wiring, known.signs)
    assert 0.9995 < np.corrcoef(exact, approximate)[0, 1] < 1 - 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_logistic_models_against_scikit_learn(seed):
    wiring, signs, expression = random_case(seed, size=15)

    def fit(rows, alpha):
        model = LogisticRegression(C=1 / alpha, fit_intercept=False, tol=1e-12, solver="newton-cg")
        return model.fit(rows[signs != 0], signs[signs != 0]).coef_[0]

    levels = expression.releases, expression.expresses
    ours = logistic_rules(wiring, signs, *levels, 0.5).ravel()
    assert ours == pytest.approx(fit(design(wiring, *levels), 0.5), abs=1e-6)
    cells = np.hstack([np.eye(15)[wiring.pre], np.eye(15)[wiring.post]])
    assert cell_logistic(wiring, signs, 0) == pytest.approx(cells @ fit(cells, 1), abs=1e-3)


@given(seeds, st.sampled_from([1e-3, 1, 1e4]))
def test_the_logistic_model_converges_at_any_scale_of_levels(seed, scale):
    wiring, signs, expression = random_case(seed)
    left, right = expression.releases, expression.expresses * scale
    rules = logistic_rules(wiring, signs, left, right).ravel()
    rows = design(wiring, left, right)[signs != 0] * signs[signs != 0, None]
    gradient = 0.001 * rules - rows.T @ np.exp(-np.logaddexp(0, rows @ rules))
    assert np.abs(gradient).max() < 1e-8 * max(scale, 1)


@pytest.mark.parametrize("seed", range(3))
def test_flipping_every_sign_flips_the_ensemble(seed):
    wiring, signs, _ = random_case(seed, size=20)
    scores = ensemble(wiring, signs)
    assert scores.any()
    assert ensemble(wiring, -signs) == pytest.approx(-scores, abs=1e-3)


@given(st.lists(st.tuples(st.integers(-4, 4), st.sampled_from([1, -1]))), st.floats(0.51, 1))
def test_reach_cuts_only_between_distinct_scores(rows, precision):
    curve = precision_curve(*np.array(rows, float).reshape(-1, 2).T)
    cuts = {
        cut: [score * sign > 0 for score, sign in rows if abs(score) >= cut]
        for cut in {abs(score) for score, _ in rows} - {0}
    }
    good = sorted(cut for cut, right in cuts.items() if np.mean(right) >= precision)
    assert curve.thresholds(precision).tolist() == good
    assert curve.reach(precision) == (len(cuts[good[0]]) if good else 0)
    best = max((np.mean(right) for cut, right in cuts.items() if cut <= 2.5), default=np.nan)
    assert curve.precision_of(np.array([-2.5])) == pytest.approx([best], nan_ok=True)


@given(seeds)
def test_rewiring_keeps_signed_degrees(seed):
    wiring, signs, expression = random_case(seed)
    known, signs = wiring.select(signs != 0), signs[signs != 0]
    moved = rewire(known, signs, np.random.default_rng(seed))
    assert len(set(moved)) == len(known)
    for before, after in zip((known.pre, known.post), np.divmod(moved, known.size), strict=True):
        assert sorted(zip(before, signs, strict=True)) == sorted(zip(after, signs, strict=True))
    shuffled = shuffle(expression, np.random.default_rng(seed))
    assert sorted(shuffled.expresses.tolist()) == sorted(expression.expresses.tolist())


@given(seeds)
def test_a_random_network_is_scored_at_the_real_connections(seed):
    wiring, signs, _ = random_case(seed)
    a = np.zeros((wiring.size, wiring.size))
    known = signs != 0
    a.flat[rewire(wiring.select(known), signs[known], np.random.default_rng(seed))] = signs[known]
    scores = with_same_degrees(Model("sl3"), wiring, signs, np.random.default_rng(seed))
    assert (scores == (a @ a.T @ a)[wiring.pre, wiring.post]).all()


def test_rewiring_mixes_the_worm(known):
    """Some connections between hubs recur in any network with these degrees."""
    known, signs = known.wiring.select(known.signs != 0), known.signs[known.signs != 0]
    first, second = (rewire(known, signs, np.random.default_rng(seed)) for seed in (0, 1))
    kept = np.isin(first, known.pre * known.size + known.post).mean()
    assert kept == pytest.approx(np.isin(first, second).mean(), abs=0.03)


def test_z_scores():
    drawn = []

    def draw(random):
        drawn.append([random.normal(5, 2), 0.1])
        return np.array(drawn[-1])

    z = z_scores(np.array([11.0, 0.7]), draw, 50, 0)
    values = np.array(drawn)[:, 0]
    assert len(set(values)) == 50
    assert z == pytest.approx([(11 - values.mean()) / values.std(ddof=1), np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("pre", "post", "message"),
    [([1, 0], [0, 0], "sorted"), ([0, 0], [1, 1], "distinct"), ([0, 1], [0, 2], "from 0 to 1")],
)
def test_bad_wiring_is_refused(pre, post, message):
    with pytest.raises(InputError, match=message):
        Wiring(2, np.array(pre), np.array(post), np.ones(2))


def test_too_many_rules_are_refused():
    wiring, signs, _ = random_case(0, size=3)
    with pytest.raises(TooLargeError, match="6,000 rules"):
        ridge_rules(wiring, signs, np.ones((3, 3)), np.ones((3, 2000)))
