"""What people correct, by hand or in a table, stays theirs."""

import shutil

import pandas as pd
import pytest

import bouton
from bouton.pipeline.editing import names_written
from tests.support import contents, table, value, weights

EDGES = "pre,post,weight a,b,3 b,c,5 c,d,2 d,a,4 a,c,1 b,d,6"
CELLS = "name,type,layer,predictedNt a,A,1,gaba b,B,2,gaba c,C,3,acetylcholine d,D,4,acetylcholine"
AB = "MATCH (a:Segment {name: 'a'})-[c:ConnectsTo]->(b:Segment {name: 'b'}) "
CORRECT = AB + "SET c.weight = 50, a.layer = 9 WITH b MATCH (b)-[gone]->({name: 'c'}) DELETE gone"


@pytest.fixture
def lab(connectome):
    edges, cells = table(connectome, "edges.csv", EDGES), table(connectome, "cells.csv", CELLS)
    connectome.load(edges, cells, species="fly")
    return connectome


def in_browser(connectome, cypher):
    connectome.workspace.graph.ask(cypher, {}, write=True)


def listed(connectome):
    columns = ("name", "pre", "post", "change", "property", "value", "sourceValue", "setBy")
    rows = connectome.records("corrections", {})[1]
    return {tuple(row[key] for key in columns if row[key] is not None) for row in rows}


@pytest.mark.parametrize("lost", [None, "tables", "written"])
def test_they_outlast_new_column_types_and_deleted_tables(lab, lost):
    in_browser(lab, CORRECT)
    if lost:
        shutil.rmtree(lab.workspace.state / lost)
    table(lab, "edges.csv", EDGES.replace("c,d,2", "c,d,4.5"))
    table(lab, "cells.csv", CELLS.replace("B,2", "B,2/3"))
    assert "differ" not in str(lab.refresh())
    assert weights(lab) == {
        ("a", "b"): 50,
        ("c", "d"): 4.5,
        ("d", "a"): 4,
        ("a", "c"): 1,
        ("b", "d"): 6,
    }
    layers = "MATCH (n:Segment) WITH n ORDER BY n.name RETURN collect(n.layer)"
    assert value(lab, layers) == [9, "2/3", "3", "4"]


def test_with_no_tables_at_all_they_are_rebuilt_or_the_load_stops(lab):
    def lose_tables():
        for folder in ("tables", "written"):
            shutil.rmtree(lab.workspace.state / folder)

    in_browser(lab, CORRECT)
    lose_tables()
    lab.refresh()
    assert len(listed(lab)) == 3
    lose_tables()
    table(lab, "edges.csv", EDGES.replace("c,d,2", "c,d,7"))
    with pytest.raises(bouton.RefusedError, match="cannot tell what people corrected"):
        lab.refresh()
    assert "is kept in" in str(lab.refresh(force=True))
    pairs = weights(lab)
    assert (pairs["a", "b"], pairs["c", "d"], ("b", "c") in pairs) == (50, 7, False)


def test_a_source_that_differs_is_told_and_one_that_agrees_ends_the_correction(lab):
    lab.query(CORRECT, write=True)
    table(lab, "edges.csv", EDGES.replace("a,b,3 b,c,5", "a,b,7 b,c,8"))
    said = str(lab.refresh())
    assert "the weight of a → b stays 50, and not 7; b → c stays deleted" in said
    assert listed(lab) == {
        ("a", "set", "layer", 9, 1, "a person"),
        ("a", "b", "set", "weight", 50, 7, "a person"),
        ("b", "c", "deleted", "a person"),
    }
    assert lab.query("which-run", property="weight").source.tolist() == ["a person", "edges.csv"]
    for weight in (50, 11):
        table(lab, "edges.csv", EDGES.replace("a,b,3", f"a,b,{weight}"))
        lab.refresh()
        assert weights(lab)["a", "b"] == weight
    assert len(listed(lab)) == 2


def test_removing_a_correction_gives_the_value_back_and_removing_another_is_one(lab):
    before = weights(lab)
    lab.query(CORRECT, write=True)
    lab.query(
        AB + "REMOVE c.weight, a.layer, b.type WITH b MATCH (c:Segment {name: 'c'}) "
        "CREATE (b)-[:ConnectsTo]->(c)",
        write=True,
    )
    lab.refresh()
    assert weights(lab) == before
    assert value(lab, AB + "RETURN [a.layer, b.type]") == [1, None]
    assert listed(lab) == {("b", "removed", "type", "B", "a person")}


