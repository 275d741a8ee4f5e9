"""`compare` and `similar` on a real Neo4j: what is written, followed, kept and asked."""

import json

import pandas as pd
import pytest

import bouton
from bouton import datasets, demo
from bouton.errors import InputError
from bouton.loaders import Options
from bouton.pipeline.run.others.workspaces import OtherWorkspace
from bouton.report import compare as figures
from bouton.report import similar
from bouton.report.drawing import images
from tests.support import table, value, weights

OWN = "pre,post,weight a,b,5 b,c,3 c,a,2 a,c,1"
OTHER = "pre,post,weight a,b,6 b,c,3 c,a,2 b,a,4"
STORED = "MATCH (a)-[c:Compared]->(b) RETURN a.name + b.name, [c.weight, c.otherWeight]"


def stored(connectome):
    return dict(map(tuple, connectome.records(STORED, {})[1]))


def actions(connectome):
    return [step.action for step in connectome.refresh().analyses]


@pytest.fixture
def small(connectome):
    connectome.load(table(connectome, "own.csv", OWN))
    return connectome


def test_an_other_is_followed_kept_and_never_mixed(small, tmp_path, cli):
    before, other = weights(small), table(small, "a+b.csv", OTHER)
    assert cli(small, "compare", other, "--no-topology").code == 0
    assert 'others = ["a+b.csv"]' in small.workspace.config.read_text()
    expected = {"ab": [5, 6], "bc": [3, 3], "ca": [2, 2], "ac": [1, 0], "ba": [0, 4]}
    assert (stored(small), weights(small)) == (expected, before)
    assert actions(small) == actions(small) == ["current"]

    table(small, "a+b.csv", OTHER.replace("a,b,6", "a,b,7"))
    assert small.status().analyses[0]["reason"] == "a+b.csv changed"
    assert actions(small) == ["run"]
    assert stored(small) == expected | {"ab": [5, 7]}

    backup = small.backup(tmp_path / "kept.bouton")
    other.unlink()
    for folder in ("tables", "written", "results"):
        for file in (small.workspace.state / folder).iterdir():
            file.unlink()
    small.restore(backup, force=True)
    checking, idle = cli(small, "refresh"), cli(small, "refresh")
    assert checking.out.endswith(": current\nNothing changed.\n") and "compare: current" in idle.out
    assert checking.err.count("a+b.csv is gone") == idle.err.count("a+b.csv is gone") == 1
    table(small, "own.csv", OWN.replace("a,b,5", "a,b,9"))
    assert actions(small) == ["run"]
    assert stored(small) == expected | {"ab": [9, 7]}


def test_workspaces_datasets_and_tables_of_matches(small, tmp_path, monkeypatch):
    table(small, "theirs/edges.csv", "pre,post,weight x,y,6 y,z,3 z,x,2")
    (small.workspace.root / "theirs/bouton.toml").write_text('[[sources]]\npath = "edges.csv"\n')
    with pytest.raises(InputError, match="nothing to compare"):
        small.compare("theirs")
    with pytest.raises(InputError, match="no file, workspace or dataset"):
        small.compare("absent.csv")
    matches = table(small, "matches.csv", "mine,theirs a,x b,y c,z")
    found = small.compare(small.workspace.root / "theirs", match=matches, topology=False)
    assert found.table["found"].value_counts().to_dict() == {"both": 3, "here": 1}
    assert not (small.workspace.root / "theirs/.bouton").exists()

    file = table(small, "cached.csv", OTHER)
    monkeypatch.setattr(datasets, "files", lambda name: [(file, Options())])
    assert small.compare("witvliet-1", topology=False).labels == ["here", "witvliet-1"]
    assert small.query("comparisons")["comparison"].tolist() == ["theirs", "witvliet-1"]
    table(small, "matches.csv", "mine,theirs a,y b,z c,x")
    assert actions(small) == ["run", "current"]


def test_files_of_one_name_give_comparisons_of_different_names(small):
    first, second = (table(small, f"{folder}/edges.csv", OTHER) for folder in "ab")
    for file, label in ((first, "edges"), (second, "edges_2"), (second, "edges_2")):
        assert small.compare(file, topology=False).labels == ["here", label]
    assert small.query("comparisons")["comparison"].tolist() == ["edges", "edges_2"]
    with pytest.raises(InputError, match="other files is stored as edges"):
        small.compare(second, labels=["mine", "edges"])
    with pytest.raises(InputError, match="this very workspace"):
        small.compare(small)
    with pytest.raises(InputError, match="DataFrame cannot be followed"):
        small.compare(pd.read_csv(first))


