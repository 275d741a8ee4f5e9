"""Seven real worms beside Cook's anatomy, through the graph, checked with pandas."""

import json
from dataclasses import replace

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from bouton.analytics.recovery import Method, Recording, recover
from tests.support import value

ALL = {"limit": 10**6}


@pytest.fixture
def files(data):
    return sorted((data / "recordings/dag2023").glob("*.csv"))


def pairs(table):
    return {tuple(sorted(row)) for row in table.iloc[:, :2].itertuples(index=False)}


def test_coupling_is_written_and_direction_is_not(connectome, cli, data, files):
    [book] = (data / "worm/published").glob("SI 5*")
    connectome.load(book, sheet="hermaphrodite")
    connectome.load(files)
    result = connectome.recover()
    table = result.tables()["coupling"]
    links = connectome.query(
        "MATCH (a)-[r:ConnectsTo|GapJunction]->(b) RETURN a.name AS a, b.name AS b"
    )
    wired = pairs(links)
    table["wired"] = [pair in wired for pair in zip(table.pre, table.post, strict=True)]
    assert len(table) == 9336
    assert table.wired.equals(table.anatomy > 0)
    auroc = roc_auc_score(table.wired, table.strength)
    assert auroc == pytest.approx(result.coupling_agreement.auroc)
    assert auroc >= 0.61
    assert table.wired.head(325).mean() >= 0.38
    assert result.coupling_agreement.correlation_auroc == pytest.approx(0.593, abs=0.001)

    reliable = table[table.reliable]
    written = connectome.query(
        "MATCH (a)-[c:Coupled]->(b) RETURN a.name, b.name, c.strength AS strength, "
        "c.standardError AS error ORDER BY strength DESC, a.name"
    )
    assert pairs(written) == pairs(reliable)
    assert written.strength.tolist() == pytest.approx(reliable.strength.tolist())
    assert sorted(written.error) == pytest.approx(sorted(reliable.standard_error))
    assert value(connectome, "RETURN COUNT { ()-[:Drives]->() }") == 0
    assert not result.tables()["neurons"]["generator"].any()
    assert json.loads(cli(connectome, "recover", "--json").out)["coupling"]["reliable"] == len(
        written
    )

    for query, expected in (
        ("coupling-without-anatomy", pairs(reliable[~reliable.wired])),
        ("anatomy-without-coupling", pairs(table[table.wired & (table.q_value > 0.05)])),
    ):
        assert pairs(connectome.query(query, **ALL)) == expected
        name = min(expected)[1]
        assert pairs(connectome.query(query, name=name)) == {p for p in expected if name in p}
    own = reliable.query("pre == 'AVAL' or post == 'AVAL'")
    partners = connectome.query("coupled-partners", name="AVAL")
    assert partners.strength.tolist() == pytest.approx(own.strength.tolist())
    total = partners.synapsesTo + partners.synapsesFrom + partners.gapJunctions
    assert total.tolist() == own.anatomy.tolist()


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_reversed_traces_cut_into_minutes_give_no_edges(files, method):
    tables = [pd.read_csv(file, index_col="time")[::-1] for file in files]
    whole = [Recording(str(k), list(each), each.to_numpy()) for k, each in enumerate(tables)]
    pieces = [
        replace(each, name=f"{each.name} {start}", traces=each.traces[start : start + 100])
        for each in whole
        for start in range(0, 800, 100)
    ]
    result = recover(pieces, Method(method=method))
    assert not result.identifiability.controls.beats_reversed
    assert result.table.empty
    assert result.undirected.animals == 7
    assert result.coupling["reliable"].sum() < 2 * 191, "the whole recordings give 191"
