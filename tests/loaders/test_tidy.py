"""What tidy tables hold, from any source."""

import json
import subprocess
import sys
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bouton.errors import InputError
from bouton.loaders.edges import spool
from bouton.loaders.vocabulary.classes import members
from bouton.loaders.vocabulary.transmitters import canonical
from bouton.text import to_csv

NAMES = ["0", "7", "007", "-3", "NA", "a'L(R)", "x,y", "=1+1", "9223372036854775807"]
NAMES += ["9999999999999999999", "720575940602398473", "\u03b1/\u03b2", 'a "b"']
ROWS = st.lists(
    st.tuples(
        st.sampled_from(NAMES),
        st.sampled_from(NAMES),
        st.integers(1, 9),
        st.sampled_from(["LH", 'q"uote', "a'L(R)", "UNASGD"]),
        st.sampled_from(["chemical", "electrical"]),
    ),
    max_size=60,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(rows=ROWS, on_disk=st.booleans())
def test_rows_merge_as_a_plain_loop_merges_them(load, monkeypatch, rows, on_disk):
    monkeypatch.setattr(spool, "IN_MEMORY_ROWS", 0 if on_disk else 1000)
    monkeypatch.setattr(spool, "CHUNK_ROWS", 4)
    rows = [("p", "q", 1, "LH", "chemical"), ("p", "q", 1, "LH", "electrical"), *rows]
    weights, regions = defaultdict(Counter), defaultdict(Counter)
    for pre, post, weight, region, kind in rows:
        weights[kind][pre, post] += weight
        if kind == "chemical" and region != "UNASGD":
            regions[pre, post][region] += weight
    gaps = weights["electrical"]

    loaded = load(to_csv(["pre", "post", "weight", "neuropil", "type"], rows), repeats="sum")
    assert loaded.pairs() == weights["chemical"]
    assert loaded.pairs("gap_junctions") == {
        (min(pair), max(pair)): max(gaps[pair], gaps[pair[::-1]]) for pair in gaps
    }
    for row in loaded["connections"]:
        found = {name: part["post"] for name, part in json.loads(row["roiInfo"] or "{}").items()}
        assert found == regions[row["pre"], row["post"]]


SOURCES = [
    "pre,post,weight,roi,nt_type,sign,type,type_pre,code\n"
    "AVAL,dBWML1,2.5,LH,ACH,1,chemical,AVA,007\nAVAR,AVAL,1,LH,,,electrical,AVA,8\n",
    "id,pre,post,x,y,z,confidence,neuropil\n1,5,6,1,2,3,0.5,LH\n2,5,6,4,5,6,,\n",
    "root_id,nt_type,ach_avg,gaba_avg,super_class,name,pre,code\n"
    "1,ACH,0.7,0.2,glia,first,3,007\n2,,0,0,optic,second,,8\n",
    "root_id,primary_type,additional_type(s)\n1,NA,T4\n",
    "class,nt,receptor,level,type\nAVA,Glu,glr-1,2.5,x\n",
    "nt,receptor,sign,source\nGlu,glr-1,1,a paper\n",
    "pre,post,sign,q\nAVAL,AVAR,-1,0.01\n",
]


@pytest.mark.parametrize("text", SOURCES)
def test_a_tidy_table_reads_back_the_same(load, text):
    first = load(text, synapses=True, kind="receptors" if "level" in text else None)
    for kind, path in first.reading.tables.items():
        again = load(path, kind=kind)
        assert again == {kind: first[kind]}
        assert again.reading.tables[kind].read_bytes() == path.read_bytes()


def test_other_columns_take_the_narrowest_type_that_keeps_them(load):
    loaded = load(
        "name,count,score,flag,code,long,longer,type,note,empty\n"
        "a,1.0,0.5,TRUE,007,9223372036854775807,9999999999999999999,NA,NA,\n"
        "b,NA,2,false,8,,1,12,'=1+1,\n"
    )
    assert [repr(list(cell.values())[2:]) for cell in loaded["neurons"]] == [
        "['NA', 1, 0.5, True, '007', 9223372036854775807, '9999999999999999999', 'NA']",
        "['12', None, 2.0, False, '8', None, '1', '=1+1']",
    ]


def test_rows_of_a_pair_that_disagree_give_no_value(load):
    loaded = load("pre,post,weight,lab\na,b,1,x\na,b,2,y\nb,a,1,x\nb,a,1,\n", sum_over="lab")
    assert [(row["weight"], row["lab"]) for row in loaded["connections"]] == [(3, None), (2, "x")]
    assert "2 rows repeating a pair" in loaded.notes
    assert "disagree" in loaded.notes


def test_signs_never_land_on_connections(load):
    measured = load("pre,post,weight,sign,signScore\na,b,1,-1,0.5\nb,a,1,,0.1\n")
    assert measured.pairs("signs") == {("a", "b"): -1}
    assert list(measured["connections"][0]) == ["pre", "post", "weight", "source_signScore"]
    exported = load(
        "pre,post,weight,sign,signBasis,signScore\na,b,1,-1,measured,\nb,a,1,1,model,0.9\n"
    )
    assert exported.pairs("signs") == {("a", "b"): -1}
    assert list(exported["connections"][0]) == ["pre", "post", "weight"]
    assert "inferred" in exported.notes


def test_an_exported_neuron_table(load):
    text = "name,neuron,bodyId,pre,post\n"
    text += "720575940602398473,true,720575940602398473,1,2\nx,false,,0,0\n"
    assert [tuple(cell.values()) for cell in load(text)["neurons"]] == [
        ("720575940602398473", True, 1, 2),
        ("x", False, 0, 0),
    ]


def test_gap_junctions_by_option_or_file_name(load):
    text = "pre,post,weight\nb,a,2\na,b,2\n"
    expected = {"gap_junctions": [{"pre": "a", "post": "b", "weight": 2}]}
    assert load(text, kind="gap-junctions") == load(text, "gap_junctions.csv") == expected


def test_expression_as_levels_by_type_or_as_a_matrix(load):
    expected = {("T4", "Rdl"): 2.5, ("T5", "GluCl"): 1}
    assert load("type,gene,tpm\nT4,Rdl,2.5\nT5,GluCl,1\nT5,Rdl,0\n").pairs("receptors") == expected
    assert load("gene,T4,T5\nRdl,2.5,0\nGluCl,,1\n").pairs("receptors") == expected
    by_cell = load("type,Rdl,GluCl\nT4,2.5,0\nT5,0,1\n", kind="receptors")
    assert by_cell.pairs("receptors") == expected
    assert load("neuron,ACh,GABA\nx,1,0\n").pairs("transmitters") == {("x", "ACh"): 1}


def test_a_matrix_whose_rows_and_columns_are_meant_to_differ(load):
    assert load(",x,y\na,0,3\n", kind="matrix").pairs() == {("a", "y"): 3}


MATRIX = np.array([[0, 2, 0], [1, 0, 0], [0, 0, 0]])
LABELS = [720575940602398473, "b", 9999999999999999999]
WIRING = {("720575940602398473", "b"): 2, ("b", "720575940602398473"): 1}


def test_matrices_from_python_and_numpy_files(load, tmp_path):
    sparse = scipy.sparse.csr_array(MATRIX)
    scipy.sparse.save_npz(tmp_path / "plain.npz", sparse)
    with np.load(tmp_path / "plain.npz") as arrays:
        np.savez(tmp_path / "named.npz", **arrays, names=list(map(str, LABELS)))
    frame = pd.DataFrame(MATRIX, LABELS, LABELS)
    for source in ((MATRIX, LABELS), (sparse, LABELS), frame, tmp_path / "named.npz"):
        loaded = load(source)
        assert loaded.pairs() == WIRING
        assert set(loaded.cells("cells")) == set(map(str, LABELS))
    for source in (MATRIX, pd.DataFrame(MATRIX), tmp_path / "plain.npz"):
        assert load(source).pairs() == {("0", "1"): 2, ("1", "0"): 1}


def test_an_exported_matrix_gives_plain_weights_and_gap_junctions(load, tmp_path):
    wiring = {"indptr": [0, 1, 1], "indices": [1], "data": [-3], "weight": [3], "sign": [-1]}
    gaps = {"gap_pre": [1], "gap_post": [0], "gap_weight": [2]}
    np.savez(tmp_path / "m.npz", names=["a", "b"], neuron=[True, False], **wiring, **gaps)
    loaded = load(tmp_path / "m.npz")
    assert (loaded.pairs(), loaded.pairs("gap_junctions")) == ({("a", "b"): 3}, {("a", "b"): 2})
    assert [cell["neuron"] for cell in loaded["neurons"]] == [True, False]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ((MATRIX, ["a", "b"]), "3 rows and 2 names"),
        ((MATRIX, ["a", "b", "a"]), "a labels both name 1 and name 3"),
        ((MATRIX * np.nan, ["a", "b", "c"]), "row a, column b: the weight nan is not a number"),
        (MATRIX[:2], "not a square matrix"),
        (np.array([0.5, 1.5]), "not a square matrix"),
        ({"a": "b"}, "The dict cannot be loaded"),
        (pd.DataFrame({"pre": [1, None], "post": [2, 3]}), "row 2, column pre: the id is missing"),
    ],
)
def test_bad_python_sources(load, source, message):
    with pytest.raises(InputError, match=message):
        load(source)


