import json
import os
import re
import signal
import sys
import threading
import time
import traceback

import networkx as nx
import numpy as np
import pytest

from bouton import demo
from bouton.analytics.topology import betti_numbers, directed, undirected
from bouton.analytics.topology.cavities import cavity_map, fit, mapping, trees
from bouton.analytics.topology.cavities.rings import basis as rings
from bouton.errors import InputError, TooLargeError
from tests.analytics.topology.cavities.checker import Checker
from tests.analytics.topology.cavities.networks import (
    cross_polytope,
    lumpy_sphere,
    network_of,
    read,
    weighted,
)

METHODS = ["shortest", "spanning-tree"]


def profile(basis):
    return [(cavity.length, cavity.weight) for cavity in basis]


def faces(found):
    return [cavity.faces.tolist() for basis in found.cavities for cavity in basis]


@pytest.mark.parametrize(
    ("cavities", "complaint"),
    [
        ([[(0, 1), (1, 2), (2, 3)]], "not a cycle"),
        ([[(0, 1), (1, 2), (0, 2)]], "not a clique"),
        ([[(0, 1), (1, 4), (0, 4)]], "not independent"),
        ([[(0, 1), (0, 1)]], "repeated"),
        ([], "not complete"),
    ],
)
def test_the_checker_finds_each_fault(cavities, complaint):
    house = Checker(nx.Graph([(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (1, 4)]))
    house.check(1, [[(0, 1), (1, 2), (2, 3), (0, 3)]])
    with pytest.raises(AssertionError, match=complaint):
        house.check(1, cavities)


def test_the_papers_worm_is_proven_shortest(data):
    network, graph = read(data / "topology/celegansneural.csv")
    found = cavity_map(network)
    Checker(graph).check_map(found)
    assert found.cliques == [297, 2148, 3241, 2010, 801, 240, 40, 2]
    assert found.betti == [1, 139, 121, 4, 0, 0, 0, 0]
    assert found.lengths[:4] == found.lower_bounds[:4] == [0, 557, 1294, 76]
    assert [cavity.length for cavity in found.cavities[2]].count(8) == 61
    assert [cavity.length for cavity in found.cavities[3]] == [16, 16, 16, 28]

    numbers = np.random.default_rng(0).permutation(network.size)
    again = cavity_map(undirected(network.size, *numbers[network.edges.T], network.weight))
    assert list(map(profile, again.cavities)) == list(map(profile, found.cavities))


def test_the_demos_worm_is_proven_shortest_and_repeatable():
    network, graph = read(demo.DATA / "connections.csv")
    found = cavity_map(network)
    Checker(graph).check_map(found)
    assert found.betti[1:4] == [69, 219, 2]
    assert found.lengths[:4] == found.lower_bounds[:4] == [0, 276, 2020, 32]
    assert faces(cavity_map(network)) == faces(found)


def test_the_spanning_tree_method_is_no_worse_than_its_reference(data):
    for file, reference in [
        (data / "topology/celegansneural.csv", [715, 1526, 88]),
        (demo.DATA / "connections.csv", [325, 2410, 32]),
    ]:
        network, graph = read(file)
        found = cavity_map(network, method="spanning-tree")
        Checker(graph).check_map(found)
        assert (np.array(found.lengths[1:4]) <= reference).all()
        assert not found.minimal[1]


@pytest.mark.parametrize(
    ("name", "file", "min_weight"),
    [
        ("celegansneural", "celegansneural.csv", 5),
        ("cook2019_chem", "cook2019_chem.csv", 1),
        ("cook2019_chem", "cook2019_chem.csv", 5),
        ("flywire_MB", "flywire_MB.csv", 5),
        ("larva2023", "larva2023.csv.gz", 5),
    ],
)
def test_real_networks_have_their_known_betti_numbers(data, name, file, min_weight):
    expected = json.loads((data / "topology/expected.json").read_text())
    expected = expected[name][f"min_weight_{min_weight}"]["undirected"]
    network, graph = read(data / "topology" / file, min_weight)
    found = cavity_map(network, effort=0.01)
    assert (found.cliques, found.betti) == (expected["counts"], expected["betti"])
    assert list(map(len, found.cavities[1:])) == expected["betti"][1:]
    checker = Checker(graph)
    for order in range(1, 5):
        if found.betti[order : order + 1] > [0]:
            checker.check(order, [cavity.faces.tolist() for cavity in found.cavities[order]])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_basis_is_the_best_of_all_by_length_and_then_weight(order):
    lengths = []
    for seed in range(150):
        checker = Checker(graph := lumpy_sphere(order, seed))
        if not (best := checker.best_basis(order, most=15)):
            continue
        found = cavity_map(network_of(graph))
        checker.check_map(found)
        assert profile(found.cavities[order]) == best, seed
        assert all(found.minimal)
        lengths += [length for length, _ in best]
    assert len(lengths) > 40
    assert len(set(lengths)) > 4


@pytest.mark.parametrize(("nodes", "density"), [(14, 0.25), (11, 0.45), (10, 0.65)])
def test_random_graphs_match_brute_force(nodes, density):
    compared = 0
    for seed in range(60):
        checker = Checker(graph := weighted(nx.gnp_random_graph(nodes, density, seed), seed))
        found = cavity_map(network_of(graph))
        checker.check_map(found)
        assert found.betti[0] == nx.number_connected_components(graph)
        for order, basis in enumerate(found.cavities[1:], 1):
            if basis and (best := checker.best_basis(order, most=16)):
                assert profile(basis) == best, seed
                compared += 1
    assert compared > 10


@pytest.mark.parametrize("seed", range(6))
def test_any_effort_and_either_method_give_a_basis_within_its_bounds(seed):
    checker = Checker(graph := weighted(nx.gnp_random_graph(22, 0.4 + seed / 25, seed), seed))
    network = network_of(graph)
    exact = cavity_map(network)
    assert all(exact.minimal)
    for options in [{"effort": 0}, {"effort": 1e-5}, {"effort": 1e-4}, {"method": "spanning-tree"}]:
        found = cavity_map(network, **options)
        checker.check_map(found)
        assert (np.array(found.lower_bounds) <= exact.lengths).all()
        assert (np.array(found.lengths) >= exact.lengths).all()
        assert faces(cavity_map(network, **options)) == faces(found)


def test_a_dense_graph_with_thick_cocycles_gets_a_basis():
    checker = Checker(graph := weighted(nx.gnp_random_graph(45, 0.5, 0), 0))
    checker.check_map(found := cavity_map(network_of(graph), effort=0.02))
    assert found.betti[3] > 10


def test_cycles_that_are_not_spheres():
    """A torus has one cavity of order 2, and the projective plane has one only over GF(2)."""
    torus = nx.grid_2d_graph(4, 5, periodic=True)
    torus.add_edges_from(((x, y), ((x + 1) % 4, (y + 1) % 5)) for x, y in list(torus))
    plane = nx.Graph()
    for corners in ("123", "134", "145", "156", "162", "235", "346", "452", "563", "624"):
        for a, b in zip(corners, corners[1:] + corners[0], strict=True):
            side = frozenset(a + b)
            plane.add_edges_from([(corners, a), (corners, side), (side, a), (side, b)])
    for graph, lengths in [(torus, [0, 4 + 5, 40]), (plane, [0, 6, 60])]:
        checker = Checker(graph := weighted(graph, 0))
        for method in METHODS:
            checker.check_map(cavity_map(network_of(graph), method=method))
        found = cavity_map(network_of(graph))
        assert found.lengths == found.lower_bounds == lengths


@pytest.mark.parametrize("method", METHODS)
def test_shapes_with_known_cavities(method):
    def lengths(graph, **options):
        found = cavity_map(network_of(graph), method=method, **options)
        return [[cavity.length for cavity in basis] for basis in found.cavities]

    assert lengths(nx.empty_graph(0)) == lengths(nx.empty_graph(3), max_order=4) == [[]]
    assert lengths(nx.complete_graph(4)) == [[], [], [], []]
    assert lengths(nx.cycle_graph(700)) == [[], [700]]
    assert lengths(cross_polytope(4)) == [[], [], [], [], [32]]
    assert lengths(cross_polytope(2), max_order=1) == [[], []]
    assert lengths(cross_polytope(2), max_order=9) == [[], [], [8]]


@pytest.mark.parametrize("scale", [1e-9, 0.1, 1e15])
def test_the_unit_of_weight_does_not_matter(scale):
    graph = weighted(nx.gnp_random_graph(20, 0.45, 1), 1, most=100_000)
    plain = network_of(graph)
    scaled = undirected(plain.size, *plain.edges.T, plain.weight * scale)
    assert faces(cavity_map(scaled)) == faces(cavity_map(plain))


def test_ties_fall_the_same_way_after_a_cell_is_added():
    network = network_of(nx.gnp_random_graph(20, 0.45, 2))
    names = [f"cell {node}" for node in range(20)]
    before = cavity_map(network, names=names)
    after = cavity_map(undirected(21, *(network.edges.T + 1)), names=["a", *names])
    assert [(np.array(each) + 1).tolist() for each in faces(before)] == faces(after)


def test_small_batches_of_rings_give_the_same_basis(monkeypatch):
    network = network_of(weighted(nx.gnp_random_graph(120, 0.05, 3), 3))
    expected = faces(cavity_map(network))
    monkeypatch.setattr(rings, "BATCH", 16)
    assert faces(cavity_map(network)) == expected


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"max_order": 0}, "start at order 1"),
        ({"method": "longest"}, "shortest or spanning-tree"),
        ({"effort": -1}, "effort"),
        ({"effort": float("nan")}, "effort"),
        ({"names": ["a"]}, "1 names for 4 nodes"),
    ],
)
def test_bad_options_are_named(options, complaint):
    with pytest.raises(InputError, match=complaint):
        cavity_map(network_of(nx.cycle_graph(4)), **options)