@pytest.mark.parametrize("partners", [2, 80])
def test_a_parallel_connection_stays_its_makers(connectome, partners):
    others = " ".join(f"a,n{number},1" for number in range(partners + 5))
    connectome.load(table(connectome, "edges.csv", f"pre,post,weight a,b,3 {others}"))
    in_browser(connectome, AB + "CREATE (a)-[:ConnectsTo {weight: 9}]->(b)")
    both = AB + "WITH c ORDER BY c.weight RETURN collect(c.weight)"
    for row, expected in (("a,b,4", [4, 9]), ("a,b,12", [9, 12]), ("n0,b,1", [9])):
        table(connectome, "edges.csv", f"pre,post,weight {row} {others}")
        connectome.refresh()
        assert value(connectome, both) == expected


def test_a_sign_set_by_hand_outranks_inference_until_it_is_removed(lab):
    sign = AB + "RETURN [c.sign, c.signBasis]"
    inferred = lab.polarity().summary()
    in_browser(lab, AB + "SET c.sign = 1")
    assert lab.status().stale
    result = lab.polarity()
    assert value(lab, sign) == [1, "manual"]
    assert result.summary() != inferred and (result.table.signBasis == "manual").sum() == 1
    assert listed(lab) == {("a", "b", "set", "sign", 1, -1, "a person")}

    config = lab.workspace.config.read_text()
    lab.workspace.config.write_text(config.partition("[[polarity]]")[0])
    lab.refresh()
    assert value(lab, "MATCH ()-[c:ConnectsTo]->() RETURN collect(c.sign)") == [1]
    lab.workspace.config.write_text(config)
    lab.refresh()
    assert value(lab, sign) == [1, "manual"]

    in_browser(lab, AB + "REMOVE c.sign")
    lab.refresh()
    assert value(lab, sign) == [-1, "transmitter"]
    assert lab.polarity().summary() == inferred and not listed(lab)


def test_values_and_relationships_that_people_put_among_results_stay(lab):
    lab.strengths(min_sum=0)
    target = "MATCH (:CellGroup {type: 'A'})-[t:Targets]->(:Segment {name: 'b'}) "
    in_browser(lab, target + "SET t.class = 'mine'")
    in_browser(
        lab, "MATCH (g:CellGroup {type: 'A'}), (d:Segment {name: 'd'}) CREATE (g)-[:Targets]->(d)"
    )
    table(lab, "edges.csv", EDGES.replace("a,b,3", "a,b,30"))
    lab.refresh()
    assert value(lab, target + "RETURN [t.class, t.sSum]") == ["mine", 30]
    assert value(lab, "RETURN COUNT { (:CellGroup {type: 'A'})-[:Targets]->({name: 'd'}) }") == 1
    table(lab, "edges.csv", EDGES.replace("a,b,3", "c,b,3"))
    lab.refresh()
    assert value(lab, "MATCH ()-[t:Retired]->() RETURN t {.*}") == {
        "class": "mine",
        "retiredFrom": "Targets",
    }


def test_a_first_recovery_leaves_a_persons_drives(connectome, cli):
    file = connectome.workspace.root.with_name("trial.npz")
    assert cli(connectome, "simulate", file, "--neurons", 6).code == 0
    connectome.load(file)
    in_browser(connectome, "MATCH (a:Segment), (b:Segment) CREATE (a)-[:Drives]->(b)")
    bare = "MATCH ()-[d:Drives]->() RETURN [count(d), sum(CASE keys(d) WHEN [] THEN 1 ELSE 0 END)]"
    for signed in (False, True):
        found = len(connectome.recover(signed=signed).table)
        assert value(connectome, bare) == [36 + found, 36]


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_they_are_exported_and_loaded_into_a_newer_release(lab, ending):
    lab.polarity()
    lab.query(CORRECT, write=True)
    lab.query(
        AB + "SET b.type = '=007', b.predictedNt = 'acetylcholine' REMOVE a.type "
        "CREATE (b)-[:ConnectsTo {weight: 8}]->(a) "
        "WITH 1 AS one MATCH ({name: 'c'})-[c:ConnectsTo]->() SET c.sign = -1",
        write=True,
    )
    [file] = lab.export(lab.workspace.root / f"ours.{ending}", query="corrections")
    facts = (
        "MATCH (a:Segment)-[c:ConnectsTo]->(b) WHERE b.name <> 'e' "
        "WITH a, b, c ORDER BY a.name, b.name "
        "RETURN collect([a.name, a.type, a.layer, b.name, c.weight, c.sign, c.signBasis])"
    )
    corrected = value(lab, facts)
    in_browser(lab, "MATCH (x) DETACH DELETE x")
    table(lab, "edges.csv", EDGES.replace("a,b,3", "a,b,4 a,e,1"))
    lab.refresh()
    assert value(lab, facts) != corrected
    lab.load(file, kind="corrections")
    assert value(lab, facts) == corrected
    assert {row[-1] for row in listed(lab)} == {file.name}


