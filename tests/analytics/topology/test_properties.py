"""Seeded random graphs, against the definitions, GUDHI and NetworkX."""

from collections import Counter
from itertools import combinations
from math import comb

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bouton.analytics import topology
from bouton.analytics.topology.effort import Effort
from bouton.analytics.topology.homology.merging import independent_in_pieces
from bouton.errors import InputError
from tests.analytics.topology import oracles
from tests.analytics.topology.cavities.checker import Span

orders = st.none() | st.integers(0, 4)


def cut(numbers, order):
    return numbers if order is None else numbers[: order + 1]


def check_survey(network, levels, order):
    found, counts = topology.survey(network, order), [len(level) for level in levels]
    assert found.cliques == topology.clique_counts(network, order) == cut(counts, order)
    assert (
        found.betti == topology.betti_numbers(network, order) == cut(oracles.betti(levels), order)
    )
    euler = sum((-1) ** k * number for k, number in enumerate(counts))
    assert found.euler == (euler if found.cliques == counts else None)
    members = [Counter(node for each in level for node in each) for level in cut(levels, order)]
    want = [[level[node] for level in members] for node in range(network.size)]
    assert topology.participation(network, order).tolist() == want


@given(oracles.arcs(15, 0.6), orders)
def test_undirected_survey(arcs, order):
    levels = oracles.simplices(arcs[0], oracles.edge_weights(*arcs[1:]))
    check_survey(topology.undirected(*arcs), levels, order)


@given(oracles.arcs(10, 0.6), orders)
def test_directed_survey(arcs, order):
    levels = oracles.simplices(arcs[0], zip(*arcs[1:3], strict=True))
    check_survey(topology.directed(*arcs), levels, order)


@pytest.mark.parametrize("piece", [7, 1000])
def test_columns_in_pieces_are_a_basis_of_the_matrix_without_its_cleared_rows(piece):
    random = np.random.default_rng(piece)
    for count in range(5, 200, 5):
        table = random.random((count, 60)).argsort(axis=1)[:, :4].astype(np.int32)
        cleared = random.random(60) < random.random() / 2
        tables = [table[start : start + piece] for start in range(0, count, piece)]
        chosen = independent_in_pieces(tables, cleared, 3, Effort())
        columns = [sum(1 << row for row in rows if not cleared[row]) for rows in table.tolist()]
        assert len(chosen) == len(Span(columns[i] for i in chosen).rows) == len(Span(columns).rows)


@given(oracles.arcs(60, 0.3))
def test_against_gudhi(arcs):
    found = topology.survey(topology.undirected(*arcs))
    want = oracles.by_gudhi(arcs[0], oracles.edge_weights(*arcs[1:]), 20)
    assert (found.cliques, found.betti) == want


@pytest.mark.parametrize("seed", range(6))
def test_dense_graphs_with_holes_of_high_order(seed):
    joined = np.triu(np.random.default_rng(seed).random((32, 32)) < 0.78, 1)
    found = topology.survey(topology.undirected(32, *np.nonzero(joined)))
    assert (found.cliques, found.betti) == oracles.by_gudhi(32, np.argwhere(joined).tolist(), 32)
    assert any(found.betti[4:])


def test_a_join_multiplies_the_holes_of_its_parts():
    """By Künneth's formula, which reaches orders that are too large to check by listing."""
    random, joined, product = np.random.default_rng(0), np.ones((40, 40), bool), [1]
    for start in range(0, 40, 10):
        part = joined[start : start + 10, start : start + 10] = random.random((10, 10)) < 0.42
        holes = oracles.betti(oracles.simplices(10, np.argwhere(np.triu(part)).tolist()))
        product = np.convolve(product, [0, holes[0] - 1, *holes[1:]])
    shuffle = random.permutation(40)
    betti = topology.betti_numbers(
        topology.undirected(40, *shuffle[np.argwhere(np.triu(joined)).T])
    )
    assert betti == [1, *product[2:]]
    assert any(betti[6:])


@pytest.mark.parametrize(("dimensions", "radius"), [(2, 0.07), (3, 0.17), (5, 0.42)])
def test_spatial_graphs_where_boundaries_flow_far(dimensions, radius):
    points = np.random.default_rng(dimensions).random((700, dimensions))
    near = np.triu(np.linalg.norm(points[:, None] - points, axis=2) < radius, 1)
    want = oracles.by_gudhi(700, np.argwhere(near).tolist(), 3)
    for make in (topology.undirected, topology.directed):  # with no cycle, both are one complex
        found = topology.survey(make(700, *np.nonzero(near)), 3)
        assert (found.cliques, found.betti) == want