def test_a_directed_network_is_refused():
    with pytest.raises(InputError, match="undirected"):
        cavity_map(directed(2, [0], [1]))


def test_too_many_cliques_are_refused_with_an_order_that_fits():
    with pytest.raises(TooLargeError, match=r"cliques of order .* --max-order \d"):
        cavity_map(network_of(nx.complete_graph(70)), max_order=30)


def test_a_refusal_says_that_higher_orders_are_slow_only_if_they_were_asked_for(monkeypatch):
    network = network_of(nx.complete_graph(70))
    with pytest.raises(TooLargeError, match=r"many minutes .* start with --max-order 1\.$"):
        cavity_map(network, max_order=30)
    monkeypatch.setattr("bouton.memory.total", lambda: 1_000_000)
    for max_order in (None, 1):
        with pytest.raises(TooLargeError, match=r"or --region\.$"):
            cavity_map(network, max_order)


def test_orders_with_too_many_cliques_are_left_out_unless_asked_for(monkeypatch):
    network = network_of(cross_polytope(4))  # 10, 40, 80, 80 and 32 cliques
    monkeypatch.setattr(fit, "QUICK_CLIQUES", 210)
    found = cavity_map(network)
    assert found.betti == [1, 0, 0]
    assert found.left_out.startswith("Left out: orders from 3. There are 242 cliques up to order 4")
    for options in ({"max_order": 4}, {"effort": 2}):
        found = cavity_map(network, **options)
        assert (found.betti, found.left_out) == ([1, 0, 0, 0, 1], "")
    monkeypatch.setattr(fit, "QUICK_CLIQUES", 1)
    assert cavity_map(network).betti == [1, 0]
    assert not cavity_map(network_of(nx.cycle_graph(5))).left_out


