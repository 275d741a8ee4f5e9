"""Opening a workspace read-only, and what subgraphs and results give in Python."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import bouton
from bouton import InputError, RefusedError, TimeLimitError
from bouton.selector import Selection, Selector
from tests.support import contents, table


@pytest.fixture
def small(connectome):
    """The source says that c has 20 input synapses, and b only 1, which is less than is loaded."""
    connectome.load(
        table(connectome, "edges.csv", "pre,post,weight a,b,6 a,c,4 b,c,1 c,a,3 d,b,2 d,a,9"),
        table(connectome, "cells.csv", "name,type,post a,<b>$x$,12 b,B,1 c,C,20 d,D,0"),
    )
    return connectome


def files(connectome):
    found = filter(lambda path: path.is_file(), connectome.workspace.root.rglob("*"))
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in found}


def test_read_only_refuses_every_change_and_touches_no_file(small, tmp_path):
    small.topology()
    (small.workspace.state / "lock").unlink(missing_ok=True)
    before = files(small), contents(small, bookkeeping=True)
    with bouton.open(small.workspace.root, read_only=True) as reader:
        for change in (
            lambda: reader.load(pd.DataFrame({"pre": ["a"], "post": ["z"]})),
            lambda: reader.query("CREATE (:Note)", write=True),
            lambda: reader.restore(tmp_path / "backup"),
            reader.topology,
            reader.refresh,
            reader.backup,
            reader.stop,
        ):
            with pytest.raises(RefusedError, match="read_only=True"):
                change()
        with pytest.raises(InputError, match="read-only"):
            reader.query("CREATE (:Note)")
        assert reader.topology(write=False).cliques == [4, 5, 2]
        assert reader.subgraph().names == list("abcd")
        assert [result.cliques for _, result in reader.results()] == [[4, 5, 2]]
        assert reader.report(tmp_path / "report.html").figures
        assert not reader.status().stale
        assert len(pd.read_csv(reader.export(tmp_path / "edges.csv")[0])) == 6
    assert (files(small), contents(small, bookkeeping=True)) == before


def test_read_only_makes_no_workspace_or_database(tmp_path):
    (tmp_path / "bouton.toml").touch()
    with pytest.raises(RefusedError, match="no database yet"):
        bouton.open(tmp_path, read_only=True).query("RETURN 1")
    assert [path.name for path in tmp_path.iterdir()] == ["bouton.toml"]


def test_a_query_ends_at_its_time_limit(small):
    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
    with bouton.open(small.workspace.root, read_only=True, timeout=1) as reader:
        with pytest.raises(TimeLimitError):
            reader.query(endless)
        assert reader.query("RETURN $timeout AS given", timeout=5)["given"][0] == 5
    with pytest.raises(InputError, match="timeout must be"):
        bouton.open(small.workspace.root, timeout=0)


def test_the_server_can_be_named(small, neo4j_address, monkeypatch):
    monkeypatch.delenv("NEO4J_URI")
    with bouton.open(small.workspace.root, server=neo4j_address) as named:
        assert len(named.subgraph()) == 6


def shares(part):
    rows = part.to_frame().assign(share=part.input_shares)
    return {row.pre + row.post: row.share for row in rows.itertuples()}


def test_a_share_is_of_all_the_cell_s_input_whatever_is_selected(small):
    wanted = {"ab": 6 / 8, "ac": 4 / 20, "bc": 1 / 20, "ca": 3 / 12, "db": 2 / 8, "da": 9 / 12}
    assert shares(small.subgraph()) == wanted
    part = small.subgraph(names=["a", "b", "c"], min_weight=4)
    assert shares(part) == {"ab": wanted["ab"], "ac": wanted["ac"]}
    assert shares(small.subgraph(where="false")) == {}
    with pytest.raises(InputError, match="Only chemical"):
        shares(small.subgraph(connections="both"))


def test_the_signed_matrix(small):
    part = small.subgraph(names=["a", "b", "c"])
    with pytest.raises(InputError, match="Run `polarity` first"):
        _ = part.signed_matrix
    small.load(table(small, "signs.csv", "pre,post,sign a,b,-1 c,a,1 d,a,1"))
    assert part.signed_matrix.toarray().tolist() == [[0, -6, 0], [0, 0, 0], [3, 0, 0]]
    assert (part.signed_matrix.nnz, part.matrix.nnz) == (2, 4)


def test_a_person_s_sign_outranks_a_measured_one_and_that_an_inferred_one():
    signs = {
        "sign": [1, 1, 1, np.nan],
        "measuredSign": [np.nan, -1, -1, np.nan],
        "manualSign": [np.nan, np.nan, 1, np.nan],
    }
    ends = np.zeros(4, int), np.arange(4)
    properties = {key: np.array(values) for key, values in signs.items()}
    part = bouton.Subgraph(pd.DataFrame({"name": list("abcd")}), *ends, np.ones(4), properties)
    assert part.signs.tolist() == [1, -1, 1, 0]


def test_a_subgraph_never_mixes_two_states_of_the_graph(small):
    part = small.subgraph()
    copy = pickle.loads(pickle.dumps(part))
    small.query("MATCH ({name: 'a'})-[c:ConnectsTo]->() SET c.weight = 1", write=True)
    with pytest.raises(InputError, match="has changed"):
        shares(part)
    with pytest.raises(InputError, match="no database to ask"):
        shares(copy)


def test_a_notebook_shows_a_summary_and_a_table_in_which_names_stay_text(small):
    small.query("MATCH (n {name: 'a'}) SET n.name = '<script>'", write=True)
    for shown, summary in [
        (small.subgraph(), "4 cells and 6 connections"),
        (small.cliques(write=False), "11 cliques among 4 cells"),
    ]:
        page = shown._repr_html_()
        assert all(text in page for text in (summary, "<table", "&lt;script&gt;"))
        assert "<script>" not in page


def test_the_keywords_of_a_selection_are_the_selector_s_fields():
    assert list(Selection.__annotations__) == [each.name for each in dataclasses.fields(Selector)]
