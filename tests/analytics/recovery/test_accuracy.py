"""Errors on stored simulations, whose figures were computed independently, and on fresh ones."""

import numpy as np
import pandas as pd
import pytest

from bouton.analytics.recovery import (
    Method,
    Protocol,
    Recording,
    error,
    oracle,
    recover,
    simulate,
)
from bouton.subgraph import Subgraph

PAPER = Method(method="paper")
STORED = ["N12", "N30", "N30_signed", "N30_noise0.1_proc0.5", "N30_noise0.5", "N30_K10"]


@pytest.mark.parametrize("case", [*STORED, "N100_T500", "worm300_K30_T500"])
def test_stored_simulations(data, case):
    expected = pd.read_csv(data / "recordings/expected_errors.csv", index_col=0).loc[f"sim_{case}"]
    with np.load(data / f"recordings/sim_{case}.npz") as stored:
        truth, pairs = stored["W"], zip(stored["observed"], stored["Y"], strict=True)
    recordings = [
        Recording(str(k), [f"{i:03}" for i in seen], y) for k, (seen, y) in enumerate(pairs)
    ]
    signed = "signed" in case

    assert error(0 * truth, truth) == pytest.approx(expected.all_zero, abs=1e-5)
    paper = recover(recordings, Method(method="paper", signed=signed))
    assert error(paper.weights, truth) == pytest.approx(expected.paper, rel=0.02)
    default = recover(recordings, Method(signed=signed))
    assert error(default.weights, truth) <= expected.reached
    assert not default.withheld
    assert not paper.withheld
    if expected.paper > expected.all_zero:
        assert paper.identifiability.verdict == "unsupported"
        assert paper.identifiability.negative_eigenvalues > 0


def errors(seeds, **protocol):
    """Median errors of all-zero, the paper and the default, and the default's last settings."""
    rows = []
    for seed in seeds:
        truth = simulate(30, Protocol(**protocol), seed=seed)
        default = recover(truth.recordings)
        estimates = (0, recover(truth.recordings, PAPER).weights, default.weights)
        rows.append([error(each, truth.weights) for each in estimates])
    return *np.median(rows, axis=0), default.settings


def test_fresh_circuits_give_the_papers_figures_and_eight_times_less():
    zero, paper, default, settings = errors(range(500, 505))
    assert zero == pytest.approx(0.107, rel=0.15)
    assert paper == pytest.approx(0.052, rel=0.15)
    assert default <= paper / 8
    assert (settings["activation"], settings["blur"], settings["noise"]) == ("tanh", 0, 0)


@pytest.mark.parametrize(("noise", "blur"), [(0.5, 0), (0.1, 0.8)])
def test_noise_and_blur_are_measured_and_undone(noise, blur):
    zero, paper, default, settings = errors([510, 511], noise=noise, blur=blur)
    assert default < min(paper, zero) / 2
    assert settings["noise"] == pytest.approx(noise, rel=0.1)
    assert settings["blur"] == pytest.approx(blur, abs=0.05)


def test_process_noise_is_not_taken_for_observation_noise():
    _, paper, default, settings = errors([520], process_noise=0.5)
    assert settings["noise"] == 0
    assert default < paper / 5


@pytest.mark.parametrize("activation", ["identity", "relu"])
def test_the_activation_is_found(activation):
    truth = simulate(30, Protocol(activation=activation, steps=400), seed=530)
    result = recover(truth.recordings)
    assert result.settings["activation"] == activation
    assert error(result.weights, truth.weights) < error(0, truth.weights) / 10


@pytest.mark.parametrize("blur", [None, 0])
def test_leaky_linear_neurons_from_another_model(blur):
    random = np.random.default_rng(1)
    truth = 0.35 * simulate(15, Protocol(recordings=1), seed=540).weights
    drive = np.where(random.random((30, 15)) < 0.33, 1, 0.1)
    states = np.zeros((600, 30, 15))
    for frame in range(599):
        inputs = states[frame] @ truth.T + drive * random.standard_normal(drive.shape)
        states[frame + 1] = 0.6 * states[frame] + inputs
    seen = random.random((30, 15)).argsort(axis=1)[:, :11]
    recordings = [
        Recording(str(k), [f"{i:02}" for i in each], states[:, k, each])
        for k, each in enumerate(seen)
    ]
    weights = recover(recordings, Method(blur=blur)).weights
    assert error(weights, truth) < error(0, truth) / 5


def test_a_right_prior_helps_and_a_wrong_soft_one_does_little_harm():
    truth = simulate(30, Protocol(recordings=20, steps=300, noise=0.3), seed=550)
    right, wrong = (
        Subgraph.from_matrix(each, truth.names) for each in (truth.weights.T, truth.weights)
    )
    plain = recover(truth.recordings, anatomy=right)
    soft, mask = (recover(truth.recordings, Method(prior=each), right) for each in ("soft", "mask"))
    misled = recover(truth.recordings, Method(prior="soft"), wrong)

    unaided = error(plain.weights, truth.weights)
    assert error(soft.weights, truth.weights) < 0.9 * unaided
    assert error(mask.weights, truth.weights) < 0.9 * unaided
    assert error(misled.weights, truth.weights) < 1.1 * unaided
    assert not mask.edges[truth.weights == 0].any()
    assert mask.agreement == soft.agreement == plain.agreement, "a prior must not flatter itself"


def test_the_oracle_is_near_exact_when_it_sees_everything():
    truth = simulate(10, Protocol(recordings=3, steps=200, measured=1), seed=560)
    weights, condition = oracle(truth)
    assert weights == pytest.approx(truth.weights, abs=1e-4)
    assert condition > 1
