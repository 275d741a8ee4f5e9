from itertools import combinations, product

import networkx as nx
import pytest

from bouton.analytics.topology.cavities import cavities_through, fit
from bouton.errors import InputError
from tests.analytics.topology.cavities.checker import Checker, Span
from tests.analytics.topology.cavities.networks import cross_polytope, network_of, weighted


def chordless_rings(graph):
    for ring in nx.chordless_cycles(graph):
        yield [tuple(sorted(pair)) for pair in zip(ring, ring[1:] + ring[:1], strict=True)]


def octahedra(graph):
    for three in combinations(nx.non_edges(graph), 3):
        if graph.subgraph(sum(three, ())).number_of_edges() == 12 and len(set(sum(three, ()))) == 6:
            yield [tuple(sorted(triangle)) for triangle in product(*three)]


@pytest.mark.parametrize(
    ("order", "nodes", "edges", "every_cycle"),
    [(1, 26, 36, chordless_rings), (1, 20, 42, chordless_rings), (2, 11, 39, octahedra)],
)
def test_each_node_gets_the_heaviest_of_its_shortest_holes(order, nodes, edges, every_cycle):
    lengths = set()
    for seed in range(15):
        checker = Checker(graph := weighted(nx.gnm_random_graph(nodes, edges, seed), seed, 10**6))
        boundaries = checker.boundaries(order + 1)
        filled = Span(boundaries)
        holes = [cycle for cycle in every_cycle(graph) if filled.reduce(checker.chain(cycle))]
        holes.sort(key=lambda cycle: (len(cycle), -sum(map(checker.weight, cycle))))
        found = cavities_through(network_of(graph), range(nodes), order, top=3)
        expected = set()
        for row in found.nodes[-nodes:]:
            mine = [cycle for cycle in holes if any(row.node in face for face in cycle)]
            span = Span(boundaries)
            best = [c for c in mine if len(c) == len(mine[0]) and span.add(checker.chain(c))]
            assert (row.length, row.holes) == (len(best[0]) if best else None, len(best))
            assert row.listed == len(best[:3])
            assert order == 2 or row.none_up_to is None
            expected |= set(map(frozenset, best[:3]))
            lengths.add(row.length)
        listed = [frozenset(map(tuple, each.faces.tolist())) for each in found.map.cavities[order]]
        assert (set(listed), len(listed)) == (expected, len(expected))
        assert found.map.betti[order] == checker.betti(order)
    assert lengths >= ({None, 4, 5, 6} if order == 1 else {None, 8})


def test_a_ring_that_other_cells_fill_is_no_hole():
    wheel = network_of(nx.wheel_graph(6))
    assert not cavities_through(wheel, [1]).map.cavities[1]


def test_a_hub_with_more_classes_than_the_first_shortlist_holds():
    found = cavities_through(network_of(nx.complete_bipartite_graph(2, 60)), [0], top=1000)
    assert found.nodes[0].holes == len(found.map.cavities[1]) == 59


def test_a_search_that_gives_up_says_how_far_it_got():
    ring = network_of(nx.cycle_graph(30))
    assert cavities_through(ring, [0]).nodes[0].length == 30
    assert cavities_through(ring, [0], effort=0).nodes[0][2:] == (None, 0, 0, 4)


def test_order_2_is_left_out_of_a_large_network_unless_asked_for(monkeypatch):
    network = network_of(cross_polytope(2))
    assert cavities_through(network, [0]).map.lengths == [0, 0, 8]
    monkeypatch.setattr(fit, "QUICK_CLIQUES", 20)
    assert cavities_through(network, [0]).map.left_out.startswith("Left out: orders from 2.")
    assert cavities_through(network, [0], 2).map.lengths == [0, 0, 8]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"max_order": 3}, "up to order 2"), ({"nodes": [4]}, "0 to 3"), ({"top": 0}, "1 or more")],
)
def test_bad_options_are_named(options, complaint):
    with pytest.raises(InputError, match=complaint):
        cavities_through(network_of(nx.cycle_graph(4)), **{"nodes": [0], **options})