def test_a_workspace_is_compared_as_its_graph_holds_it(small, tmp_path):
    def theirs():
        rows = small.compare(other, topology=False).table
        values = rows[["theirs", "sign_theirs"]].fillna(0).to_numpy().tolist()
        return dict(zip(rows["pre"] + rows["post"], values, strict=True))

    def edit(pre, post, change):
        """As in Browser, unseen by bouton."""
        match = "MATCH ({name: $pre})-[c:ConnectsTo]->({name: $post})"
        other.workspace.graph.write(f"{match} {change}", pre=pre, post=post)

    other = bouton.open(tmp_path / "theirs", server="managed")
    try:
        cells = table(other, "cells.csv", "name,nt_type a,ACH b,GABA c,ACH")
        other.load(table(other, "edges.csv", OTHER), cells, species="fly")
        other.polarity()
        cells.unlink()
        expected = {"ab": [6, 1], "bc": [3, -1], "ca": [2, 1], "ac": [0, 0]}
        with pytest.MonkeyPatch.context() as patch:
            patch.delattr(OtherWorkspace, "graph")  # its tables are enough
            assert theirs() == expected | {"ba": [4, -1]}
            assert actions(small) == ["current"]

        edit("a", "b", "SET c.weight = 60, c.sign = -1")
        edit("b", "a", "DELETE c")
        other.stop()
        assert actions(small) == ["run"]
        assert other.workspace.server.process() is None
        with pytest.MonkeyPatch.context() as patch:
            patch.delattr(OtherWorkspace, "graph")  # the kept tables are enough
            assert actions(small) == ["current"]
            assert theirs() == expected | {"ab": [60, -1]}
    finally:
        other.close()
        other.workspace.server.discard()


def test_any_change_by_hand_is_known_without_the_server(small):
    parallel = "MATCH (a {name: 'c'}), (b {name: 'a'}) CREATE (a)-[:ConnectsTo {weight: 9}]->(b)"
    for change, by_hand in (
        (parallel, True),  # which is on no record
        ("MATCH ()-[c:ConnectsTo {weight: 9}]->() DELETE c", False),
        ("MATCH ()-[c:ConnectsTo {weight: 5}]->() SET c.weight = 6", True),
    ):
        small.query(change, write=True)
        other = OtherWorkspace(small.workspace.root)
        assert other.needs_graph == by_hand
    with pytest.raises(InputError, match="on a server of your own"), other.graph():
        pass


def test_the_queries_signs_and_strengths(worm, tmp_path):
    with pytest.raises(InputError, match="No comparison is stored"):
        worm.query("shared-inputs", type="AVA")
    worm.polarity(method="cm")
    found = worm.compare(sides=True)
    [reliable] = found.agreement["reliable_90"]
    edges = worm.query(
        "MATCH (a)-[c:ConnectsTo]->(b {type: 'AVA'}) WHERE a.side IS NOT NULL "
        "RETURN a.type AS pre, a.side <> b.side AS crossing, a.side AS side, "
        "sum(c.weight) AS weight, sign(sum(c.weight * coalesce(c.sign, 0))) AS sign"
    ).pivot(index=["pre", "crossing"], columns="side")
    midline = worm.query("MATCH (n:Segment) WHERE n.side IS NULL RETURN n.type AS type")["type"]
    for sign, least in ((1, None), (-1, 1)):
        strong = edges[(edges["weight"] >= (least or reliable)).all(axis=1)]
        signed = strong[(strong["sign", "left"] == sign) & (strong["sign", "right"] != -sign)]
        asked = worm.query("shared-inputs", type="AVA", sign=sign, min_weight=least)
        asked = asked[~asked["pre"].isin(midline)]
        assert set(zip(asked["pre"], asked["crossing"], strict=True)) == set(signed.index) != set()
    assert worm.query("most-changed")["name"][0] == found.changes["name"][0]
    assert len(worm.query("shared-cavities")) == (found.cavities["right"] == "hole").sum() > 0
    assert f"Reliable from {reliable:g}" in str(worm.strengths("AVA", write=False))
    for chart in figures.figures(found).values():
        assert images.specification(chart)["title"]
    json.dumps(found.summary(), allow_nan=False)

    edges = pd.read_csv(demo.DATA / "connections.csv")
    lost = edges[edges["pre"] == "AVAL"].head(3)
    edges.drop(lost.index).to_csv(tmp_path / "male.csv", index=False)
    worm.compare(tmp_path / "male.csv", topology=False)
    lacking = worm.query("compared-connections", type="AVA", lacking="male")
    assert sorted(lacking["post"]) == sorted(lost["post"])
    with pytest.raises(InputError, match="No compared connectome is labelled mael"):
        worm.query("compared-connections", type="AVA", lacking="mael")


def test_similar(worm, tmp_path):
    config = worm.workspace.config.read_text()
    found = worm.similar(source="AVAL", target_side="right", top=3).table
    assert (found["name"][0], set(found["side"]), len(found)) == ("AVAR", {"right"}, 3)
    edges = pd.read_csv(demo.DATA / "connections.csv")
    edges.query("synapses >= 3").to_csv(tmp_path / "cut.csv", index=False)
    there = worm.similar(source="AVAL", among=tmp_path / "cut.csv").table
    assert (there["name"][0], there["similarity"][0]) == ("AVAL", pytest.approx(1, abs=1e-5))
    assert worm.workspace.config.read_text() == config

    saved = worm.similar(source=["AVA", "AIY", "ASH"], top=1, save="alike")
    in_order = saved.sources["type"].to_numpy()[saved.leaves]
    assert list(in_order[::2]) == list(in_order[1::2])
    assert list(similar.figures(saved)) == ["nearest", "clusters"]
    assert value(worm, "MATCH (n:Segment {name: 'AIYL'}) RETURN n.alikeMatch") == "AIYR"
    assert actions(worm) == ["current"]
