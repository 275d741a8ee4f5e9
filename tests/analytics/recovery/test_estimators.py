"""Each part of the estimators against a plain restatement of its definition."""

import json
import pickle
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls
from scipy.signal import lfilter
from sklearn.metrics import roc_auc_score

from bouton.analytics import parallel
from bouton.analytics.recovery import (
    Method,
    Protocol,
    Recording,
    error,
    recover,
    simulate,
)
from bouton.analytics.recovery.agreement import agreement, wiring_among
from bouton.analytics.recovery.drives import estimator
from bouton.analytics.recovery.drives.descent import fit_path
from bouton.analytics.recovery.identifiability import record_next
from bouton.errors import InputError, TooLargeError
from bouton.subgraph import Subgraph


@pytest.fixture(scope="module")
def truth():
    return simulate(10, Protocol(recordings=15, steps=300, measured=0.7), seed=600)


@pytest.mark.parametrize(
    ("ridge", "zero_diagonal", "granger", "signed"), list(product([0, 0.3], *[[True, False]] * 3))
)
def test_the_papers_estimator_pair_by_pair(truth, ridge, zero_diagonal, granger, signed):
    same, lagged = np.zeros((2, 10, 10))
    for i, j in product(range(10), repeat=2):
        both = [
            (y[:, list(seen).index(i)].astype(float), y[:, list(seen).index(j)])
            for seen, y in zip(truth.observed, truth.traces, strict=True)
            if i in seen and j in seen
        ]
        same[i, j] = np.mean([np.mean(a[:-1] * b[:-1]) for a, b in both])
        lagged[i, j] = np.mean([np.mean(a[1:] * b[:-1]) for a, b in both])
    expected = lagged @ np.linalg.inv(same + ridge * np.eye(10))
    expected[zero_diagonal & np.eye(10, dtype=bool) | granger & (same > lagged)] = 0

    options = {"ridge": ridge, "zero_diagonal": zero_diagonal, "granger": granger, "signed": signed}
    result = recover(truth.recordings, Method(method="paper", **options))
    assert result.weights == pytest.approx(expected if signed else expected.clip(0), abs=1e-8)
    assert result.identifiability.condition_number == pytest.approx(np.linalg.cond(same))


def test_equally_active_neurons_are_no_generators():
    truth = simulate(10, Protocol(recordings=10, steps=300), seed=3)
    plain, halved = (
        recover(truth.recordings, Method(method="paper", standardize=True, generator_weight=each))
        for each in (1, 0.5)
    )
    assert not plain.generators.any()
    np.testing.assert_array_equal(halved.weights, plain.weights)


def test_generators_are_detected_and_down_weighted():
    truth = simulate(30, Protocol(steps=300), seed=601)
    plain = recover(truth.recordings, Method(method="paper"))
    halved = recover(truth.recordings, Method(method="paper", generator_weight=0.5))
    assert (plain.generators == truth.generators).mean() >= 0.9
    assert halved.weights == pytest.approx(plain.weights * np.where(plain.generators, 0.5, 1))


@given(st.integers(0, 10**6), st.booleans())
def test_descent_with_no_penalty_is_least_squares(seed, signed):
    random = np.random.default_rng(seed)
    x, unique = random.standard_normal((200, 5)), random.standard_normal(200)
    unique += x[:, 0]
    unique /= np.sqrt(np.mean(unique**2))
    y = x @ random.uniform(-1, 1, 5) + 0.1 * random.standard_normal(200)
    y -= unique * np.mean(unique * y)
    own = unique @ x / 200
    projected = x - np.outer(unique, own)
    expected = np.linalg.lstsq(projected, y)[0] if signed else nnls(projected, y)[0]

    arrays = (x.T @ x / 200, np.mean(projected**2, axis=0), y @ x / 200, own, np.mean(y**2))
    blocks = [np.array([[each]], np.float32) for each in arrays]
    path = fit_path(*blocks, np.array([200.0]), np.zeros((1, 5)), np.full(5, signed))
    assert path[0] == pytest.approx(expected, abs=0.005)


def test_the_order_of_columns_and_of_pieces_does_not_matter(truth, monkeypatch):
    expected = recover(truth.recordings).weights
    flipped = [
        replace(each, neurons=each.neurons[::-1], traces=each.traces[:, ::-1])
        for each in truth.recordings
    ]
    monkeypatch.setattr(estimator, "TARGETS_A_PIECE", 3)

    def elsewhere(function, pieces):
        return [pickle.loads(pickle.dumps(function))(each) for each in pieces[::-1]][::-1]

    token = parallel.mapper.set(elsewhere)
    try:
        assert np.array_equal(recover(flipped).weights, expected)
    finally:
        parallel.mapper.reset(token)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_pairs_never_seen_together_are_unknown(method):
    truth = simulate(8, Protocol(recordings=12, steps=300, measured=1), seed=602)
    halves = [[0, 1, 2, 3, 4, 5], [2, 3, 4, 5, 6, 7]] * 6
    recordings = [
        Recording(each.name, [truth.names[i] for i in seen], each.traces[:, seen])
        for each, seen in zip(truth.recordings, halves, strict=True)
    ]
    result = recover(recordings, Method(method=method))

    unseen = set(product(["N0", "N1"], ["N6", "N7"]))
    assert set(result.tables()["unseen"].itertuples(index=False)) == unseen
    assert np.array_equal(np.isnan(result.weights), result.together == 0)
    assert result.identifiability.unseen_pairs == result.identifiability.newly_seen_pairs == 4
    assert set(result.table.recordings) <= {6, 12}
    assert "4 of 28 pairs, whose weights are unknown, not zero" in str(result)


