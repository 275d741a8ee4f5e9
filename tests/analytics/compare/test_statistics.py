"""The test of differences, recurrence, holes and similarity, against independent answers."""

from itertools import combinations

import gudhi
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics.pairwise import cosine_similarity

from bouton import demo
from bouton.analytics import topology
from bouton.analytics.compare import differences as module
from bouton.analytics.compare.differences import benjamini_hochberg, differences
from bouton.analytics.compare.holes import fates
from bouton.analytics.compare.recurrence import recurrence, reliable_from
from bouton.analytics.compare.similarity import nearest, profiles
from bouton.analytics.compare.similarity.search import search
from bouton.analytics.topology.cavities import cavity_map
from tests.analytics.compare.support import made

EDGES = pd.read_csv(demo.DATA / "connections.csv")
COUNTS = EDGES["synapses"].to_numpy()


def discoveries(first, second, threshold=1):
    first, second = (np.where(each >= threshold, each, 0) for each in (first, second))
    seen, found = first + second > 0, np.zeros(len(first), bool)
    found[seen] = differences(first[seen], second[seen], (threshold, threshold)).q <= 0.05
    return found


@pytest.mark.parametrize("dispersion", [0, 0.2])
@pytest.mark.parametrize(("share", "threshold"), [(0.5, 1), (0.15, 1), (0.5, 4)])
def test_noise_alone_seldom_gives_a_discovery(dispersion, share, threshold):
    random, any_found = np.random.default_rng(1), []
    for _ in range(40):
        gains = random.gamma(1 / dispersion, dispersion, (2, len(COUNTS))) if dispersion else 1
        counts = random.poisson(2 * COUNTS * np.array([[share], [1 - share]]) * gains)
        any_found.append(discoveries(*counts, threshold).any())
    assert np.mean(any_found) <= 0.05


def test_planted_differences_are_found():
    random, false, power = np.random.default_rng(2), [], []
    for _ in range(20):
        planted = (COUNTS >= 40) & (random.random(len(COUNTS)) < 0.3)
        first = random.binomial(COUNTS, np.where(planted, 1 / 9, 0.5))
        found = discoveries(first, COUNTS - first)
        false.append((found & ~planted).sum() / max(found.sum(), 1))
        power.append(found[planted].mean())
    assert np.mean(false) <= 0.05
    assert np.mean(power) > 0.9


def test_tails_and_q_values_are_scipys():
    a, b = np.array([0, 3, 20, 50.0]), np.array([4, 3, 0, 20.0])
    assert module._tail(a, b + 1, 3, 0) == pytest.approx(stats.binom.sf(a - 1, a + b, 0.75))
    scattered = module._tail(a[2:], b[2:] + 1, 1, 0.25)
    assert scattered == pytest.approx(stats.betabinom.sf(a - 1, a + b, 4, 4)[2:], rel=0.35)
    p = np.random.default_rng(0).random(200) ** 3
    assert benjamini_hochberg(p) == pytest.approx(stats.false_discovery_control(p))


def test_recurrence_is_the_isotonic_regression():
    first = np.random.default_rng(3).binomial(COUNTS, 0.5)
    weight, other = np.r_[first, COUNTS - first], np.r_[COUNTS - first, first]
    fitted = IsotonicRegression().fit(weight[weight > 0], other[weight > 0] > 0)
    curve = recurrence(first, COUNTS - first)
    assert curve["recurrence"].to_numpy() == pytest.approx(fitted.predict(curve["weight"]))


@pytest.mark.parametrize("larger_first", [True, False])
def test_at_different_scales_the_reliable_weight_holds_for_this_connectomes_own(larger_first):
    few = np.random.default_rng(4).binomial(COUNTS, 0.2)
    first, second = (COUNTS - few, few) if larger_first else (few, COUNTS - few)
    curve = recurrence(first, second)
    fitted = IsotonicRegression().fit(first[first > 0], second[first > 0] > 0)
    assert curve["recurrence"].to_numpy() == pytest.approx(fitted.predict(curve["weight"]))
    assert (second[first >= reliable_from(curve, 0.9)] > 0).mean() >= 0.9


def betti(edges, order, filled=()):
    tree = gudhi.SimplexTree()
    for edge in edges:
        tree.insert(edge)
    tree.expansion(order + 1)
    for face in filled:  # a cone on the cavity, from a new node
        tree.insert([*face, 999])
    tree.compute_persistence(2, persistence_dim_max=True)
    return [*tree.betti_numbers(), 0, 0, 0][order]


def test_a_ring_is_a_hole_if_filling_it_lowers_the_betti_number():
    pairs, seen = np.array(list(combinations(range(14), 2))), set()
    for seed in range(12):
        random = np.random.default_rng(seed)
        own = random.random(len(pairs)) < 0.3
        theirs = pairs[own ^ (random.random(len(pairs)) < 0.1)]
        rings = cavity_map(topology.undirected(14, *pairs[own].T), 1).cavities[1]
        found = fates(rings, topology.undirected(14, *theirs.T))
        for ring, fate in zip(rings, found, strict=True):
            edges, faces = theirs.tolist(), ring.faces.tolist()
            lowered = betti(edges, 1, faces) < betti(edges, 1)
            intact = all(face in edges for face in faces)
            assert fate == ("broken" if not intact else "hole" if lowered else "filled")
            seen.add(fate)
    assert len(seen) == 3


def test_a_shell_is_filled_by_a_cone_or_a_diagonal():
    shell = [pair for pair in combinations(range(6), 2) if sum(pair) != 5]

    def network(edges):
        return topology.undirected(7, *np.array(edges).T)

    cavities = cavity_map(network(shell)).cavities[2]
    others = [shell, shell[1:], [*shell, (0, 5)], [*shell, *((node, 6) for node in range(6))]]
    assert [fates(cavities, network(each))[0] for each in others] == [
        *("hole", "broken", "filled", "filled")
    ]


def test_both_searches_give_scikit_learns_cosines():
    worm = made("worm", EDGES)
    types = pd.read_csv(demo.DATA / "neurons.csv").set_index("neuron")["type"]
    names = worm.chemical.names
    counts = [
        pd.crosstab(EDGES[own], EDGES[partner].map(types), EDGES["synapses"], aggfunc="sum")
        for own, partner in (("pre", "post"), ("post", "pre"))
    ]
    expected = cosine_similarity(
        np.log1p(pd.concat(counts, axis=1).loc[names].fillna(0).to_numpy())
    )
    np.fill_diagonal(expected, 0)
    kind, kinds = pd.factorize(types[names])
    rows = profiles(worm.chemical, kind, len(kinds))
    for find in (nearest, search):
        found, cosines = find(rows, rows, 5, np.arange(len(names)))
        assert cosines == pytest.approx(-np.sort(-expected)[:, :5], abs=1e-5)
        assert np.take_along_axis(expected, found, 1) == pytest.approx(cosines, abs=1e-5)


def test_equal_cells_come_in_their_order():
    rows = csr_array(np.array([[0, 1], [1, 0], [1, 0], [1, 0]], np.float32))
    for find in (nearest, search):
        assert find(rows, rows, 2, np.arange(4))[0][1:].tolist() == [[2, 3], [1, 3], [1, 2]]