def test_participation_past_int64_where_the_last_order_has_pairs_to_subtract():
    """A clique takes at most one cell from each of 10 pairs, and any of the single cells."""

    def cliques(pairs, singles, cells):
        return sum(comb(pairs, n) * 2**n * comb(singles, cells - n) for n in range(cells + 1))

    network = topology.undirected(*oracles.multipartite(*[2] * 10, *[1] * 600))
    table = topology.participation(network, 8)
    assert table[0].tolist() == [cliques(9, 600, order) for order in range(9)]
    assert table[-1].tolist() == [cliques(10, 599, order) for order in range(9)]
    assert table[:, 8].sum() == 9 * cliques(10, 600, 9) > 9 * 2**63


def test_neighbourhoods_wider_than_a_word():
    """Two sparse halves, with most pairs between them joined."""
    random, half = np.random.default_rng(0), np.arange(180) < 90
    joined = np.triu(random.random((180, 180)) < np.where(half[:, None] == half, 0.04, 0.9), 1)
    pairs = np.argwhere(joined).tolist()
    network, arcs = (
        make(180, *np.nonzero(joined)) for make in (topology.undirected, topology.directed)
    )
    assert network.forward.widest > 64
    for each in (network, arcs):
        found = topology.survey(each)
        assert (found.cliques, found.betti) == oracles.by_gudhi(180, pairs, 9)
    assert (topology.participation(network) == topology.participation(arcs)).all()
    want = sorted(map(sorted, nx.find_cliques(nx.Graph(pairs))))
    assert sorted(topology.maximal_cliques(network)) == want


@given(oracles.arcs(14, 0.6), orders, st.booleans())
def test_lists(arcs, order, maximal):
    edges = oracles.edge_weights(*arcs[1:])
    want = [each for level in oracles.simplices(arcs[0], edges) for each in level]
    if maximal:
        inside = {face for each in want for face in combinations(each, len(each) - 1)}
        want = [each for each in want if each not in inside]
    want = [each for each in want if order in (None, len(each) - 1)]
    want.sort(key=lambda each: (-oracles.weigh(each, edges), -len(each), each))
    lister = topology.maximal_cliques if maximal else topology.cliques
    found = lister(topology.undirected(*arcs), order)
    assert list(map(tuple, found)) == want
    assert found.orders.tolist() == [len(each) - 1 for each in want]
    assert found.weights.tolist() == [oracles.weigh(each, edges) for each in want]


@given(oracles.arcs(10, 0.6), st.booleans())
def test_flag_complex(arcs, is_directed):
    size, pre, post, weight = arcs
    edges = oracles.edge_weights(pre, post, weight)
    if is_directed:
        edges = dict(zip(zip(pre, post, strict=True), weight, strict=True))
    levels = [*oracles.simplices(size, edges), []]
    make = topology.directed if is_directed else topology.undirected
    found = topology.flag_complex(make(*arcs), len(levels) - 1)
    for order, level in enumerate(levels):
        assert list(map(tuple, found.cliques[order].tolist())) == level
        assert found.weights[order].tolist() == [oracles.weigh(each, edges) for each in level]
        for column in range(order + 1 if order else 0):
            faces = found.cliques[order - 1][found.faces[order][:, column]]
            assert (faces == np.delete(found.cliques[order], column, axis=1)).all()


def test_arcs_are_summed_then_thresholded_then_merged():
    rows = [(0, 1, 3), (1, 0, 3), (2, 1, 3), (2, 1, 2), (1, 2, 4), (2, 3, 5), (3, 2, 6), (3, 3, 9)]
    network = topology.undirected(5, *np.array(rows).T, min_weight=5)
    assert (network.size, network.edges.tolist()) == (5, [[1, 2], [2, 3]])
    assert network.weight.tolist() == [5, 11]
    assert topology.undirected(2, [0], [1], [0]).edges.tolist() == []


@given(oracles.arcs(8, 0.6))
def test_the_order_of_rows_does_not_matter_and_they_are_left_alone(arcs):
    pre, post, weight = (np.repeat(column, 2) for column in arcs[1:])
    weight, shuffle = weight / 2, np.random.default_rng(0).permutation(len(pre))
    for rows in (slice(None), shuffle):
        network = topology.directed(arcs[0], pre[rows], post[rows], weight[rows])
        assert network.edges.tolist() == np.transpose(arcs[1:3])[arcs[1] != arcs[2]].tolist()
        assert network.weight.tolist() == arcs[3][arcs[1] != arcs[2]].tolist()
    assert (weight == np.repeat(arcs[3], 2) / 2).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, [0], [3]), "from 0 to 2"),
        ((3, [-1], [1]), "from 0 to 2"),
        ((3, [0.5], [1]), "whole numbers"),
        ((3, [0, 1], [1]), "one length"),
        ((3, [0], [1], [-2]), "not negative"),
        ((3, [0, 1], [1, 2], [1, np.nan]), "finite"),
        ((3, [0], [1], [1], np.nan), "least weight"),
    ],
)
def test_bad_arrays(arguments, message):
    with pytest.raises(InputError, match=message):
        topology.undirected(*arguments)
