"""Answers from the definitions, and graphs to ask about. Nothing here uses bouton."""

from itertools import combinations

import gudhi
import numpy as np
import pandas as pd
from hypothesis import strategies as st

from bouton import demo


def read(data, name):
    """(size, pre, post, weight) of one of the real networks."""
    return _numbered(pd.read_csv(next((data / "topology").glob(f"{name}.csv*"))))


def demo_worm():
    """The same for the worm that comes with bouton."""
    table = pd.read_csv(demo.DATA / "connections.csv")
    return _numbered(table.rename(columns={"synapses": "weight"}))


def _numbered(table):
    codes, names = pd.factorize(pd.concat([table["pre"], table["post"]]), sort=True)
    return len(names), codes[: len(table)], codes[len(table) :], table["weight"].to_numpy()


def random_arcs(size, density, seed):
    random = np.random.default_rng(seed)
    pre, post = np.nonzero(random.random((size, size)) < density)
    return size, pre, post, random.integers(1, 6, len(pre))


def arcs(largest, densest):
    return st.builds(
        random_arcs,
        st.integers(0, largest),
        st.integers(0, int(100 * densest)).map(lambda share: densest - share / 100),
        st.integers(0, 10**6),
    )


def multipartite(*parts):
    """Every arc between different parts."""
    part = np.repeat(np.arange(len(parts)), parts)
    return len(part), *np.nonzero(part[:, None] != part)


def edge_weights(pre, post, weight):
    edges = {}
    for a, b, w in zip(pre, post, weight, strict=True):
        if a != b:
            edges[min(a, b), max(a, b)] = edges.get((min(a, b), max(a, b)), 0) + w
    return edges


def weigh(clique, edges):
    return sum(edges[pair] for pair in combinations(clique, 2))


def simplices(size, pairs):
    """By order, the sequences of nodes in which each earlier one is paired with each later one."""
    pairs = {(a, b) for a, b in pairs if a != b}
    levels, level = [], [(node,) for node in range(size)]
    while level:
        levels.append(level)
        level = [
            (*each, b) for each in level for b in range(size) if all((a, b) in pairs for a in each)
        ]
    return levels


def betti(levels):
    ranks = [0]
    for lower, upper in zip(levels, [*levels[1:], []], strict=False):
        bit, basis = {each: 1 << place for place, each in enumerate(lower)}, {}
        for each in upper:
            column = sum(bit[each[:skip] + each[skip + 1 :]] for skip in range(len(each)))
            while column.bit_length() in basis:
                column ^= basis[column.bit_length()]
            if column:
                basis[column.bit_length()] = column
        ranks.append(len(basis))
    return [len(level) - ranks[k] - ranks[k + 1] for k, level in enumerate(levels)]


def by_gudhi(size, pairs, max_order):
    """Counts and Betti numbers, to `max_order` or the last order with a clique."""
    tree = gudhi.SimplexTree()
    for simplex in [*([node] for node in range(size)), *pairs]:
        tree.insert(simplex)
    tree.expansion(max_order + 1)
    tree.compute_persistence(
        homology_coeff_field=2, persistence_dim_max=tree.dimension() <= max_order
    )
    counts = tree.num_simplices_by_dimension().tolist()[: max_order + 1]
    return counts, (tree.betti_numbers() + [0] * len(counts))[: len(counts)]
