"""Coupling against a plain restatement, on synthetic circuits, and on real worms."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.linalg import logm
from scipy.signal import lfilter
from sklearn.metrics import roc_auc_score

from bouton.analytics.recovery import Method, Protocol, Recording, simulate
from bouton.analytics.recovery.coupling.estimator import estimate_coupling
from bouton.analytics.recovery.recordings import pool

NAMES = ["ASEL", "ASER", "AVAL", "AVAR", "AVBL", "AVBR", "RID", "RIML", "RIMR", "RIS"]
SYMMETRIC = [("AVAL", "RIML"), ("AVAR", "RIMR"), ("AVBL", "RID"), ("AVBR", "RID")]


def coupling(recordings, mirror=True):
    return estimate_coupling(pool(recordings, Method()), mirror=mirror)


def animals(count, pairs, seed, frames=300, missing=0, strength=0.3):
    """Slow traces whose only partial correlations are those of `pairs`."""
    random, precision = np.random.default_rng(seed), np.eye(len(NAMES))
    for pair in pairs:
        i, j = map(NAMES.index, pair)
        precision[i, j] = precision[j, i] = -strength
    white = random.multivariate_normal(np.zeros(10), np.linalg.inv(precision), (count, frames))
    return [
        Recording(str(k), [NAMES[i] for i in seen], traces[:, seen])
        for k, traces in enumerate(lfilter([1], [1, -0.9], white, axis=1))
        for seen in [random.permutation(10)[missing:]]
    ]


def reliable(found):
    return {(NAMES[i], NAMES[j]) for i, j in np.argwhere(np.triu(found.reliable))}


def log_correlation(recording, ridge):
    time, traces = np.arange(len(recording.traces)), recording.traces
    traces = traces - np.vander(time, 3) @ np.polyfit(time, traces, 2)
    now, before = stats.zscore(traces[1:]), stats.zscore(traces[:-1])
    changes = now - (2 * (now * before).mean(axis=0) - 1) * before
    both = [logm(np.corrcoef(x.T) + ridge * np.eye(x.shape[1])) for x in (traces, changes)]
    return pd.DataFrame(np.mean(both, axis=0), recording.neurons, recording.neurons)


def test_strength_error_and_q_value_pair_by_pair():
    recordings = animals(8, SYMMETRIC, 0, missing=2)
    found = coupling(recordings, mirror=False)
    logs = [log_correlation(each, found.settings.ridge) for each in recordings]
    values = [
        np.array([each.loc[a, b] for each in logs if a in each and b in each])
        for a, b in combinations(NAMES, 2)
    ]
    count = np.array([len(each) for each in values])
    assert count.min() > 1
    mean, squares = np.array([(each.mean(), each.var() * len(each)) for each in values]).T
    error = np.sqrt((squares + 4 * squares.sum() / (count - 1).sum()) / (count + 3) / count)
    shrink, upper = count / (count + found.settings.shrinkage), np.triu_indices(10, 1)
    assert found.strength[upper] == pytest.approx(shrink * mean, abs=1e-5)
    assert found.standard_error[upper] == pytest.approx(shrink * error, abs=1e-5)
    expected = stats.false_discovery_control(stats.t.sf(mean / error, count + 3))
    assert found.q_value[upper] == pytest.approx(expected, rel=1e-3)


def test_mirror_images_are_pooled_but_not_the_asymmetric_neurons():
    pairs = [*SYMMETRIC, ("ASEL", "RIS")]
    recordings = animals(8, pairs, 1, frames=200, missing=2)
    found = coupling(recordings)
    weight, shrinkage = found.settings.mirror_weight, found.settings.shrinkage
    logs = [log_correlation(each, found.settings.ridge) for each in recordings]
    left, right, alone = (
        [each.loc[a, b] for each in logs if a in each and b in each]
        for a, b in (*SYMMETRIC[:2], ("ASER", "RIS"))
    )
    assert weight > 0
    pooled = (sum(left) + weight * sum(right)) / (len(left) + weight * len(right) + shrinkage)
    assert found.strength[2, 7] == pytest.approx(pooled, abs=1e-5)
    assert found.strength[1, 9] == pytest.approx(sum(alone) / (len(alone) + shrinkage), abs=1e-5)
    assert found.mirrored[2, 7]
    assert not found.mirrored[:2].any()
    assert not found.mirrored[[2, 6], [3, 9]].any(), "these pairs are their own mirror images"
    assert not coupling(recordings, mirror=False).mirrored.any()


def test_sides_that_differ_are_not_pooled():
    pairs = [("AVAL", "RIML"), ("AVBR", "RID")]
    found = coupling(animals(10, pairs, 2, frames=1000, strength=0.5))
    assert found.settings.mirror_weight == 0
    assert reliable(found) == set(pairs)


@pytest.mark.parametrize("count", [1, 2, 7])
def test_unconnected_bleaching_neurons_are_seldom_coupled(count):
    bleaching = 100 * np.exp(-np.arange(300) / 400)[:, None]
    false_alarms = sum(
        coupling([replace(each, traces=each.traces + bleaching) for each in made]).reliable.any()
        for made in (animals(count, [], seed) for seed in range(40))
    )
    assert false_alarms <= stats.binom.ppf(0.99, 40, 0.05)


def test_an_animal_counts_once_however_many_recordings_it_has():
    whole = animals(6, SYMMETRIC, 7, missing=2)
    expected = coupling(whole)
    found = coupling([replace(each, animal=each.name) for each in whole * 3])
    assert found.animals == expected.animals == 6
    for name in ("strength", "standard_error", "q_value"):
        assert getattr(found, name) == pytest.approx(getattr(expected, name), nan_ok=True)


def test_one_recording_is_judged_by_its_fifths():
    assert reliable(coupling(animals(1, SYMMETRIC, 3, frames=4000))) >= set(SYMMETRIC)


def test_units_and_the_order_of_neurons_do_not_matter():
    recordings = animals(5, SYMMETRIC, 4)
    changed = [
        Recording(each.name, each.neurons[::-1], (each.traces[:, ::-1] + 3) * 10.0**index)
        for index, each in enumerate(recordings)
    ]
    expected = coupling(recordings).strength
    assert coupling(changed).strength == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_a_pair_seen_once_is_never_reliable_and_one_never_seen_is_unknown():
    random = np.random.default_rng(5)
    traces = random.standard_normal((2, 200, 1)) + 0.1 * random.standard_normal((2, 200, 2))
    found = coupling([Recording("1", ["A", "B"], traces[0]), Recording("2", ["B", "C"], traces[1])])
    assert found.strength[0, 1] > 0
    assert np.isnan([found.strength[0, 2], found.standard_error[0, 1]]).all()
    assert not found.reliable.any()


def test_connections_that_take_one_frame_show_in_fast_neurons():
    truth = simulate(20, Protocol(recordings=20, steps=300, measured=0.8), seed=6)
    upper = np.triu_indices(20, 1)
    wired = (truth.weights + truth.weights.T)[upper] > 0
    correlation = np.abs(pool(truth.recordings, Method()).correlation())
    ours, plain = (
        roc_auc_score(wired, each[upper])
        for each in (coupling(truth.recordings).strength, correlation)
    )
    assert ours > plain > 0.5
