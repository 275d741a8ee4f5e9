import json
from math import comb

import networkx as nx
import numpy as np
import pytest

from bouton.analytics import topology
from tests.analytics.topology import oracles

REAL = [
    ("celegansneural", 1),
    ("celegansneural", 5),
    ("cook2019_chem", 1),
    ("cook2019_chem", 5),
    ("flywire_MB", 5),
    ("larva2023", 5),
    ("larva2023", 1),
]


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "topology/expected.json").read_text())


def test_every_reference_case_is_tested(expected):
    cases = {(name, int(key.split("_")[-1])) for name in expected for key in expected[name]}
    assert cases == set(REAL)


@pytest.mark.parametrize("kind", ["undirected", "directed"])
@pytest.mark.parametrize(("name", "weight"), REAL)
def test_real_networks(data, expected, name, weight, kind):
    want = expected[name][f"min_weight_{weight}"][kind]
    network = getattr(topology, kind)(*oracles.read(data, name), min_weight=weight)
    whole = want["all_orders"]
    counts = topology.clique_counts(network, None if whole else len(want["counts"]) - 1)
    found = topology.survey(network, None if whole else len(want["betti"]) - 1)
    assert (counts, found.betti) == (want["counts"], want["betti"])
    assert found.cliques == counts[: len(found.betti)]
    assert (found.all_betti, found.left_out) == (whole, "")


def test_the_whole_larva_has_the_euler_characteristic_of_its_betti_numbers(data):
    found = topology.survey(topology.undirected(*oracles.read(data, "larva2023")))
    assert found.all_betti
    assert found.betti[:4] == [1, 820, 9198, 5578]
    assert sum(found.cliques) == pytest.approx(2.4e12, rel=0.02)
    assert found.euler == sum(found.betti[::2]) - sum(found.betti[1::2])


def test_the_larvas_betti_numbers_do_not_depend_on_its_numbering(data):
    size, pre, post, weight = oracles.read(data, "larva2023")
    shuffle = np.random.default_rng(0).permutation(size)
    one = topology.betti_numbers(topology.undirected(size, pre, post, weight))
    assert topology.betti_numbers(topology.undirected(size, shuffle[pre], shuffle[post])) == one


def test_the_worms_maximal_cliques(data):
    size, pre, post, weight = oracles.read(data, "celegansneural")
    want = nx.find_cliques(nx.Graph(list(oracles.edge_weights(pre, post, weight))))
    found = topology.maximal_cliques(topology.undirected(size, pre, post, weight))
    assert sorted(found) == sorted(map(sorted, want))


def test_counts_past_int64():
    """Two cliques of 140 nodes, sharing 100."""
    size, pre, post = oracles.multipartite(*[1] * 180)
    kept = (np.minimum(pre, post) >= 40) | (np.maximum(pre, post) < 140)
    network = topology.undirected(size, pre[kept], post[kept])
    found = topology.survey(network)
    assert found.cliques == [2 * comb(140, k) - comb(100, k) for k in range(1, 141)]
    assert (found.betti, found.euler) == ([1] + [0] * 139, 1)
    table = topology.participation(network)
    assert table[0].tolist() == table[179].tolist() == [comb(139, k) for k in range(140)]
    assert table[90].tolist() == [2 * comb(139, k) - comb(99, k) for k in range(140)]
    assert list(topology.cliques(network, 139)) == [list(range(140)), list(range(40, 180))]
    assert sorted(topology.maximal_cliques(network)) == [list(range(140)), list(range(40, 180))]


def test_a_sphere_of_high_order():
    """The cross-polytope on 80 nodes is a 39-sphere with 3⁴⁰ − 1 cliques."""
    network = topology.undirected(*oracles.multipartite(*[2] * 40))
    found = topology.survey(network, 2)
    assert found.cliques == [80, 4 * comb(40, 2), 8 * comb(40, 3)]
    assert (found.betti, found.euler) == ([1, 0, 0], None)
    small = topology.survey(topology.undirected(*oracles.multipartite(3, 3, 3, 2, 2, 2, 2, 4)))
    assert small.betti == [1, 0, 0, 0, 0, 0, 0, 2 * 2 * 2 * 3]


def test_the_field_is_gf2():
    """The projective plane has Betti numbers 1, 1, 1 here, and 1, 0, 0 over the rationals."""
    triangles = ["123", "134", "145", "156", "126", "235", "346", "245", "356", "246"]
    faces = sorted({a + b for t in triangles for a in t for b in t if a < b} | set("123456"))
    faces += triangles
    pairs = [(i, j) for i, a in enumerate(faces) for j, b in enumerate(faces) if set(a) < set(b)]
    for make in (topology.undirected, topology.directed):
        assert topology.betti_numbers(make(len(faces), *np.array(pairs).T)) == [1, 1, 1]


def test_a_fully_reciprocal_graph_has_as_many_holes_as_derangements():
    found = topology.survey(topology.directed(*oracles.multipartite(*[1] * 6)))
    assert found.cliques == [6, 30, 120, 360, 720, 720]
    assert found.betti == [1, 0, 0, 0, 0, 265]
