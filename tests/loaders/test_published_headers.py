"""Formats with no sample here: synthetic rows under the headers that their publishers give."""

import json

import numpy as np
import pandas as pd
import pytest

A, B, C = 720575940602398473, 720575940005030316, 720575940635640311
a, b, c = str(A), str(B), str(C)


@pytest.fixture
def feather(tmp_path):
    def feather(**columns):
        pd.DataFrame(columns).to_feather(tmp_path / "table.feather")
        return tmp_path / "table.feather"

    return feather


def test_codex_connections(load):
    loaded = load(
        "pre_root_id,post_root_id,neuropil,syn_count,nt_type\n"
        f"{A},{B},LH_R,3,ACH\n{B},{C},AL_L,5,GLUT\n{A},{B},SLP_R,4,GABA\n{A},{B},AL_L,2,ACH\n"
    )
    assert loaded["connections"] == [
        {"pre": b, "post": c, "weight": 5, "roiInfo": '{"AL_L": {"post": 5}}', "nt_type": "Glu"},
        {
            "pre": a,
            "post": b,
            "weight": 9,
            "roiInfo": '{"AL_L": {"post": 2}, "LH_R": {"post": 3}, "SLP_R": {"post": 4}}',
            "nt_type": "ACh",
        },
    ]
    assert (loaded.reading.species, loaded.reading.dataset) == ("fly", "FlyWire")


@pytest.mark.parametrize("end", ["5030316", "005030316"])
def test_codex_synapses_have_their_first_digits_in_the_header(load, end):
    text = (
        "pre_x,pre_y,pre_z,ctr_x,ctr_y,ctr_z,post_x,post_y,post_z,size,"
        "pre_root_id_720575940,post_root_id_720575940,neuropil\n"
        f"1,2,3,4,5,6,7,8,9,50,602398473,{end},LH_R\n"
        f"2,2,3,4,5,6,7,8,10,70,602398473,{end},\n"
    )
    assert list(load(text)) == ["connections"]
    loaded = load(text, synapses=True)
    assert loaded.pairs() == {(a, b): 2}
    assert loaded.reading.dataset == "FlyWire"
    found = [(s["pre"], s["preX"], s["postZ"], s["region"], s["size"]) for s in loaded["synapses"]]
    assert found == [(a, 2, 10, None, 70), (a, 1, 9, "LH_R", 50)]


def test_codex_neurons_of_banc_and_the_male_cns(load):
    loaded = load(
        "Root ID,Predicted NT type,Predicted NT confidence,Super Class,Soma side,"
        "Primary Cell Type\n"
        "720575941574355016,ACH,0.51,descending,Right,DNp01\n"
    )
    assert loaded["neurons"] == [
        {
            "name": "720575941574355016",
            "neuron": True,
            "type": "DNp01",
            "side": "right",
            "predictedNt": "ACh",
            "predictedNtConfidence": 0.51,
            "Super Class": "descending",
        }
    ]
    assert loaded.reading.dataset == "BANC"


def test_zenodo_connections_average_their_probabilities_over_synapses(load, feather):
    ends = {"pre_pt_root_id": [A, A, B], "post_pt_root_id": [B, B, C]}
    path = feather(**ends, neuropil=["X", "Y", "X"], syn_count=[1, 3, 2], gaba_avg=[0.2, 0.6, 0.1])
    found = [(row["weight"], row["gaba_avg"]) for row in load(path)["connections"]]
    assert found == [(2, 0.1), (4, pytest.approx(0.5))]


def test_zenodo_synapses_lose_the_background_and_repeats(load, feather):
    places = {f"{e}_pt_position_{axis}": range(5) for e in ("pre", "post") for axis in "xyz"}
    ends = {"pre_pt_root_id": [A, A, 0, A, A], "post_pt_root_id": [B, B, B, 0, B]}
    loaded = load(
        feather(id=[1, 2, 3, 4, 2], **ends, cleft_score=[60] * 5, **places), synapses=True
    )
    assert loaded.pairs() == {(a, b): 2}
    assert [row["id"] for row in loaded["synapses"]] == [1, 2]
    assert "2 rows with the id 0" in loaded.notes


@pytest.mark.parametrize("as_text", [False, True])
def test_cave_positions_in_one_column(load, as_text):
    ends = {"pre_pt_root_id": [A], "post_pt_root_id": [B]}
    places = {"pre_pt_position": [np.array([1, 2, 30])], "post_pt_position": [np.array([4, 5, 6])]}
    frame = pd.DataFrame(ends | places)
    [synapse] = load(frame.to_csv() if as_text else frame, synapses=True)["synapses"]
    assert list(synapse.values()) == [a, b, 1, 2, 30, 4, 5, 6]


def test_zenodo_proofread_ids(load, tmp_path):
    np.save(tmp_path / "ids.npy", np.array([A, B, C], np.uint64))
    assert set(load(tmp_path / "ids.npy").cells()) == {a, b, c}


def test_hemibrains_two_connection_files_give_the_same_weights(load):
    by_region = load("bodyId_pre,bodyId_post,roi,weight\n1,2,a'L(R),3\n1,2,NotPrimary,4\n")
    assert by_region.pairs() == load("bodyId_pre,bodyId_post,weight\n1,2,7\n").pairs()
    assert json.loads(by_region["connections"][0]["roiInfo"]) == {"a'L(R)": {"post": 3}}


