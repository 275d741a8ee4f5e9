from collections import Counter

import networkx as nx
import numpy as np
import pytest

from bouton.analytics.topology import undirected
from bouton.analytics.topology.cavities import cavity_map, census
from bouton.analytics.topology.cavities.rings import summary


def spelling(words, order):
    turns = [way[i:] + way[:i] for way in (words, words[::-1]) for i in range(len(words))]
    return ", ".join(min(turns, key=lambda turn: list(map(order.index, turn))))


@pytest.fixture
def signed():
    random = np.random.default_rng(0)
    network = undirected(60, *random.integers(0, 60, (2, 260)), random.integers(1, 5, 260))
    types = random.choice(np.array(["A", "B", "C", None]), 60, p=[0.4, 0.3, 0.2, 0.1]).tolist()
    return network, types, random.choice([1, -1, 0], len(network.arcs.edges), p=[0.6, 0.3, 0.1])


def test_the_tables_count_what_a_walk_round_each_ring_meets(signed):
    network, types, signs = signed
    net = Counter()
    for pair, weight in zip(network.arcs.edges.tolist(), network.arcs.weight * signs, strict=True):
        net[frozenset(pair)] += weight
    rings = cavity_map(network, 1).cavities[1]
    held, by_type, by_sign = Counter(), Counter(), Counter()
    for ring in rings:
        edges = nx.find_cycle(nx.Graph(ring.faces.tolist()))
        around = [types[node] for node, _ in edges]
        held.update(set(around) - {None})
        if None not in around:
            by_type[spelling(around, "ABC")] += 1
        by_sign[spelling(["?+-"[int(np.sign(net[frozenset(e)]))] for e in edges], "+-?")] += 1
    found = census(network, rings, types, signs)
    for table, expected in zip(vars(found).values(), (held, by_type, by_sign), strict=False):
        assert dict(zip(table.iloc[:, 0], table["cavities"], strict=True)) == expected
        assert table["cavities"].is_monotonic_decreasing
        assert np.allclose(table["share"], table["cavities"] / len(rings))
    assert found.types["cells"].tolist() == list(map(types.count, found.types["type"]))


def test_random_networks_keep_degrees_and_are_counted_as_the_real_one_is(signed, monkeypatch):
    network, types, signs = signed
    mapped = []

    def recording(other, *options):
        mapped.append(other)
        return cavity_map(other, *options)

    monkeypatch.setattr(summary, "cavity_map", recording)
    rings = cavity_map(network, 1).cavities[1]
    found = census(network, rings, types, signs, random=3)
    shares = []
    for other in mapped:
        assert not np.array_equal(other.edges, network.edges)
        assert np.array_equal(np.sort(other.arcs.edges, 0), np.sort(network.arcs.edges, 0))
        table = census(other, cavity_map(other, 1).cavities[1], types).types.set_index("type")
        shares.append(table["share"][found.types["type"]])
    assert np.allclose(found.types["random_share"], np.mean(shares, 0))
    assert np.allclose(found.types["random_sd"], np.std(shares, 0, ddof=1))
    assert found.sign_rings.equals(census(network, rings, types, signs, random=3).sign_rings)

    mapped.clear()
    gaps = undirected(60, *np.concatenate([network.edges, network.edges[:, ::-1]]).T)
    census(gaps, cavity_map(gaps, 1).cavities[1], types, random=1)
    assert np.array_equal(np.sort(mapped[0].edges, None), np.sort(gaps.edges, None))


def test_a_planted_ring_of_types_stands_out():
    """Synthetic: 40 separate rings of the types A, B, C and D."""
    cells = np.arange(160)
    network = undirected(160, cells, cells // 4 * 4 + (cells + 1) % 4)
    found = census(network, cavity_map(network).cavities[1], list("ABCD" * 40), random=5)
    row = found.type_rings.iloc[0]
    assert (row["ring"], row["cavities"], row["share"]) == ("A, B, C, D", 40, 1)
    assert row["random_share"] < 0.1
