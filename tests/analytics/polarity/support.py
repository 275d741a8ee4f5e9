"""The demo's worm as arrays, its scores computed plainly, and small random cases."""

from functools import cache

import numpy as np
import pandas as pd

from bouton import demo
from bouton.analytics.polarity import Evidence, Expression, Wiring


def read(name, data=None):
    """One of the demo's tables or, given the folder of real data, one of the worm's there."""
    table = pd.read_csv((data / "worm" if data else demo.DATA) / f"{name}.csv")
    return table.sort_values(list(table.columns[:2]), ignore_index=True)


def worm_evidence(connections="connections", data=None):
    names = pd.Index(read("neurons")["neuron"])
    edges = read(connections, data)
    releases, expresses = (
        pd.crosstab(table.iloc[:, 0], table.iloc[:, 1]).reindex(names, fill_value=0)
        for table in (read("nt_expression"), read("receptor_expression"))
    )
    rules = read("rules").pivot(index="nt", columns="receptor", values="sign")
    rules = rules.reindex(index=releases.columns, columns=expresses.columns).fillna(0)
    matrices = (table.to_numpy(float) for table in (releases, expresses, rules))
    pre, post = names.get_indexer(edges["pre"]), names.get_indexer(edges["post"])
    assert min(pre.min(), post.min()) >= 0
    return Evidence(
        Wiring(len(names), pre, post, edges["synapses"].to_numpy()),
        list(names),
        Expression(*matrices, tuple(releases.columns), tuple(expresses.columns)),
    )


def worm_scores():
    """Each connection of the demo's worm with its rules' votes, its class, and two scores."""
    return _by_joins()[0].copy()


def worm_rules():
    """The weight that the SCM learns for each transmitter and receptor."""
    return _by_joins()[1].copy()


@cache
def _by_joins():
    """The paper's definitions in pandas and scikit-learn, with none of bouton's code."""
    from sklearn.linear_model import Ridge

    table, rules, ends = read("connections"), read("rules"), ["pre", "post"]
    expressed = read("receptor_expression").query("receptor in @rules.receptor")
    met = table.merge(read("nt_expression"), left_on="pre", right_on="neuron")
    met = met.merge(expressed, left_on="post", right_on="neuron")[[*ends, "nt", "receptor"]]
    pairs = pd.MultiIndex.from_frame(table[ends])
    for column, sign in ("n_pos", 1), ("n_neg", -1):
        votes = met.merge(rules[rules["sign"] == sign]).value_counts(ends)
        table[column] = votes.reindex(pairs, fill_value=0).to_numpy()
    excited, inhibited = table["n_pos"] > 0, table["n_neg"] > 0
    table["cm"] = table["n_pos"] - table["n_neg"]
    classes = {
        "complex_tied": excited & (table["cm"] == 0),
        "complex_resolved": excited & inhibited,
        "known_pos": excited,
        "known_neg": inhibited,
        "unknown": pairs.isin(pd.MultiIndex.from_frame(met[ends])),
    }
    table["class"] = np.select([*classes.values()], [*classes], "left_out")

    known = np.sign(table["cm"]) * (excited != inhibited)
    features = met.value_counts().unstack(["nt", "receptor"]).reindex(pairs).fillna(0)
    rows, taught = features.to_numpy(), (known != 0).to_numpy()
    ridge = Ridge(31.92, fit_intercept=False).fit(rows[taught], known[taught])
    table["scm"] = ridge.predict(rows)

    def degrees(end, sign):
        return (known == sign).groupby(table[end]).transform("sum")

    table["spa"] = degrees("pre", 1) * degrees("post", 1) - degrees("pre", -1) * degrees("post", -1)
    return table, features.columns.to_frame(index=False).assign(weight=ridge.coef_)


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
