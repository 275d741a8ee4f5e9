"""Kept arrays are used while the graph is unchanged, and never after."""

import shutil
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import bouton
from bouton.graph import lock
from bouton.graph.client import Graph
from bouton.graph.read import kept, pull
from bouton.selector import Selector
from tests.support import table

HEAVIER = "MATCH (:Segment {name: 'AVAL'})-[c:ConnectsTo]->() SET c.weight = c.weight + 1"


@pytest.fixture
def pulls(monkeypatch):
    """The properties of each reading of connections from Neo4j."""
    calls, scan = [], pull._scan
    monkeypatch.setattr(pull, "_scan", lambda *given: calls.append(given[4]) or scan(*given))
    return calls


@pytest.fixture
def other(connectome):
    """Another client, with arrays of its own."""
    with closing(Graph(connectome.workspace.graph.address)) as graph:
        yield graph


def test_the_next_command_pulls_only_after_a_change(worm, pulls, other):
    first = worm.subgraph()
    total, first.weight[:] = first.weight.sum(), 0
    with bouton.open(worm.workspace.root) as later:
        part = later.subgraph()
        assert part.weight.sum() == total
        part.weight[:], part.cells.loc[0, "type"] = 0, "spoiled"
        assert later.subgraph().weight.sum() == total
        assert later.subgraph(types="AVA", min_weight=3).names == ["AVAL", "AVAR"]
        assert later.subgraph().cells["type"][0] == "ADA" and len(pulls) == 1
        other.write(HEAVIER)
        assert later.subgraph().weight.sum() > total
    assert len(list((worm.workspace.state / "arrays").iterdir())) == 1


def test_analyses_share_one_pull_and_read_each_others_signs_anew(worm, pulls, other):
    worm.polarity(method="cm")
    worm.strengths()
    worm.topology(min_weight=10)
    before = worm.subgraph(properties="sign").properties["sign"]
    assert (
        sum("sign" not in each for each in pulls if each != ["sign"]) <= 2
    )  # one of gap junctions
    worm.polarity(method="scm")
    assert (worm.subgraph(properties="sign").properties["sign"] == -1).sum() == 563
    assert (before == -1).sum() != 563
    pulls.clear()
    other.write(HEAVIER)
    worm.refresh()
    assert len(pulls) == 1


def test_a_commit_among_boutons_own_is_noticed(worm, other):
    graph, total = worm.workspace.graph, worm.subgraph().weight.sum()
    for writer in (other, graph):  # someone else's, and one of bouton's that was not declared
        with lock.writing(graph, 0):
            writer.write(HEAVIER)
        assert (total < (total := worm.subgraph().weight.sum())).all()


def test_a_commit_during_a_pull_keeps_nothing(worm, other, monkeypatch):
    scan = pull._scan
    with monkeypatch.context() as patch:
        patch.setattr(pull, "_scan", lambda *given: (scan(*given), other.write(HEAVIER))[0])
        outdated = worm.subgraph().weight.sum()
    assert worm.subgraph().weight.sum() > outdated


def test_a_selection_is_the_same_whether_cut_out_or_pulled(worm, other, monkeypatch):
    worm.polarity(method="scm")
    worm.query("MATCH (n:Segment {name: 'ASHL'}) SET n.depth = 2", write=True)
    worm.query("MATCH (n:Segment {name: 'ASHR'}) SET n.depth = 'deep'", write=True)
    monkeypatch.setattr(kept, "SPARE_BYTES", 0)
    random = np.random.default_rng(0)
    choices = {"types": ("AS*", "RI?"), "side": "left", "min_weight": 4, "sign": -1}
    worm.subgraph()
    for reach in ["within", "outputs", "inputs"] * 5:
        selector = Selector(**{k: v for k, v in choices.items() if random.random() < 0.5})
        options = {"cell_properties": ("type", "depth"), "properties": ("sign",), "reach": reach}
        with monkeypatch.context() as patch:
            patch.setattr(pull, "_cut_from_whole", lambda *_: None)
            direct = other.subgraph(selector, **options)
        for _ in range(2):
            cut = worm.workspace.graph.subgraph(selector, **options)
            pd.testing.assert_frame_equal(cut.cells, direct.cells)
            pd.testing.assert_frame_equal(cut.to_frame(), direct.to_frame())
            assert cut.pre.dtype == direct.pre.dtype


def test_damaged_files_and_a_server_that_will_not_say_when_it_started(worm, pulls, monkeypatch):
    total = worm.subgraph().weight.sum()
    for file in (worm.workspace.state / "arrays").glob("*/*/*.[na]*"):
        file.write_bytes(file.read_bytes()[:200])
    assert worm.subgraph().weight.sum() == total
    monkeypatch.setattr(kept, "SERVER_START", "CALL no.such.procedure()")
    pulls.clear()
    assert [worm.subgraph().weight.sum() for _ in range(2)] == [total, total] and len(pulls) == 2


def test_an_exchanged_store_with_the_same_count_of_commits(managed, tmp_path):
    """As after a restore, or with a copy of the workspace that went its own way."""
    managed.load(table(managed, "edges.csv", "pre,post,weight a,b,1"))
    data, revisions = managed.workspace.server.home / "data", set()
    managed.stop()
    shutil.copytree(data, tmp_path / "copy")
    for weight in (2, 3):
        managed.workspace.graph.write("MATCH ()-[c:ConnectsTo]->() SET c.weight = $w", w=weight)
        assert managed.subgraph().weight.tolist() == [weight]
        revisions.add(managed.workspace.graph.revision())
        managed.stop()
        shutil.rmtree(data)
        shutil.copytree(tmp_path / "copy", data)
    assert len(revisions) == 1
