from itertools import combinations

import gudhi
import networkx as nx
import numpy as np
import pytest

from bouton.analytics.topology import betti_numbers, undirected
from bouton.analytics.topology.cavities import CavityList, barcode, fit, persistence
from bouton.errors import TooLargeError
from tests.analytics.topology.cavities.checker import Checker, Span
from tests.analytics.topology.cavities.networks import cross_polytope, network_of, read, weighted


def gudhi_bars(arcs, top):
    tree = gudhi.SimplexTree()
    for pair, weight in zip(arcs.edges.tolist(), arcs.weight.tolist(), strict=True):
        tree.insert(pair, -weight)  # keeps the lower value of a pair's two arcs
    tree.expansion(top + 1)
    tree.compute_persistence(2, persistence_dim_max=tree.dimension() <= top)
    return [
        sorted(map(tuple, (-tree.persistence_intervals_in_dimension(order)).tolist()))
        for order in range(1, top + 1)
    ]


def pairs(found):
    return [
        sorted(zip(bars.born, np.nan_to_num(bars.filled, nan=-np.inf), strict=True))
        for bars in found.bars[1:]
    ]


def check_walks(cycles):
    """Each edge is followed once, from its own end, also where a cycle is several rings."""
    nodes, rows = cycles.walk()
    assert sorted(rows) == list(range(len(rows)))
    assert (cycles.owners[rows] == cycles.owners).all()
    assert (cycles.faces[rows] == nodes[:, None]).any(axis=1).all()
    listed = cycles.nodes_in_turn.pick(np.arange(len(cycles)))
    for cycle, around in zip(cycles, listed, strict=True):
        assert sorted(around) == cycle.nodes.tolist()
        if len(around) == cycle.length and nx.is_connected(nx.Graph(cycle.faces.tolist())):
            steps = np.sort(np.column_stack([around, np.roll(around, -1)]))
            assert sorted(steps.tolist()) == cycle.faces.tolist()


def test_a_cycle_of_several_rings_is_gone_round_one_ring_after_another():
    edges = nx.Graph()
    for ring in ([0, 5, 1, 6], [1, 7, 2, 8], [3, 9, 4, 10]):
        nx.add_cycle(edges, ring)
    faces = np.array(sorted(map(sorted, edges.edges)), np.int32)
    cycles = CavityList(np.array([0, 12]), faces, np.ones(12))
    check_walks(cycles)
    assert cycles.nodes_in_turn.items.tolist() == [0, 5, 1, 6, 7, 2, 8, 3, 9, 4, 10]


@pytest.mark.parametrize("file", ["celegansneural.csv", "cook2019_chem.csv", "flywire_MB.csv"])
def test_real_barcodes_are_gudhis_and_count_the_holes_at_each_threshold(data, file):
    network, _ = read(data / "topology" / file)
    found = barcode(network)
    assert pairs(found) == gudhi_bars(network.arcs, len(found.bars) - 1)
    assert found.betti == betti_numbers(network)
    for least in (3, 7, 20):
        there = [np.sum((bars.born >= least) & ~(bars.filled >= least)) for bars in found.bars]
        assert there[1:3] == [*betti_numbers(network.at_least(least)), 0, 0][1:3]


@pytest.mark.parametrize(("nodes", "density"), [(30, 0.2), (16, 0.55), (13, 0.75)])
def test_each_cycle_is_born_and_filled_with_its_bar(nodes, density):
    checked = 0
    for seed in range(12):
        graph = weighted(nx.gnp_random_graph(nodes, density, seed), seed, most=[4, 50][seed % 2])
        found, checker = barcode(network_of(graph), cavities=1000), Checker(graph)
        assert pairs(found) == gudhi_bars(network_of(graph), len(found.bars) - 1)

        def arrival(clique, graph=graph):
            return min(graph.edges[pair]["weight"] for pair in combinations(clique, 2))

        for order, bars in enumerate(found.bars[1:], 1):
            assert list(bars.lifetime) == sorted(bars.lifetime, reverse=True)
            cycles = [list(map(tuple, cavity.faces.tolist())) for cavity in bars.cavities]
            if order == 1:
                check_walks(bars.cavities)
            never = np.isnan(bars.filled)
            checker.check(order, [cycles[place] for place in np.flatnonzero(never)])
            assert [min(map(arrival, cycle)) for cycle in cycles] == list(bars.born)
            assert list(map(arrival, bars.closed_by.tolist())) == list(bars.born)
            assert list(map(arrival, bars.filled_by[~never].tolist())) == list(bars.filled[~never])
            span, filled = Span(), np.full(len(bars), np.nan)
            for block in sorted(checker.cliques[order + 1], key=arrival, reverse=True):
                span.add(checker.chain(combinations(block, order + 1)))
                for place in np.flatnonzero(np.isnan(filled)):
                    if not span.reduce(checker.chain(cycles[place])):
                        filled[place] = arrival(block)
            np.testing.assert_array_equal(filled, bars.filled)
            checked += np.sum(~never)
    assert checked > 20


def test_a_pair_is_joined_by_its_heavier_arc_and_not_by_their_sum():
    ring = undirected(4, [0, 1, 2, 3, 0], [1, 2, 3, 0, 3], [9, 9, 9, 3, 4])
    assert barcode(ring).bars[1].born.tolist() == [4]


@pytest.mark.parametrize("size", [0, 3])
def test_a_network_without_edges_has_no_bars(size):
    found = barcode(network_of(nx.empty_graph(size)), cavities=5)
    assert (found.betti, list(map(len, found.bars))) == ([size], [0])


def test_slow_orders_are_left_out_unless_asked_for(monkeypatch):
    network = network_of(cross_polytope(3))
    for module, limit in [(persistence, "STEPS"), (fit, "QUICK_CLIQUES")]:
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, 10)
            assert barcode(network).left_out.startswith("Left out: orders from 2.")
            assert barcode(network).betti == [1, 0]
            assert barcode(network, 3).betti == [1, 0, 0, 1]


@pytest.mark.parametrize("max_order", [1, 2, 7, 50])
def test_the_barcode_is_the_same_whether_or_not_cliques_are_counted_first(monkeypatch, max_order):
    graphs = [nx.empty_graph(3), nx.cycle_graph(5), weighted(nx.gnp_random_graph(14, 0.6, 0), 0)]
    for network in map(network_of, graphs):
        found = barcode(network, max_order)
        with monkeypatch.context() as patch:
            patch.setattr(persistence, "surely_fits", lambda *_: False)
            counted = barcode(network, max_order)
        assert (found.cliques, found.betti) == (counted.cliques, counted.betti)
        assert pairs(found) == pairs(counted)


def test_a_barcode_that_would_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr("bouton.memory.total", lambda: 10_000_000)
    with pytest.raises(TooLargeError, match=r"cliques of order 3.* --max-order 1"):
        barcode(network_of(nx.complete_graph(40)), 3)
