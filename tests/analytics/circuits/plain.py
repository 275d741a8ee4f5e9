"""Random circuits, and each definition written out in the plainest way."""

import networkx as nx
import numpy as np

from bouton.analytics.circuits.circuit import Circuit


def random_wiring(seed, size, density, heaviest=30):
    """Dense weights and signs with a row for each presynaptic cell, and each cell's total."""
    random = np.random.default_rng(seed)
    weights = random.integers(1, heaviest + 1, (size, size)) * (
        random.random((size, size)) < density
    )
    signs = random.choice([1, -1, 0], (size, size), p=[0.5, 0.3, 0.2])
    return weights, signs, weights.sum(0) * random.choice([1, 1, 3, 40], size)


def circuit_of(weights, signs, total):
    pre, post = np.nonzero(weights)
    return Circuit.of(pre, post, weights[pre, post], signs[pre, post], total)


def strength(shares, path):
    return np.prod(shares[path[:-1], path[1:]])


def all_paths(shares, sources, targets, max_steps=None, avoid=(), through=()):
    graph = nx.from_numpy_array(shares, create_using=nx.DiGraph)
    graph.remove_nodes_from(avoid)
    ends = {*sources, *targets}
    return [
        tuple(path)
        for source in set(sources) - set(avoid)
        for target in set(targets) - set(avoid) - {source}
        for path in nx.all_simple_paths(
            graph.subgraph(set(graph) - ends | {source, target}), source, target, max_steps
        )
        if not len(through) or set(path) & set(through)
    ]


def one_step(values, signs, silence=()):
    """The matrix that takes the (excitation, inhibition, unsigned) of all cells one step on."""
    values = np.array(values, float)
    values[list(silence)] = 0
    plus, minus, none = ((values * (signs == sign)).T for sign in (1, -1, 0))
    zero = np.zeros_like(plus)
    return np.block([[plus, minus, zero], [minus, plus, zero], [none, none, values.T]])


def spike_counts(effect, neuron, stimulated, silence, events):
    """Step every cell, every time. `events` has a row a step and a column a cell."""
    size, step = len(effect), neuron.time_step
    slow, fast = np.exp(-step / neuron.membrane_time), np.exp(-step / neuron.synapse_time)
    coupling = (slow - fast) * neuron.synapse_time / (neuron.membrane_time - neuron.synapse_time)
    refractory = np.full(size, max(round(neuron.refractory / step), 1))
    refractory[stimulated] = 1
    effect = effect * neuron.synapse_weight
    effect[list(silence)] = 0
    v, g, free_from = np.zeros((3, size))
    history, delay = [], round(neuron.delay / step)
    for now, arriving in enumerate(events):
        v, g = v * slow + g * coupling, g * fast
        history.append(spiking := (v > neuron.threshold) & (now >= free_from))
        free_from[spiking] = now + refractory[spiking]
        if now >= delay:
            g += effect[history[now - delay]].sum(0) * (now >= free_from)
        v += arriving * neuron.stimulus_weight
        v[spiking] = g[spiking] = 0
    return np.array(history)