def test_a_dataframes_named_index_is_a_column(load):
    frame = pd.DataFrame({"root_id": [5], "type": pd.Categorical(["T4"])}).set_index("root_id")
    assert load(frame)["neurons"] == [{"name": "5", "neuron": True, "type": "T4"}]


def test_graphs(load, tmp_path):
    graph = nx.MultiDiGraph()
    graph.add_node(720575940602398473, type="T4", neuron=True)
    graph.add_nodes_from([("b", {"neuron": False}), ("alone", {"neuron": True})])
    graph.add_edge(720575940602398473, "b", weight=2, type="chemical", lab="x")
    graph.add_edge("b", 720575940602398473, weight=1, type="chemical")
    graph.add_edge("b", 720575940602398473, weight=4, type="electrical")
    nx.write_graphml(graph, tmp_path / "graph.graphml.gz")
    nx.write_gml(graph, tmp_path / "graph.gml")
    for source in (graph, tmp_path / "graph.graphml.gz", tmp_path / "graph.gml"):
        loaded = load(source)
        assert loaded.pairs() == WIRING
        assert loaded.pairs("gap_junctions") == {("720575940602398473", "b"): 4}
        assert {row["lab"] for row in loaded["connections"]} == {"x", None}
        assert [tuple(cell.values()) for cell in loaded["neurons"]] == [
            ("720575940602398473", True, "T4"),
            ("alone", True, None),
            ("b", False, None),
        ]


