from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chisquare

from bouton.analytics import topology
from bouton.analytics.parallel import mapper
from bouton.analytics.topology import Survey
from tests.analytics.topology import oracles


@given(oracles.arcs(12, 0.7))
def test_a_sweep_thresholds_arcs_not_edges(arcs):
    size, pre, post, weight = arcs
    found = topology.sweep(topology.undirected(*arcs), [1, 3, 5, 6])
    for least, each in zip([1, 3, 5, 6], found, strict=True):
        kept = weight >= least
        levels = oracles.simplices(size, oracles.edge_weights(pre[kept], post[kept], weight[kept]))
        assert (each.cliques, each.betti) == (list(map(len, levels)), oracles.betti(levels))


@given(oracles.arcs(25, 0.6))
def test_rewiring_keeps_degrees(arcs):
    network = topology.undirected(*arcs)
    other = topology.rewired(network, np.random.default_rng(0))
    assert not other.is_directed
    assert sorted(other.edges.ravel()) == sorted(network.edges.ravel())
    other = topology.rewired(network.arcs, np.random.default_rng(0))
    assert other.is_directed
    assert (np.sort(other.edges, axis=0) == np.sort(network.arcs.edges, axis=0)).all()


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_rewiring_is_uniform_over_the_graphs_with_those_degrees(kind):
    if kind == "undirected":
        start, pairs = [(0, 1), (0, 2), (0, 3), (1, 2), (3, 4), (4, 5)], combinations(range(6), 2)
    else:
        start, pairs = [(0, 1), (0, 2), (1, 3), (2, 3), (3, 4)], permutations(range(5), 2)

    def degrees(edges):
        ends = [sorted(side) for side in zip(*edges, strict=True)]
        return ends if kind == "directed" else sorted(ends[0] + ends[1])

    possible = [each for each in combinations(pairs, len(start)) if degrees(each) == degrees(start)]
    network, random = getattr(topology, kind)(6, *np.array(start).T), np.random.default_rng(0)
    seen = Counter(
        tuple(map(tuple, topology.rewired(network, random).edges.tolist())) for _ in range(1500)
    )
    assert set(seen) == set(possible)
    assert len(possible) > 10
    assert chisquare(list(seen.values())).pvalue > 0.001


def test_random_networks_depend_on_the_seed_alone():
    network = topology.undirected(*oracles.demo_worm())
    first = topology.random_surveys(network, 4, seed=1)
    token = mapper.set(lambda work, pieces: [work(each) for each in pieces[::-1]][::-1])
    try:
        assert topology.random_surveys(network, 4, seed=1) == first
    finally:
        mapper.reset(token)
    assert topology.random_surveys(network, 4, seed=2) != first
    assert len({tuple(each.betti) for each in first}) == 4
    assert all(each.cliques[:2] == [297, 2932] and each.cliques[2] < 6527 for each in first)


def test_contrasts():
    observed = Survey([5, 9, 7], [1, 0, 2], True)
    random = [Survey([5, 9, 1], [1, 4, 0], True), Survey([5, 9], [1, 5], True)]
    random.append(Survey([5, 9, 5, 1], [1, 3], True))
    found = {(each.measure, each.order): each for each in topology.contrasts(observed, random)}
    assert list(found) == [("cliques", k) for k in range(4)] + [("betti", 0), ("betti", 1)]
    holes, edges = found["betti", 1], found["cliques", 1]
    assert (holes.mean, holes.deviation, holes.z, holes.p) == (4, 1, -4, 0.5)
    assert (edges.deviation, edges.z, edges.p) == (0, None, 1)
    assert (found["cliques", 3].observed, found["cliques", 2].random) == (0, [1, 0, 5])
