"""Refreshing: the graph follows its sources, results follow the graph, and additions stay."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

import bouton
from bouton.graph.write import results
from bouton.pipeline.load import delta
from bouton.pipeline.stamp import Watch
from tests.support import contents, table, value, weights

RING = "pre,post,weight " + " ".join(f"n{i},n{(i + 1) % 10},{i + 1}" for i in range(10))
RUNS = "MATCH (r:Run {analysis: $name}) WITH r ORDER BY r.started RETURN collect(r.status)"


def from_scratch(connectome):
    connectome.workspace.graph.write("MATCH (x) DETACH DELETE x")
    connectome.refresh()
    return contents(connectome)


@pytest.mark.parametrize("seed", range(4))
def test_a_refreshed_graph_equals_a_fresh_one(connectome, seed, monkeypatch):
    monkeypatch.setattr(delta, "PART", [10, 1000][seed % 2])
    random = np.random.default_rng(seed)

    def release():
        names = [f"n{i}" for i in range(24)]
        pairs = pd.DataFrame(random.choice(names, (90, 2)), columns=["pre", "post"])
        edges = pairs.drop_duplicates().assign(weight=lambda t: random.integers(1, 4, len(t)))
        if random.random() < 0.5:
            edges["quality"] = random.choice(["good", "poor", None], len(edges))
        cells = pd.DataFrame({"name": random.choice(names, 20, replace=False)})
        cells["type"] = random.choice(["A", "B", None], 20)
        cells["size"] = random.integers(0, 3, 20) * [1, 0.5][random.integers(2)]
        return edges, cells

    root = connectome.workspace.root
    root.mkdir()
    for _ in range(3):
        edges, cells = release()
        edges.to_csv(root / "edges.csv", index=False)
        cells.to_csv(root / "cells.csv", index=False)
        connectome.load(root / "edges.csv", root / "cells.csv", force=True)
        assert weights(connectome) == edges.set_index(["pre", "post"]).weight.to_dict()
    assert contents(connectome) == from_scratch(connectome)


def test_only_what_a_change_touches_runs_again(worm):
    worm.polarity(method="scm")
    neurons, rules = (worm.workspace.root / f"data/{name}.csv" for name in ("neurons", "rules"))
    neurons.write_text(neurons.read_text().replace("ADAL,ADAL", "ADAL,another"))
    assert worm.status().stale
    summary = worm.refresh()
    assert summary.changes == {"Segment": {"added": 0, "changed": 1, "removed": 0}}
    assert value(worm, RUNS, name="polarity") == ["finished"]

    rules.write_text(rules.read_text().replace("glr-1,1", "glr-1,-1"))
    before = contents(worm, bookkeeping=True)
    assert worm.refresh(dry_run=True).changes == {"Rule": {"added": 0, "changed": 1, "removed": 0}}
    assert contents(worm, bookkeeping=True) == before
    worm.load(rules)
    assert value(worm, RUNS, name="polarity") == ["superseded", "finished"]
    assert not worm.status().stale
    assert contents(worm) == from_scratch(worm)


def test_edits_of_the_configuration_are_followed(worm):
    signed = "MATCH ()-[c:ConnectsTo]->() RETURN count(c.sign)"
    config = worm.workspace.config
    sources = config.read_text()
    config.write_text(sources + '\n[polarity]  # ours\nmethod = "cm"  # for now\n')
    worm.refresh()
    assert value(worm, signed) == 1752 + 356
    worm.polarity(method="scm")
    assert 'method = "scm"  # for now' in config.read_text()
    assert value(worm, signed) == 2255

    config.write_text(sources + '\n[polarity]\nmethd = "cm"\n')
    with pytest.raises(bouton.InputError, match="Did you mean method"):
        worm.refresh()
    config.write_text(sources)
    worm.refresh()
    assert value(worm, "MATCH ()-[c:ConnectsTo]->() RETURN collect(DISTINCT keys(c))") == [
        ["weight"]
    ]


def test_results_follow_edits_made_in_cypher(worm):
    worm.polarity(method="scm")
    inhibitory = "MATCH ()-[c:ConnectsTo {sign: -1}]->() RETURN count(c)"
    worm.query("MATCH ()-[r:Rule]->() SET r.sign = -r.sign", write=True)
    assert value(worm, inhibitory) == 1692

    worm.workspace.graph.write("MATCH ()-[r:Rule]->() SET r.sign = -r.sign")  # another client
    assert worm.status().analyses[0]["reason"] == "its inputs changed"
    worm.refresh()
    assert value(worm, inhibitory) == 563

    worm.workspace.graph.write("MATCH ()-[c:ConnectsTo]->() REMOVE c.sign")
    worm.polarity(method="scm")
    assert value(worm, inhibitory) == 563


def test_an_unreadable_cached_result_is_computed_again(worm):
    summary = worm.polarity(method="scm").summary()
    [(run, _)] = worm.results()
    worm.workspace.result(run.id).write_bytes(b"not a pickle")
    assert worm.polarity(method="scm").summary() == summary
    assert value(worm, RUNS, name="polarity") == ["finished"]


def test_results_that_select_by_sign_follow_the_signs(worm):
    worm.polarity(method="scm")
    worm.topology(sign=-1)
    before = value(worm, "MATCH (c:Complex) RETURN c.cliques[1]")
    worm.polarity(method="cm")
    pairs = worm.subgraph(sign=-1).to_networkx().to_undirected().edges
    after = value(worm, "MATCH (c:Complex) RETURN c.cliques[1]")
    assert before != after == sum(one != other for one, other in pairs)


def test_results_stay_stale_when_their_inputs_go(worm, cli):
    worm.polarity(method="scm")
    config = worm.workspace.config
    config.write_text(config.read_text().replace('"data/rules.csv"', '"data/neurons.csv"'))
    with pytest.raises(bouton.InputError, match="twice"):
        worm.refresh()
    config.write_text('[[sources]]\npath = "data/connections.csv"\n[polarity]\nmethod = "scm"\n')
    done = cli(worm, "refresh", "--json")
    assert (done.code, json.loads(done.out)["analyses"][0]["action"]) == (1, "failed")
    assert value(worm, "MATCH ()-[c:ConnectsTo]->() RETURN count(c.sign)") == 2255
    assert value(worm, RUNS, name="polarity") == ["stale"]


def test_additions_survive_and_stop_a_removal(connectome):
    connectome.load(table(connectome, "edges.csv", RING + " n0,x,1"))
    for addition, undo in [
        ("SET x.note = 'mine'", "REMOVE x.note"),
        ("SET x:Starred", "REMOVE x:Starred"),
        ("SET c.checked = true", "REMOVE c.checked"),
        ("CREATE (:Note)-[:About]->(x)", "MATCH (n:Note) DETACH DELETE n"),
        ("CREATE (x)-[:ConnectsTo {weight: 9}]->(x)", "MATCH (x)-[own]->(x) DELETE own"),
    ]:
        match = "MATCH (:Segment {name: 'n0'})-[c]->(x:Segment {name: 'x'}) "
        connectome.query(match + addition, write=True)
        table(connectome, "edges.csv", RING)
        before = contents(connectome, bookkeeping=True)
        with pytest.raises(bouton.RefusedError, match=r"such as .*x\. Add --force"):
            connectome.refresh()
        assert contents(connectome, bookkeeping=True) == before
        connectome.query(match + undo, write=True)

    connectome.query(
        "MATCH (a {name: 'n0'})-[c]->(b {name: 'n1'}), (x {name: 'x'}) SET a.note = 1, a:Starred, "
        "c.note = 2, x.note = 3 CREATE (b)-[:ConnectsTo {weight: 9}]->(a), "
        "(:Neuron:Segment {name: 'own'})",
        write=True,
    )
    table(connectome, "edges.csv", RING.replace("n0,n1,1", "n0,n1,6"))
    connectome.refresh(force=True)
    kept = "MATCH (a:Starred)-[c]->(b)-[back]->(a) RETURN [a.note, c.note, c.weight, back.weight]"
    assert value(connectome, kept) == [1, 2, 6, 9]
    assert value(connectome, "MATCH (n) WHERE n.name IN ['x', 'own'] RETURN collect(n.name)") == [
        "own"
    ]


def test_a_source_does_not_take_over_a_users_property_unasked(connectome):
    connectome.load(table(connectome, "cells.csv", "name,type,size a,,1 b,B,1"))
    connectome.query("MATCH (n {name: 'a'}) SET n.type = 'Mine', n.remark = 'mine'", write=True)
    connectome.load(table(connectome, "cells.csv", "name,type,size a,,2 b,B,1"))
    assert value(connectome, "MATCH (n {name: 'a'}) RETURN [n.type, n.size]") == ["Mine", 2]
    with pytest.raises(bouton.RefusedError, match="`remark` on :Segment"):
        connectome.load(table(connectome, "cells.csv", "name,type,size,remark a,,2,theirs b,B,1,"))


def test_an_analysis_does_not_overwrite_a_users_property(worm):
    worm.query("MATCH ({name: 'AVAL'})-[c:ConnectsTo]->({name: 'AVAR'}) SET c.sign = 7", write=True)
    with pytest.raises(bouton.RefusedError, match="`sign` on :ConnectsTo"):
        worm.polarity(method="scm")
    assert value(worm, "MATCH ()-[c:ConnectsTo]->() RETURN collect(c.sign)") == [7]


def test_a_note_on_a_result_outlives_the_result(connectome):
    edges = "pre,post,weight a,b,1 b,c,1 c,d,1 d,a,1 d,e,1 e,f,1"
    connectome.load(table(connectome, "edges.csv", edges))
    connectome.cavities()
    connectome.query(
        "MATCH (c:Cavity)-[i:Includes]->({name: 'a'}) SET c.note = 1, i.note = 2", write=True
    )
    connectome.load(table(connectome, "edges.csv", edges + " f,g,1"))
    assert value(connectome, "MATCH (c:Cavity)-[:FromRun]->(r) RETURN [c.note, r.status]") == [
        1,
        "finished",
    ]
    connectome.load(table(connectome, "edges.csv", edges + " a,c,1"))
    assert value(connectome, "RETURN COUNT { (:Cavity) }") == 0
    retired = "MATCH (c:Retired)-[i]->(n) RETURN [c.note, c.retiredFrom, c.length, i.note, n.name]"
    assert value(connectome, retired) == [1, "Cavity", None, 2, "a"]


def test_a_source_that_shrinks_needs_force(connectome, cli):
    connectome.load(table(connectome, "edges.csv", RING))
    table(connectome, "edges.csv", " ".join(RING.split()[:6]))
    refused = cli(connectome, "refresh")
    assert (refused.code, "shrank from 10 to 5" in refused.err) == (4, True)
    assert len(weights(connectome)) == 10
    assert cli(connectome, "refresh", "--force").code == 0
    assert len(weights(connectome)) == 5


def test_a_url_is_compared_by_content_and_its_token_stays_out_of_the_graph(connectome):
    file = table(connectome, "served/edges.csv", RING)
    handler = partial(SimpleHTTPRequestHandler, directory=file.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            connectome.load(f"http://127.0.0.1:{server.server_port}/edges.csv?token=s3cret")
            file.touch()
            assert not connectome.refresh().changed
            table(connectome, "served/edges.csv", RING + " n0,n5,2")
            assert connectome.refresh().changes["ConnectsTo"]["added"] == 1
            file.unlink()
            with pytest.raises(bouton.InputError, match="404") as error:
                connectome.refresh()
        finally:
            server.shutdown()
    assert len(weights(connectome)) == 11
    assert "s3cret" not in f"{contents(connectome, bookkeeping=True)} {error.value}"


def test_a_workspace_on_another_machine_can_take_over(connectome, tmp_path):
    connectome.load(table(connectome, "edges.csv", RING))
    with bouton.open(tmp_path / "elsewhere") as other:
        table(other, "edges.csv", RING.replace("n0,n1,1", "n0,n1,6 n0,n2,1"))
        other.workspace.config.write_text(connectome.workspace.config.read_text())
        other.attach()
        with pytest.raises(bouton.RefusedError, match="cannot tell what people corrected"):
            other.refresh()
        other.refresh(force=True)
    assert (weights(connectome)["n0", "n1"], len(weights(connectome))) == (6, 11)
    connectome.refresh(force=True)
    assert (weights(connectome)["n0", "n1"], len(weights(connectome))) == (1, 10)


def test_an_edit_made_while_bouton_writes_is_noticed(worm, monkeypatch):
    store = results.Replacement.write

    def store_and_be_edited(*arguments):
        store(*arguments)
        with bouton.open(worm.workspace.root) as other:
            other.workspace.graph.write("MATCH ({name: 'AVAL'})-[c:ConnectsTo]->() DELETE c")

    with monkeypatch.context() as patch:
        patch.setattr(results.Replacement, "write", store_and_be_edited)
        before = worm.topology().summary()["cliques"]
    assert worm.status().stale
    assert worm.topology().summary()["cliques"][1] < before[1]


def test_boutons_own_commits_are_not_taken_for_edits(worm):
    """Else each would cost the next refresh a reading of every input."""
    edges = worm.workspace.root / "data/connections.csv"

    def refused():
        with pytest.raises(bouton.InputError):
            worm.topology(types="nope")

    steps = [
        worm.polarity,
        worm.strengths,
        worm.cavities,
        lambda: worm.polarity(method="cm"),
        lambda: worm.load(edges),
        lambda: worm.query("CREATE (:Note)", write=True),
        lambda: worm.workspace.graph.write("CREATE (:Note)") or worm.results(),
        refused,
        lambda: edges.write_text(edges.read_text().rsplit("\n", 2)[0]) and worm.refresh(),
    ]
    for number, step in enumerate(steps):
        step()
        assert Watch(worm.workspace).is_idle, number
    worm.workspace.config.write_text(worm.workspace.config.read_text() + "\n[[topology]]\n")
    worm.results()
    assert worm.refresh().analyses[-1].action == "run"


def test_a_deleted_cell_returns_only_with_a_new_relationship(connectome):
    cells = table(connectome, "cells.csv", "name,type a,A b,B c,C")
    connectome.load(cells)
    connectome.query("MATCH (n:Segment) WHERE n.name > 'a' DELETE n", write=True)
    connectome.load(table(connectome, "gaps.csv", "pre,post,weight a,b,2"), kind="gap_junctions")
    assert weights(connectome, "GapJunction") == {("a", "b"): 2}
    assert sorted(value(connectome, "MATCH (n:Neuron) RETURN collect(n.type)")) == ["A", "B"]


def test_new_property_keys_are_not_taken_for_edits(managed):
    """Only a new database lacks the keys of bouton's own nodes."""
    steps = [
        lambda: managed.load(table(managed, "edges.csv", RING), species="fly"),
        managed.topology,
        lambda: managed.query("MATCH ()-[c {weight: 1}]->() SET c.weight = 50", write=True),
        lambda: managed.query("MATCH (n {name: 'n1'}) SET n.type = 'Mine'", write=True),
    ]
    for number, step in enumerate(steps):
        step()
        assert Watch(managed.workspace).is_idle, number
