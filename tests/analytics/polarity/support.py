"""The worm as arrays, and small random cases."""

import numpy as np
import pandas as pd

from bouton.analytics.polarity import Evidence, Expression, Wiring


def read(data, name):
    table = pd.read_csv(data / f"worm/{name}.csv")
    return table.sort_values(list(table.columns[:2]), ignore_index=True)


def worm_evidence(data, connections="connections"):
    names = pd.Index(read(data, "neurons")["neuron"])
    edges = read(data, connections)
    releases, expresses = (
        pd.crosstab(table.iloc[:, 0], table.iloc[:, 1]).reindex(names, fill_value=0)
        for table in (read(data, "nt_expression"), read(data, "receptor_expression"))
    )
    rules = read(data, "rules").pivot(index="nt", columns="receptor", values="sign")
    rules = rules.reindex(index=releases.columns, columns=expresses.columns).fillna(0)
    matrices = (table.to_numpy(float) for table in (releases, expresses, rules))
    pre, post = names.get_indexer(edges["pre"]), names.get_indexer(edges["post"])
    assert min(pre.min(), post.min()) >= 0
    return Evidence(
        Wiring(len(names), pre, post, edges["synapses"].to_numpy()),
        list(names),
        Expression(*matrices, tuple(releases.columns), tuple(expresses.columns)),
    )


def random_case(seed, size=None, density=0.4):
    """Synthetic wiring with self-connections, some known signs, and graded expression."""
    random = np.random.default_rng(seed)
    size = size or random.integers(2, 14)
    present = random.random((size, size)) < density
    present[0, 1] = True
    pre, post = np.nonzero(present)
    signs = random.integers(-1, 2, len(pre)).astype(np.int8)
    signs[0] = 1
    releases, expresses = (
        random.integers(1, 9, (size, n)) / 4 * (random.random((size, n)) < 0.5) for n in (3, 4)
    )
    rules = random.integers(-1, 2, (3, 4))
    expression = Expression(releases, expresses, rules, tuple("abc"), tuple("wxyz"))
    return Wiring(size, pre, post, random.integers(1, 20, len(pre))), signs, expression


def dense(wiring, values):
    matrix = np.zeros((wiring.size, wiring.size))
    matrix[wiring.pre, wiring.post] = values
    return matrix


def numbered(size):
    return [f"n{cell:04}" for cell in range(size)]