@given(st.integers(0, 10**6))
def test_the_next_neurons_are_those_that_lower_the_variance_most(seed):
    seen = np.random.default_rng(seed).random((5, 9)) < 0.6
    together = seen.T.astype(int) @ seen

    def expected_variance(certain):
        presence = np.where(np.isin(range(9), certain), 1, seen.mean(axis=0))
        return sum(
            both / (together[i, j] + 2) + (1 - both) / (together[i, j] + 1)
            for i, j in combinations(range(9), 2)
            for both in [presence[i] * presence[j]]
        )

    chosen = record_next(together, 5)
    assert len(set(chosen)) == len(chosen) == min(6, (~seen.all(axis=0)).sum())
    for count in range(len(chosen)):
        least = min(expected_variance([*chosen[:count], other]) for other in range(9))
        assert expected_variance(chosen[: count + 1]) == pytest.approx(least)


@pytest.mark.parametrize("kind", ["white", "slow", "raw", "shared", "spikes"])
@pytest.mark.parametrize("count", [1, 8])
def test_unconnected_neurons_support_no_estimate(kind, count):
    random = np.random.default_rng(603)
    white = random.standard_normal((count, 400, 8))
    slow = lfilter([1], [1, -0.95], white, axis=1)
    traces = {
        "white": white,
        "slow": slow,
        "raw": (5000 + 100 * slow) * np.exp(-np.arange(400) / 2000)[:, None],
        "shared": white + random.standard_normal((count, 400, 1)),
        "spikes": random.poisson(0.03, white.shape),
    }[kind]
    result = recover([Recording(str(k), list("ABCDEFGH"), y) for k, y in enumerate(traces)])
    assert result.identifiability.verdict == "unsupported"
    assert result.table.empty
    assert "do not support an estimate" in str(result)
    assert json.loads(json.dumps(result.summary(), allow_nan=False))["edges"] == 0


def test_a_circuit_locked_in_one_oscillation_supports_no_estimate():
    random = np.random.default_rng(605)
    traces = (-1.0) ** np.arange(300)[:, None] * random.uniform(0.1, 1, (20, 1, 7))
    result = recover([Recording(str(k), list("ABCDEFG"), y) for k, y in enumerate(traces)])
    assert np.isfinite(result.identifiability.held_out_gain)
    assert result.withheld


def test_one_recording_is_held_out_in_stretches():
    truth = simulate(10, Protocol(recordings=1, steps=3000, measured=1, stimulated=1), seed=604)
    result = recover(truth.recordings)
    assert result.identifiability.verdict == "supported"
    assert error(result.weights, truth.weights) < error(0, truth.weights) / 4


@given(st.integers(0, 10**6))
def test_agreement_matches_scikit_learn(seed):
    random = np.random.default_rng(seed)
    weights = random.integers(-2, 3, (9, 9)) * 1.0
    weights[0, 1] = np.nan
    correlation = random.uniform(-1, 1, (9, 9))
    names = list("ABCDEFGHI")
    wiring = wiring_among(Subgraph.from_matrix(random.random((8, 8)) < 0.4, names[:0:-1]), names)
    pairs = [(i, j) for i in range(1, 9) for j in range(1, 9) if i != j]
    wired, found, alike = (
        np.abs([each[pair] for pair in pairs]) for each in (wiring, weights, correlation)
    )

    result = agreement(np.abs(weights), weights != 0, correlation, wiring)
    assert result.pairs == 56
    assert result.auroc == pytest.approx(roc_auc_score(wired, found))
    assert result.correlation_auroc == pytest.approx(roc_auc_score(wired, alike))
    assert result.precision == pytest.approx(wired[found > 0].mean())
    best = np.argsort(-alike)[: np.count_nonzero(found)]
    assert result.correlation_precision == pytest.approx(wired[best].mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ridge": 1}, "ridge is an option of the method paper"),
        ({"method": "paper", "prior": "soft"}, "prior is an option of the method auto"),
        ({"method": "best"}, "'auto' or 'paper'"),
        ({"blur": 1}, "below 1"),
        ({"noise": float("nan")}, "noise must be a finite number"),
        ({"rate": 0}, "above 0"),
        ({"prior": "mask"}, "A prior needs anatomy"),
    ],
)
def test_bad_options(truth, options, message):
    with pytest.raises(InputError, match=message):
        recover(truth.recordings, Method(**options))


def test_too_many_neurons_are_refused():
    with pytest.raises(TooLargeError, match="5,001 neurons"):
        recover([Recording("wide", [str(i) for i in range(5001)], np.zeros((30, 5001)))])


def test_a_containers_memory_limit_is_respected(truth, monkeypatch):
    monkeypatch.setattr("bouton.memory.total", lambda: 1000)
    with pytest.raises(TooLargeError, match="GB is free"):
        recover(truth.recordings)