def test_only_the_papers_method_needs_a_bit_for_each_ring(monkeypatch):
    network = network_of(weighted(nx.gnm_random_graph(1000, 6000, 0), 0))
    monkeypatch.setattr(fit, "memory_budget", lambda: 5_000_000)
    with pytest.raises(TooLargeError, match=r"cavities of order 1 .* fit with --min-weight 4\."):
        cavity_map(network, method="spanning-tree")
    assert cavity_map(network).betti[1] == betti_numbers(network)[1] > 4000


def test_more_cavities_than_the_effort_allows_are_refused_or_left_out(monkeypatch):
    network = network_of(weighted(nx.gnp_random_graph(24, 0.5, 0), 0))
    number = cavity_map(network).betti[2]
    monkeypatch.setattr(fit, "MOST_CAVITIES", number - 1)
    monkeypatch.setattr(fit, "QUICK_CAVITIES", number - 1)
    with pytest.raises(
        TooLargeError, match=f"{number} cavities of order 2; .* --effort .* --max-order 1"
    ) as refusal:
        cavity_map(network, 2)
    cavity_map(network.at_least(int(re.search(r"--min-weight (\d+)", str(refusal.value))[1])), 2)
    assert f"orders from 2. There are {number} cavities of order 2." in cavity_map(network).left_out
    assert cavity_map(network, 2, effort=2).betti[2] == number
    monkeypatch.setattr(fit, "MOST_CAVITIES", number)
    assert cavity_map(network, 2, effort=0).betti[2] == number