def test_a_neuprint_connection_fetched_twice_counts_once(load):
    row = "1,2,7,\"{'AL': {'post': 7}}\"\n"
    assert load("bodyId_pre,bodyId_post,weight,conn_roiInfo\n" + row * 2).pairs() == {("1", "2"): 7}


def test_male_cns(load, feather):
    assert load(feather(body_pre=[1], body_post=[2], weight=[3])).pairs() == {("1", "2"): 3}
    bodies = feather(
        bodyId=[1, 2], status=["Traced"] * 2, superclass=["cb", None], somaSide=["M", "L"]
    )
    found = [(c["name"], c["neuron"], c["side"]) for c in load(bodies)["neurons"]]
    assert found == [("1", True, "center"), ("2", False, "left")]
    predictions = feather(
        body=[1, 2], predicted_nt=["histamine", "unclear"], predicted_nt_confidence=[0.9, 0.3]
    )
    found = [(c["predictedNt"], c["predictedNtConfidence"]) for c in load(predictions)["cells"]]
    assert found == [("histamine", 0.9), (None, None)]


def test_banc(load, feather):
    x, y = "720575941574355016", "720575941574355019"
    [row] = load(feather(pre=[x], post=[y], count=[4], norm=[0.25]))["connections"]
    assert row == {"pre": x, "post": y, "weight": 4, "norm": 0.25}
    meta = feather(
        root_id=[y], banc_888_id=[x], cell_type=["DNa02"], neurotransmitter_predicted=["gaba"]
    )
    [cell] = load(meta)["neurons"]
    assert (cell["name"], cell["type"], cell["predictedNt"]) == (x, "DNa02", "GABA")


def test_cengen_cut_down_to_one_or_two_classes(load):
    one = load("gene_name,Wormbase_ID,ADA\nglr-1,WBGene00001612,3\n")
    assert one.pairs("receptors") == {("ADA", "glr-1"): 3}
    two = load(",gene_name,Wormbase_ID,ADA,ADE\n1,glr-1,WBGene00001612,0,2.5\n")
    assert two.pairs("receptors") == {("ADE", "glr-1"): 2.5}


def test_fenyves(load, workbook):
    blank = [None, None]
    sheets = {
        "1. NT expr": [["Neuron", "Dominant", "Other"], ["AWCL", "Glu"], ["RIML", "Glu", "ACh"]],
        "2. Receptor gene table": [["Glu Pos", "Glu Neg"], ["glr-1", "glc-3"], ["nmr-1"]],
        "3. Receptor Gene expression": [["AIYL", "glc-3"], ["AVAL", "glr-1", "nmr-1"], ["RIML"]],
        "5. Sign prediction": [
            ["Source neuron"],
            ["Neuron", *blank, "Neuron", "Edge weight", "Sign"],
            ["AWCL", *blank, "AIYL", 22, "-"],
            ["RIML", *blank, "AVAL", 3, "+"],
        ],
    }
    loaded = load(path := workbook(**sheets))
    assert list(loaded) == ["connections", "transmitters", "receptors", "rules"]
    assert loaded.pairs() == {("AWCL", "AIYL"): 22, ("RIML", "AVAL"): 3}
    assert {*loaded.pairs("transmitters")} == {("AWCL", "Glu"), ("RIML", "Glu"), ("RIML", "ACh")}
    assert {*loaded.pairs("receptors")} == {("AIYL", "glc-3"), ("AVAL", "glr-1"), ("AVAL", "nmr-1")}
    assert loaded.pairs("rules") == {("Glu", "glr-1"): 1, ("Glu", "nmr-1"): 1, ("Glu", "glc-3"): -1}
    assert list(load(path, sheet="rules")) == ["rules"]


def test_wang_keeps_only_the_uptake_that_signals(load, workbook):
    rows = [
        ["Neuron", "Lineage", "Neurotransmitter(s)", None, "Comments"],
        ["DB1/3", "AB", "*ACh - NEW"],
        ["RIH", "AB", "ACh", "5-HT (uptake)", "uptake/signaling"],
        ["AVFL", "P", "GABA (uptake)", None, "clearance"],
        ["AVHL", "AB", "unknown"],
    ]
    found = load(workbook(atlas=rows))["transmitters"]
    assert {(row["cell"], row["transmitter"]): (row["dim"], row["uptake"]) for row in found} == {
        ("DB1", "ACh"): (True, False),
        ("RIH", "ACh"): (False, False),
        ("RIH", "serotonin"): (False, True),
    }


def test_the_larvas_annotations_give_a_left_and_a_right_neuron(load):
    cells = load("left_id,right_id,celltype\n11,12,KC\nno pair,14,PN\n")["cells"]
    assert [(cell["name"], cell["side"], cell["type"]) for cell in cells] == [
        ("11", "left", "KC"),
        ("12", "right", "KC"),
        ("14", "right", "PN"),
    ]


def test_neuprintr_lists_a_synapse_from_both_sides(load):
    rows = "7,0,1,1,1,10,20\n7,1,2,2,2,20,10\n8,1,3,3,3,20,30\n"
    loaded = load(f"connector_id,prepost,x,y,z,bodyid,partner\n{rows}", synapses=True)
    assert loaded.pairs() == {("10", "20"): 1, ("30", "20"): 1}
    assert [(row["preX"], row["postX"]) for row in loaded["synapses"]] == [(1, 2), (3, 3)]