def test_an_undirected_graph(load):
    graph = nx.Graph([("a", "b"), ("b", "b")])
    assert load(graph, kind="connections").pairs() == {("a", "b"): 1, ("b", "a"): 1, ("b", "b"): 1}
    gaps = load(graph, kind="gap_junctions").pairs("gap_junctions")
    assert gaps == {("a", "b"): 1, ("b", "b"): 1}


def test_cengens_classes_cover_each_worm_neuron_once(data):
    header = pd.read_csv(data / "worm/published/cengen_021821_medium_threshold2.csv.gz", nrows=0)
    names = pd.read_csv(data / "worm/neurons.csv")["neuron"]
    found = members(list(header)[3:], pd.DataFrame({"name": names, "type": None}))
    cells = found.groupby("label")["name"].agg(set)
    assert Counter(found["name"]) == Counter([*names, "AWCL", "AWCR"])
    assert cells["VC"] == {"VC1", "VC2", "VC3", "VC6"}
    assert cells["RMD_DV"] == {"RMDDL", "RMDDR", "RMDVL", "RMDVR"}
    assert cells["RME_LR"] == {"RMEL", "RMER"}
    assert (cells["DB01"], len(cells["VD_DD"]), len(cells["DA"])) == ({"DB1"}, 19, 8)


def test_a_cells_own_name_outranks_its_type():
    cells = pd.DataFrame({"name": ["1", "2", "3"], "type": ["T4", "T4", None]})
    assert members(["T4", "2", "T5"], cells).to_numpy().tolist() == [["2", "2"], ["T4", "1"]]


def test_transmitters_have_one_spelling():
    written = ["ACH", " acetylcholine", "GLUT", "5-HT", "DA", "NPF"]
    assert list(map(canonical, written)) == ["ACh", "ACh", "Glu", "serotonin", "dopamine", "NPF"]


def test_the_options_import_nothing_heavy():
    modules = "bouton.loaders.tidy, bouton.loaders.vocabulary.transmitters"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "pandas", "pyarrow", "duckdb"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("column", "chemical", "electrical"),
    [
        ("type", "chemical", "electrical"),
        ("modality", "Chemical", "Gap junction"),
        ("is_gap", "0", "1"),
        ("chemical", "TRUE", "FALSE"),
    ],
)
def test_as_takes_one_kind_of_a_table_that_has_both(load, column, chemical, electrical):
    text = f"pre,post,weight,{column}\na,b,5,{chemical}\nb,c,2,{electrical}\nc,a,7,{chemical}\n"
    wiring = {"connections": {("a", "b"): 5, ("c", "a"): 7}, "gap_junctions": {("b", "c"): 2}}
    for kind in (None, *wiring):
        loaded = load(text, kind=kind)
        expected = {kind: wiring[kind]} if kind else wiring
        assert {found: loaded.pairs(found) for found in loaded} == expected
    assert "Left out 2 chemical connections" in loaded.notes


def test_no_chemical_row_becomes_a_gap_junction(load):
    header = "pre,post,weight,type\n"
    with pytest.raises(InputError, match="1 chemical connection, and none for --as gap_junctions"):
        load(header + "a,b,5,chemical\n", kind="gap_junctions")
    for options in ({"kind": "gap_junctions"}, {"name": "gap_junctions.csv"}):
        with pytest.raises(InputError, match="type sorts the rows into X, Y"):
            load(header + "a,b,5,X\nb,c,2,Y\n", **options)
        lettered = load(header + "a,b,5,C\nb,c,2,E\n", **options)
        assert lettered.pairs("gap_junctions") == {("b", "c"): 2}
    for kind in (None, "gap_junctions"):
        with pytest.raises(InputError, match="column mode: 'synapse' is neither"):
            load("pre,post,weight,mode\na,b,5,synapse\nb,c,2,gap junction\n", kind=kind)
    varshney = "Neuron 1,Neuron 2,Type,Nbr\nAVAL,AVAR,S,5\nAVAL,PVCL,EJ,2\n"
    assert list(load(varshney, kind="gap_junctions")) == ["gap_junctions"]
    wide = "pre,post,chemical,electrical\na,b,1,0\nb,c,0,1\n"
    assert load(wide, weight="electrical").pairs("gap_junctions") == {("b", "c"): 1}
    assert load(wide, weight="chemical").pairs() == {("a", "b"): 1}
