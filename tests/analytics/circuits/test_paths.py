from itertools import islice

import networkx as nx
import numpy as np
import pytest

from bouton.analytics.circuits import paths
from bouton.analytics.circuits.circuit import Circuit
from bouton.analytics.circuits.paths import strongest_paths
from bouton.errors import InputError, TooLargeError
from tests.analytics.circuits import plain


@pytest.mark.parametrize("option", ["none", "max_steps", "avoid", "through", "all"])
def test_the_strongest_of_all_simple_paths(option):
    """Sets may overlap, and weights of 1 or 2 make many ties and shares of exactly 1."""
    for seed in range(120):
        random = np.random.default_rng(seed)
        wiring = plain.random_wiring(seed, 10, random.uniform(0.1, 0.4), [2, 30][seed % 2])
        shares = wiring[0] / np.maximum(wiring[2], 1)
        sources, targets, avoid, through = (
            random.choice(10, random.integers(1, 3), replace=False).tolist() for _ in range(4)
        )
        options = {"max_steps": int(random.integers(1, 6)), "avoid": avoid, "through": through}
        options = {key: value for key, value in options.items() if option in (key, "all")}
        every = plain.all_paths(shares, sources, targets, **options)
        expected = sorted((plain.strength(shares, path) for path in every), reverse=True)
        for top in (3, 1000):
            found = strongest_paths(plain.circuit_of(*wiring), sources, targets, top, **options)
            assert len(set(found)) == len(found) and set(found) <= set(every), seed
            strengths = [plain.strength(shares, path) for path in found]
            assert strengths == pytest.approx(expected[:top], rel=1e-12, abs=0), seed


@pytest.mark.parametrize("seed", range(4))
def test_networkx_agrees_on_larger_graphs(seed):
    weights, signs, total = plain.random_wiring(seed, 300, 0.02, 1000)
    graph = nx.DiGraph()
    for pre, post in np.argwhere(weights).tolist():
        graph.add_edge(pre, post, cost=-np.log(weights[pre, post] / total[post]))
    expected = map(tuple, islice(nx.shortest_simple_paths(graph, 0, 1, "cost"), 40))
    assert strongest_paths(plain.circuit_of(weights, signs, total), [0], [1], 40) == list(expected)


def test_one_path_beside_countless_walks():
    weights = np.ones((60, 60), int)
    weights[:2], weights[:, :2] = 0, 0
    weights[0, 2] = weights[2, 1] = 1
    circuit = plain.circuit_of(weights, weights, np.zeros(60))
    assert strongest_paths(circuit, [0], [1]) == [(0, 2, 1)]
    assert strongest_paths(circuit, [0], [1], through=[30]) == []


def test_a_path_too_weak_for_a_float_is_still_found():
    cells = np.arange(200)
    chain = Circuit.of(cells[:-1], cells[1:], np.ones(199), np.ones(199), np.full(200, 1000))
    assert strongest_paths(chain, [0], [199]) == [tuple(cells)]


def test_a_connection_of_weight_zero_is_no_route():
    circuit = Circuit.of([0, 0, 1], [1, 2, 2], [3, 0, 0], [1, 1, 1], [0, 0, 0])
    assert strongest_paths(circuit, [0], [2]) == []


def test_a_negative_weight_is_refused():
    with pytest.raises(InputError, match="negative"):
        Circuit.of([0], [1], [-2], [1], [0, 0])


def test_a_search_without_end_is_stopped(monkeypatch):
    monkeypatch.setattr(paths, "MOST_WORK", 50_000)
    with pytest.raises(TooLargeError, match="--max-steps"):
        strongest_paths(plain.circuit_of(*plain.random_wiring(0, 40, 0.2)), [0], [1], 5000)


@pytest.mark.parametrize("seed", range(5))
def test_pooling(seed):
    weights, signs, total = plain.random_wiring(seed, 40, 0.1)
    group = np.random.default_rng(seed).permutation(40) % 9
    member = np.eye(9)[group]
    parts = [member.T @ (weights * (signs == sign)) @ member for sign in (1, -1, 0)]
    whole = sum(parts)
    pooled, synapses = plain.circuit_of(weights, signs, total).pooled(group)
    assert pooled.shares.toarray() == pytest.approx(whole / (total @ member))
    assert synapses.T.tolist() == [part[whole > 0].tolist() for part in parts]
    agreed = (10 * parts[0] >= 9 * whole) * 1 - (10 * parts[1] >= 9 * whole)
    assert pooled.sign.tolist() == agreed[whole > 0].tolist()


@pytest.mark.parametrize(("weights", "sign"), [([9, 1], -1), ([63, 7], -1), ([89, 11], 0)])
def test_a_pooled_sign_needs_nine_synapses_in_ten(weights, sign):
    circuit = Circuit.of([0, 1], [2, 2], weights, [-1, 0], [0, 0, 0])
    assert circuit.pooled(np.array([0, 0, 1]))[0].sign.tolist() == [sign]