def test_a_table_of_corrections_outranks_the_sources(lab):
    lab.polarity()
    lab.load(
        table(lab, "types.csv", "neuron,cell_type,transmitter a,X, c,,GABA z,Z,"),
        kind="corrections",
    )
    pairs = pd.DataFrame(
        {"pre": ["a", "b"], "post": ["b", "c"], "weight": [2.5, 0], "sign": ["+", None]}
    )
    assert "1 corrections match nothing that is loaded (z)" in str(
        lab.load(pairs, kind="corrections")
    )
    assert value(lab, AB + "RETURN [a.type, a.pre, c.weight, c.sign, c.signBasis]") == [
        "X",
        3.5,
        2.5,
        1,
        "manual",
    ]
    assert ("b", "c") not in weights(lab)
    assert value(lab, "MATCH (:Segment {name: 'c'})-[c:ConnectsTo]->() RETURN c.sign") == -1
    assert not lab.refresh().changed

    other = table(lab, "other.csv", "name,type a,Y")
    with pytest.raises(bouton.RefusedError, match=r"differently: X and Y.*--prefer"):
        lab.load(other, kind="corrections")
    lab.load(other, kind="corrections", prefer=True)
    assert value(lab, AB + "RETURN a.type") == "Y"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("pre,post,weight a,b,heavy", "not a number"),
        ("pre,post,weight a,b,1 a,b,2", "twice"),
        ("pre,post,sign a,b,7", "not a sign"),
        ("element,pre,post,change,property,value ConnectsTo,a,b,set,sign,7", "cannot be the sign"),
        ("element,name,change,property,value Segment,a,set,name,x", "tells what is corrected"),
        ("size,colour 1,red", "does not show what it corrects"),
    ],
)
def test_bad_corrections_change_nothing(lab, rows, cause):
    before = contents(lab, bookkeeping=True)
    with pytest.raises(bouton.InputError, match=cause):
        lab.load(table(lab, "bad.csv", rows), kind="corrections")
    assert contents(lab, bookkeeping=True) == before


@pytest.mark.parametrize("kind", [None, "cells"])
def test_tables_that_contradict_each_other_are_asked_about(lab, cli, kind):
    short = table(lab, "short.csv", "name,type a,X")
    with pytest.raises(bouton.RefusedError, match=r"a has A and X.*--prefer"):
        lab.load(short, kind=kind)
    assert cli(lab, "load", short, "--prefer", *(["--as", kind] if kind else [])).code == 0
    assert value(lab, AB + "RETURN [a.type, b.type]") == ["X", "B"]


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (n) SET n = $all",
        "MATCH (n) SET n.note = 1, n += {a: 1}",
        "MATCH (n) SET n[$key] = 1",
        "MATCH (n) SET n:$($label)",
        "MATCH (n) DETACH DELETE n",
        "CALL some.procedure()",
        "MATCH (n) SET n.`\\u0074ype` = 1",
        "MATCH (n) SET n.note = '//', n.type = 1",
        "MATCH (n) SET n.return = 1, n.`type` = 1",
        "MATCH (n) SET n.note = COUNT { MATCH (m) RETURN m }, n.type = 1",
        "MATCH (n) SET n.note = 1 WITH n, 1 AS return REMOVE n.type RETURN n",
        "MATCH (n) WITH n, 1 AS return SET n.note = return, n.type = 1",
        "MATCH (n) SET (CASE WHEN true THEN n END).type = 1",
        "MATCH (n) FOREACH (x IN [n] | SET x.type = 1)",
    ],
)
def test_no_statement_changes_a_type_unnoticed(cypher):
    names = names_written(cypher)
    assert names is None or "type" in names


