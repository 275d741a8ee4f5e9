import numpy as np
import pandas as pd
import pytest

from bouton.analytics.circuits import spiking
from bouton.analytics.circuits.circuit import Circuit
from bouton.analytics.circuits.neuron import Neuron
from bouton.analytics.circuits.spiking import Network, given_events, poisson_events
from bouton.errors import InputError
from tests.analytics.circuits import plain


def test_each_cells_count_is_the_reference_on_flywire(data):
    neurons = pd.read_parquet(data / "fly/flywire783_neurons.parquet").sort_values("root_id")
    edges = pd.read_parquet(data / "fly/flywire783_same_side_edges.parquet")
    edges = edges.sort_values(["pre_root_id", "post_root_id"])
    row = neurons["root_id"].to_numpy().searchsorted
    pre, post = row(edges["pre_root_id"]), row(edges["post_root_id"])
    sign = neurons["nt_type"].map({"ACH": 1, "GABA": -1, "GLUT": -1}).to_numpy(float)
    circuit = Circuit.of(pre, post, edges["syn_count"], sign[pre], np.zeros(len(neurons)))
    reference = np.load(data / "fly/expected_spikes.npz")
    for name in ("sugar", "lc4"):
        network = Network.of(circuit, Neuron(), row(reference[f"{name}_driven"]))
        events = given_events(reference[f"{name}_event_step"], row(reference[f"{name}_event_cell"]))
        expected = np.zeros(len(neurons), int)
        expected[row(reference[f"{name}_cell"])] = reference[f"{name}_spikes"]
        assert np.array_equal(network.trial(10_000, events).counts, expected)


@pytest.mark.parametrize("room", [spiking.ROOM, 60])
@pytest.mark.parametrize(
    "constants",
    [
        {},
        {"refractory": 0, "delay": 0},
        {"refractory": 0.5, "delay": 4, "stimulus_weight": 4},
        {"membrane_time": 3, "synapse_time": 11, "threshold": 20},
        {"membrane_time": 5.01, "time_step": 0.2},
        {"synapse_time": 0.2, "synapse_weight": 8},
    ],
    ids=str,
)
def test_every_spike_is_that_of_stepping_every_cell(constants, room, monkeypatch):
    monkeypatch.setattr(spiking, "ROOM", room)
    neuron, stimulated, silence = Neuron(**constants), [0, 1, 2, 3], [3, 9]
    weights, signs, total = plain.random_wiring(room, 50, 0.15, 120)
    events = (np.random.default_rng(0).random((2500, 50)) < 0.02) & (np.arange(50) < 4)
    expected = plain.spike_counts(weights * signs * 1.0, neuron, stimulated, silence, events)
    network = Network.of(plain.circuit_of(weights, signs, total), neuron, stimulated, silence)
    trial = network.trial(2500, given_events(*np.nonzero(events)), record=True)
    assert expected[:, 4:].sum() > 20
    assert sorted(zip(trial.steps, trial.cells, strict=True)) == list(
        map(tuple, np.argwhere(expected))
    )
    assert np.array_equal(trial.counts, expected.sum(0))


def test_events_come_at_the_rate_asked_for_in_every_cell_and_step():
    events = poisson_events(np.array([4, 7, 9]), 0.015, np.random.default_rng(0))
    steps, cells = np.concatenate(
        [events(begin, begin + 100) for begin in range(0, 400_000, 100)], 1
    )
    assert np.bincount(cells)[[4, 7, 9]] == pytest.approx([6000] * 3, abs=4 * 6000**0.5)
    assert np.bincount(steps % 100) == pytest.approx([180] * 100, abs=4.5 * 180**0.5)
    assert (np.diff(steps * 10 + cells) > 0).all()


def test_trials_depend_on_their_seed_and_not_on_their_thread():
    network = Network.of(plain.circuit_of(*plain.random_wiring(0, 50, 0.15, 120)), Neuron(), [0, 1])
    counts = [trial.counts.tolist() for trial in network.trials(4, 2000, 150, seed=5)]
    assert counts == [network.poisson_trial(2000, 150, 5, n).counts.tolist() for n in range(4)]
    assert counts[0] not in [*counts[1:], network.poisson_trial(2000, 150, 6, 0).counts.tolist()]


@pytest.mark.parametrize(
    "constants",
    [{"threshold": 0}, {"delay": -1}, {"delay": 1.85}, {"synapse_time": 20}, {"time_step": 9}],
)
def test_constants_that_the_model_cannot_take(constants):
    with pytest.raises(InputError, match=next(iter(constants))):
        Neuron(**constants)