@pytest.mark.parametrize("steps", [0, 5e3, 3e4])
def test_rings_are_a_basis_within_its_bound_when_the_steps_run_out(monkeypatch, steps):
    cut_short = 0
    for seed, edges in enumerate([130, 200, 500, 900]):
        checker = Checker(graph := weighted(nx.gnm_random_graph(110, edges, seed), seed))
        least = cavity_map(network_of(graph), 1).lengths[1]
        with monkeypatch.context() as patch:
            patch.setattr(mapping, "RING_STEPS", steps / mapping.STEPS)
            checker.check_map(found := cavity_map(network_of(graph), 1))
        assert found.lower_bounds[1] <= least <= found.lengths[1] <= 1.25 * least
        cut_short += not found.minimal[1]
    assert cut_short


def test_the_larvas_rings_are_filled_by_a_node_joined_to_each(data):
    network, _ = read(data / "topology/larva2023.csv.gz", 5)
    found = cavity_map(network, 1)
    assert (found.betti[1], found.lengths[1], found.lower_bounds[1]) == (6043, 24_896, 24_896)
    rings = found.cavities[1]
    spokes = np.column_stack([network.size + rings.nodes.owners, rings.nodes.items])
    coned = undirected(network.size + len(rings), *np.concatenate([network.edges, spokes]).T)
    assert betti_numbers(coned, 1) == [found.betti[0], 0]


@pytest.mark.parametrize("batch", [64, rings.BATCH])
def test_the_long_rings_of_a_sparse_graph_are_the_shortest(monkeypatch, batch):
    graph = nx.bipartite.gnmk_random_graph(40, 40, 100, seed=0)
    monkeypatch.setattr(rings, "BATCH", batch)
    lengths = [cavity.length for cavity in cavity_map(network_of(graph)).cavities[1]]
    assert lengths == sorted(map(len, nx.minimum_cycle_basis(graph)))
    assert lengths[-1] >= 10


def test_a_spanning_tree_that_outgrows_memory_is_refused(monkeypatch):
    graph = nx.path_graph(400)
    nx.set_edge_attributes(graph, 9, "weight")
    graph.add_edges_from((node, node + 200) for node in range(200))
    monkeypatch.setattr(trees, "memory_budget", lambda: 1000)
    with pytest.raises(TooLargeError, match="spanning tree of order 1"):
        cavity_map(network_of(graph), method="spanning-tree")


def test_ctrl_c_ends_the_search():
    network = network_of(nx.gnp_random_graph(60, 0.55, 0))
    cavity_map(network_of(cross_polytope(2)))
    threading.Timer(1.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        cavity_map(network, effort=1e6)

    def searching():
        stacks = map(traceback.extract_stack, sys._current_frames().values())
        return any(frame.name == "_map" for stack in stacks for frame in stack)

    deadline = time.monotonic() + 30
    while searching() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not searching()