SIGNS = (
    "MATCH (a)-[c:ConnectsTo]->(b) WITH a, b, c ORDER BY a.name, b.name "
    "RETURN collect([a.name + b.name, c.weight, c.sign, c.signBasis])"
)


def test_a_transmitter_that_no_source_gives_is_a_correction_too(connectome):
    edges = table(connectome, "edges.csv", EDGES)
    connectome.load(edges, table(connectome, "nt.csv", "neuron,nt a,ACh b,ACh"), species="fly")
    connectome.polarity()
    connectome.query(AB + "SET a.predictedNt = 'GABA', b.type = 'Mine'", write=True)
    assert value(connectome, AB + "RETURN [c.sign, a.assignedNtBasis]") == [-1, "manual"]
    assert listed(connectome) == {
        ("a", "set", "predictedNt", "GABA", "a person"),
        ("b", "set", "type", "Mine", "a person"),
    }
    connectome.load(table(connectome, "types.csv", "name,type a,A b,B"), kind="corrections")
    connectome.query(AB + "REMOVE a.predictedNt", write=True)
    assert value(connectome, AB + "RETURN [c.sign, a.type, b.type]") == [1, "A", "Mine"]


def test_results_on_a_renamed_cell_do_not_become_a_persons(lab):
    lab.polarity()
    lab.query(AB + "SET c.sign = 1", write=True)
    before = value(lab, SIGNS)
    in_browser(lab, "MATCH (:Segment {name: 'd'})-[c:ConnectsTo]->() SET c.sign = -1")
    lab.query("MATCH (n:Segment {name: 'a'}) SET n.name = 'x'", write=True)
    lab.query("MATCH (n:Segment {name: 'x'}) SET n.name = 'a'", write=True)
    assert value(lab, SIGNS) == [*before[:-1], ["da", 4, -1, "manual"]]
    assert {row[:5] for row in listed(lab)} == {
        ("a", "b", "set", "sign", 1),
        ("d", "a", "set", "sign", -1),
    }


def test_a_deleted_cell_comes_back_whole(lab):
    lab.polarity()
    before = value(lab, SIGNS)
    lab.query("MATCH (n:Segment {name: 'b'}) DETACH DELETE n", write=True)
    lab.query("CREATE (:Segment {name: 'b'})", write=True)
    assert value(lab, SIGNS) == before
    assert value(lab, AB + "RETURN [b:Neuron, b.type]") == [True, "B"]
    assert not listed(lab)


def test_a_neuron_that_analyses_leave_out_is_told(lab, caplog):
    lab.query("CREATE (:Neuron {name: 'new'})", write=True)
    assert "leave out 1 :Neuron without the label :Segment" in caplog.text


def test_status_tells_of_a_sign_that_is_none(lab):
    lab.polarity()
    in_browser(lab, AB + "SET c.sign = 0")
    lab.refresh()
    [polarity] = lab.status().analyses
    assert polarity["state"] == "stale" and "A sign is 1 or -1" in polarity["reason"]


def test_an_export_has_the_relationships_that_people_added(connectome):
    lab = connectome
    edges, nt = table(lab, "edges.csv", EDGES), table(lab, "nt.csv", "neuron,nt a,ACh b,GABA")
    lab.load(edges, nt, species="fly")
    lab.load(table(lab, "gone.csv", "pre,post,weight b,c,0"), kind="corrections")
    lab.query(
        "MATCH (a:Segment {name: 'a'})-[r:Releases]->(), (b {name: 'b'})-[:Releases]->(gaba), "
        "(c:Segment {name: 'c'}) DELETE r "
        "CREATE (a)-[:Releases]->(gaba), (b)-[:ConnectsTo {weight: 8}]->(c)",
        write=True,
    )
    [file] = lab.export(lab.workspace.root / "ours.csv", query="corrections")
    in_browser(lab, "MATCH (x) DETACH DELETE x")
    lab.workspace.config.write_text("")
    lab.load(edges, nt, species="fly")
    lab.load(file, kind="corrections")
    assert weights(lab)["b", "c"] == 8
    assert value(lab, "MATCH ({name: 'a'})-[:Releases]->(t) RETURN collect(t.name)") == ["GABA"]
