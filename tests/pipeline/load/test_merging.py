"""Several sources make one graph, or are refused."""

import json
import random

import networkx as nx
import pandas as pd
import pytest

import bouton
from bouton import demo
from tests.support import contents, table, value, weights

EDGES = "pre,post,weight a,b,3 b,c,5 c,a,2"


def test_any_order_and_separate_commands_give_the_same_graph(worm):
    expected = contents(worm)
    files = [worm.workspace.root / f"data/{name}.csv" for name in demo.TABLES]
    for seed in range(3):
        worm.workspace.graph.write("MATCH (x) DETACH DELETE x")
        worm.workspace.config.unlink()
        for file in random.Random(seed).sample(files, len(files)):
            worm.load(file)
        assert contents(worm) == expected


def test_loading_a_file_or_its_copy_again_changes_nothing(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    before = contents(connectome, bookkeeping=True)
    assert not connectome.load(connectome.workspace.root / "edges.csv").changed
    assert "is a copy of edges.csv" in str(connectome.load(table(connectome, "copy.csv", EDGES)))
    assert contents(connectome, bookkeeping=True) == before
    assert "copy.csv" not in connectome.workspace.config.read_text()
    (connectome.workspace.root / "edges.csv").unlink()
    assert "has moved to copy.csv" in str(connectome.load(connectome.workspace.root / "copy.csv"))
    assert not connectome.refresh().changed


def test_a_neuron_table_makes_fragments_of_the_cells_that_it_lacks(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    assert value(connectome, "MATCH (n:Neuron) RETURN count(n)") == 3
    summary = connectome.load(table(connectome, "neurons.csv", "name,type a,X b,Y 17,Y"))
    assert "No neuron table lists 1 of the 4 cells" in str(summary)
    cells = connectome.records(
        "MATCH (n:Segment) RETURN n.name, n:Neuron, n.bodyId, n.pre, n.post ORDER BY n.name", {}
    )[1]
    assert list(map(tuple, cells)) == [
        ("17", True, 17, 0, 0),
        ("a", True, None, 3, 2),
        ("b", True, None, 5, 3),
        ("c", False, None, 2, 5),
    ]


def test_the_same_connections_are_counted_once_refused_or_added_on_request(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    summary = connectome.load(table(connectome, "agrees.csv", "pre,post,weight a,b,3 a,c,7"))
    assert "count once" in str(summary)
    merged = {("a", "b"): 3, ("b", "c"): 5, ("c", "a"): 2, ("a", "c"): 7}
    assert weights(connectome) == merged

    differs = table(connectome, "differs.csv", "pre,post,weight a,b,4 b,a,1")
    with pytest.raises(bouton.RefusedError, match=r"a → b is 3 and 4.*--add"):
        connectome.load(differs)
    assert weights(connectome) == merged
    assert "differs" not in connectome.workspace.config.read_text()

    for options in ({"add": True}, {"add": True}, {}):
        connectome.load(differs, **options)
        assert weights(connectome) == merged | {("a", "b"): 7, ("b", "a"): 1}


def test_added_files_add_their_regions(connectome):
    header = "pre_root_id,post_root_id,neuropil,syn_count,nt_type"
    connectome.load(table(connectome, "one.csv", f"{header} 1,2,LH_R,2,ACH 1,2,AL_R,1,ACH"))
    connectome.load(
        table(connectome, "two.csv", f"{header} 1,2,LH_R,5,ACH 2,1,AL_R,1,ACH"), add=True
    )
    stored = value(connectome, "MATCH ({name: '1'})-[c:ConnectsTo]->() RETURN c {.*}")
    assert stored["weight"] == 8
    assert json.loads(stored["roiInfo"]) == {"AL_R": {"post": 1}, "LH_R": {"post": 7}}


def test_a_second_connectome_is_refused(worm, data):
    before = contents(worm, bookkeeping=True)
    for other in (
        "fly/larva_edges.parquet",
        "formats/codex_neurons.csv.gz",
        "worm/connections_cook.csv",
    ):
        with pytest.raises(bouton.RefusedError, match="--replace"):
            worm.load(data / other)
    assert contents(worm, bookkeeping=True) == before


def test_two_connectomes_in_one_command_are_refused(connectome):
    other = table(connectome, "other.csv", "pre,post,weight x,y,1")
    with pytest.raises(bouton.RefusedError, match="another connectome"):
        connectome.load(table(connectome, "edges.csv", EDGES), other)
    assert not contents(connectome)


def test_one_add_lets_in_no_later_connectome_and_sums_no_later_file(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    connectome.load(table(connectome, "part.csv", "pre,post,weight x,y,2"), add=True)
    with pytest.raises(bouton.RefusedError, match="another connectome"):
        connectome.load(table(connectome, "other.csv", "pre,post,weight p,q,1"))
    again = table(connectome, "again.csv", "pre,post,weight x,y,2 y,a,4")
    with pytest.raises(bouton.RefusedError, match=r"part\.csv was loaded with --add"):
        connectome.load(again)
    assert weights(connectome)["x", "y"] == 2
    assert "sums 1 connections" in str(connectome.load(again, add=True))
    assert weights(connectome)["x", "y"] == 4


def test_one_cells_outputs_and_its_partners_inputs_share_their_pair(connectome):
    outputs = " ".join(f"a,out{n},3" for n in range(20))
    inputs = " ".join(f"in{n},b,2" for n in range(20))
    connectome.load(table(connectome, "outputs.csv", f"pre,post,weight a,b,7 {outputs}"))
    connectome.load(table(connectome, "inputs.csv", f"pre,post,weight a,b,7 {inputs}"))
    assert (len(weights(connectome)), weights(connectome)["a", "b"]) == (41, 7)


def test_an_extract_whose_partners_are_fragments_goes_with_its_neuron_table(connectome):
    partners = " ".join(f"a,fragment{n},1" for n in range(20))
    neurons = " ".join(f"cell{n},X" for n in range(20))
    connectome.load(table(connectome, "edges.csv", f"pre,post,weight {partners}"))
    connectome.load(table(connectome, "neurons.csv", f"name,type a,X {neurons}"))
    assert value(connectome, "RETURN [COUNT { (:Segment) }, COUNT { (:Neuron) }]") == [41, 21]


def test_one_sexs_gap_junctions_do_not_join_the_others_synapses(connectome, data):
    [book] = (data / "worm/published").glob("SI 5*")
    connectome.load(book, sheet="hermaphrodite chemical")
    with pytest.raises(bouton.RefusedError, match="is of Cook 2019 male and"):
        connectome.load(book, sheet="male gap jn symmetric")
    assert not weights(connectome, "GapJunction")


def test_each_sheet_of_a_workbook_is_a_recording_of_its_own(connectome, tmp_path):
    with pd.ExcelWriter(tmp_path / "day1.xlsx") as book:
        for sheet, frames in (("first", 30), ("second", 40)):
            traces = pd.DataFrame({"AVAL": range(frames), "AVAR": range(frames, 0, -1)})
            traces.to_excel(book, sheet_name=sheet, index=False)
    for sheet in ("first", "second"):
        connectome.load(tmp_path / "day1.xlsx", kind="recordings", sheet=sheet)
    found = connectome.records("MATCH (r:Recording) RETURN r.name, r.frames", {})[1]
    assert dict(map(tuple, found)) == {"day1-first": 30, "day1-second": 40}


def test_a_table_loaded_beside_a_workbook_does_not_take_its_sheet(connectome, tmp_path):
    edges = pd.DataFrame({"pre": ["a"], "post": ["b"], "weight": [3]})
    edges.to_excel(tmp_path / "book.xlsx", sheet_name="adult", index=False)
    neurons = table(connectome, "neurons.csv", "name,type a,Old b,Old")
    connectome.load(tmp_path / "book.xlsx", neurons, sheet="adult")
    connectome.load(table(connectome, "neurons.csv", "name,kind a,motor b,motor"))
    assert value(connectome, "MATCH (n:Neuron) RETURN [count(n.type), count(n.kind)]") == [0, 2]


def test_a_worms_recording_lets_in_no_recording_of_other_cells(worm, data):
    worm.load(table(worm, "day1.csv", "AVAL,AVAR 1,2 3,5 4,4"), kind="recordings")
    with pytest.raises(bouton.RefusedError, match="another connectome"):
        worm.load(data / "recordings/sim_N12.npz")
    assert value(worm, "MATCH (n:Segment) RETURN count(n)") == 302


def test_levels_are_not_weighed_against_mere_presence(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    connectome.load(table(connectome, "levels.csv", "neuron,receptor,level a,r1,300 b,r1,20"))
    levels = (
        "MATCH ()-[e:Expresses]->() WITH e ORDER BY e.sourceLevel, e.level RETURN collect(e {.*})"
    )
    assert value(connectome, levels) == [{"level": 20}, {"level": 300}]
    connectome.load(table(connectome, "present.csv", "neuron,receptor a,r2"))
    assert value(connectome, levels) == [{"level": 1, "sourceLevel": n} for n in (1, 20, 300)]


def test_two_atlases_of_receptors_are_joined_and_the_summary_says_so(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    connectome.load(table(connectome, "short.csv", "neuron,receptor,level a,r1,2 b,r2,1"))
    summary = connectome.load(
        table(connectome, "long.csv", "neuron,receptor,level a,r1,50 a,r2,8 c,r1,9")
    )
    assert "each receptor that long.csv or short.csv gives it" in str(summary)
    found = connectome.records("MATCH (n)-[e:Expresses]->(r) RETURN n.name + r.name, e.level", {})
    assert dict(map(tuple, found[1])) == {"ar1": 50, "ar2": 8, "br2": 1, "cr1": 9}


def test_replace_starts_over_and_keeps_a_backup(worm):
    worm.polarity(method="scm")
    worm.query("CREATE (:Note {text: 'mine'})", write=True)
    summary = worm.load(table(worm, "edges.csv", EDGES), replace=True)
    assert weights(worm) == {("a", "b"): 3, ("b", "c"): 5, ("c", "a"): 2}
    assert value(
        worm, "RETURN [COUNT { (:Segment) }, COUNT { (:Receptor) }, COUNT { (:Note) }]"
    ) == [3, 0, 1]
    assert any("is kept in" in note for note in summary.notes)
    assert [step.action for step in summary.analyses] == ["failed"]
    assert "connections.csv" not in worm.workspace.config.read_text()


def test_expression_by_type_waits_for_its_cells(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    with pytest.raises(bouton.InputError, match="none of its 1 names"):
        connectome.load(table(connectome, "wrong.csv", "neuron,receptor Z,r1"))
    summary = connectome.load(table(connectome, "receptors.csv", "neuron,receptor a,r1 X,r2"))
    assert "1 names among its receptors match no loaded cell (X)" in str(summary)
    connectome.load(table(connectome, "neurons.csv", "name,type a,Y b,X c,X"))
    pairs = "MATCH (n)-[:Expresses]->(r) WITH n.name + r.name AS p ORDER BY p RETURN collect(p)"
    assert value(connectome, pairs) == ["ar1", "br2", "cr2"]


def test_measured_signs_join_their_connections_and_must_agree(connectome):
    connectome.load(table(connectome, "signs.csv", "pre,post,sign a,b,-1 b,a,1"), kind="signs")
    assert "1 measured signs match no" in str(connectome.load(table(connectome, "e.csv", EDGES)))
    assert value(connectome, "MATCH ()-[c:ConnectsTo]->() RETURN collect(c.measuredSign)") == [-1]
    with pytest.raises(bouton.RefusedError, match="opposite signs for a → b"):
        connectome.load(table(connectome, "more.csv", "pre,post,sign a,b,1"), kind="signs")


def test_data_from_python_is_kept_for_refresh(connectome):
    big = 7205759406417734721
    connectome.load(pd.DataFrame({"pre": [big], "post": [big + 1], "weight": [4]}))
    connectome.load(nx.DiGraph([(big + 1, big, {"weight": 2})]))
    assert not connectome.refresh().changed
    assert weights(connectome) == {(str(big), str(big + 1)): 4, (str(big + 1), str(big)): 2}
    assert value(connectome, "MATCH (n:Neuron) RETURN min(n.bodyId)") == big


def test_refused_data_from_python_leaves_no_file(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    with pytest.raises(bouton.RefusedError):
        connectome.load(pd.DataFrame({"pre": ["a"], "post": ["b"], "weight": [4]}))
    assert not list(connectome.workspace.root.glob("sources/*"))


def test_synapses_become_nodes_with_positions(connectome, data):
    file = data / "formats/neuprintr_synapses.csv"
    connectome.load(file, synapses=True)
    by_path = connectome.query(
        "MATCH (a:Segment)-[:Contains]->(:SynapseSet)-[:Contains]->(:Synapse {type: 'pre'})"
        "-[:SynapsesTo]->(:Synapse {type: 'post'})<-[:Contains]-(s:SynapseSet)<-[:Contains]-(b) "
        "MATCH (a)-[c:ConnectsTo]->(b) RETURN a.name, b.name, c.weight AS weight, count(*) AS n"
    )
    assert len(by_path) == len(weights(connectome))
    assert (by_path.n == by_path.weight).all()
    places = value(
        connectome,
        "MATCH (s:Synapse) WHERE s.location IS NOT NULL "
        "RETURN collect([s.location.x, s.location.y, s.location.z])",
    )
    assert set(map(tuple, places)) == set(
        pd.read_csv(file)[["x", "y", "z"]].itertuples(index=False)
    )
