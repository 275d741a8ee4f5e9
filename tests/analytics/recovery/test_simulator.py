from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from bouton.analytics.recovery import Protocol, simulate, synaptic_weights
from bouton.errors import InputError, TooLargeError

SMALL = Protocol(recordings=3, steps=300, measured=1)


@pytest.mark.parametrize("signed", [False, True])
def test_the_network_and_the_dynamics_follow_the_model(signed):
    simulation = simulate(15, SMALL, signed=signed, seed=1)
    weights, states, inputs = simulation.weights, simulation.traces, simulation.inputs
    assert nx.is_strongly_connected(nx.DiGraph(weights))
    assert np.abs(np.linalg.eigvals(weights)).max() <= 1 + 1e-9
    assert not np.diag(weights).any()
    assert (weights < 0).any() == signed
    expected = np.tanh(states[:, :-1]) @ weights.T + inputs[:, 1:]
    assert states[:, 1:] == pytest.approx(expected, abs=1e-5)

    assert simulation.generators.sum() == 4
    spread = inputs[:, :, ~simulation.generators].std(axis=1)
    assert spread[spread > 0] == pytest.approx(1, abs=0.15)
    assert len({tuple(row) for row in spread > 0}) > 1, "each recording stimulates others"


def test_blur_and_noise_change_only_what_is_seen():
    states = simulate(10, SMALL, seed=2).traces
    blurred = simulate(10, replace(SMALL, blur=0.8), seed=2).traces
    noisy = simulate(10, replace(SMALL, blur=0.8, noise=0.1), seed=2).traces
    assert blurred[:, 1:] == pytest.approx(0.8 * blurred[:, :-1] + 0.2 * states[:, 1:], abs=1e-5)
    assert (noisy - blurred).std() == pytest.approx(0.1, rel=0.05)


def test_a_given_wiring_keeps_its_direction_and_signs():
    counts = sparse.csr_array([[9, 10, 0], [0, 0, 5], [0, 0, 0]])
    weights = synaptic_weights(counts, np.array([1, -1, np.nan]))
    simulation = simulate(weights, SMALL, names=list("ABC"))
    assert simulation.weights.tolist() == [[0, 0, 0], [-1, 0, 0], [0, 0.5, 0]]
    assert all(each.simulated and each.neurons == list("ABC") for each in simulation.recordings)


def test_bad_protocols():
    for options in ({"measured": 1.5}, {"noise": -1}, {"steps": 5}, {"blur": 1}, {"recordings": 0}):
        with pytest.raises(InputError, match=next(iter(options))):
            Protocol(**options)
    with pytest.raises(InputError, match="fewer than two"):
        simulate(2)
    with pytest.raises(TooLargeError, match="3,000 neurons"):
        simulate(100_000)


def test_connections_of_weight_zero_are_nothing_to_simulate():
    with pytest.raises(InputError, match="no connections to simulate"):
        synaptic_weights(sparse.csr_array(([0], ([0], [1])), shape=(2, 2)))
