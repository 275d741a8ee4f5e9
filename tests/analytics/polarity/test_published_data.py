"""Signs, shares and populations on published files, through the real Neo4j."""

import json

import numpy as np
import pandas as pd
import pytest

from bouton import demo
from bouton.errors import InputError
from tests.analytics.polarity.support import read, worm_scores
from tests.support import table, value

COOK = "worm/published/SI 5 Connectome adjacency matrices, corrected July 2020.xlsx"
ASSIGNED = """
MATCH (n:Segment) OPTIONAL MATCH (n)-[c:ConnectsTo]->()
RETURN DISTINCT n.name, n.assignedNt, n.assignedNtBasis, c.sign
"""


def assigned(connectome):
    return {name: tuple(rest) for name, *rest in connectome.records(ASSIGNED, {})[1]}


def fly(connectome, **columns):
    """Made-up cells 1, 2, ... with these properties, each connected to the next."""
    cells = pd.DataFrame(columns)
    ids = np.arange(len(cells)) + 1
    edges = pd.DataFrame({"pre": ids, "post": np.roll(ids, -1), "weight": 5})
    connectome.load(edges, cells.assign(root_id=ids), species="fly")


@pytest.mark.parametrize(
    ("column", "basis"),
    [
        ("known_nt", "known"),
        ("Neurotransmitter Verified", "known"),
        ("consensus_nt", "consensus"),
        ("ConsensusNT", "consensus"),
    ],
)
def test_a_sources_own_conclusion_outranks_its_prediction(connectome, column, basis):
    given = {column: ["gaba", "unclear"]}
    fly(connectome, type=["A", "B"], top_nt="acetylcholine", top_nt_conf=0.9, **given)
    connectome.polarity()
    assert assigned(connectome) == {"1": ("GABA", basis, -1), "2": ("ACh", "type", 1)}
    conflicts = connectome.query("transmitter-conflicts")
    assert conflicts[["name", "predictedNt", "outputSynapses"]].to_numpy().tolist() == [
        ["1", "ACh", 5]
    ]


@pytest.mark.parametrize("as_table", [True, False])
def test_co_transmitters_veto_nothing_and_negatives_count_against(connectome, as_table):
    known = ["gaba, nitric oxide", "acetylcholine; sNPF", "acetylcholine; gaba-negative"]
    known += ["gaba-negative", "sNPF", "glutamate, dopamine", "acetylcholine, gaba"]
    types = list("ABCDEFG")
    fly(connectome, type=types, top_nt="gaba", **({} if as_table else {"known_nt": known}))
    if as_table:
        connectome.load(pd.DataFrame({"type": types, "transmitter": known}))
        names = value(connectome, "MATCH (t:Transmitter) RETURN collect(t.name)")
        assert set(names) == {"ACh", "GABA", "Glu", "dopamine", "nitric oxide", "sNPF"}
    connectome.polarity()
    assert [each for _, each in sorted(assigned(connectome).items())] == [
        ("GABA", "known", -1),
        ("ACh", "known", 1),
        ("ACh", "known", 1),
        (None, None, None),
        ("GABA", "type", -1),
        ("Glu", "known", -1),
        ("ACh + GABA", "known", None),
    ]


def test_mancs_confidence_is_understood(connectome, data):
    connectome.load(data / "failing/manc_edges.csv", data / "failing/manc_probability.csv")
    signs = connectome.polarity().transmitters.set_index("name")["sign"]
    assert signs.fillna(0).to_dict() == {"101": 1, "102": 0, "103": -1}


def test_receptors_override_the_convention_for_their_targets_only(connectome):
    fly(connectome, type=list("ABCD"), top_nt="glutamate")
    connectome.load(
        table(connectome, "receptors.csv", "type,receptor B,GluRIA C,GluRIA D,Rdl"),
        table(connectome, "rules.csv", "transmitter,receptor,sign Glu,GluRIA,1 GABA,Rdl,-1"),
    )
    signs = connectome.polarity().table[["sign", "signBasis"]].to_numpy().tolist()
    assert signs == [[1, "rule"], [1, "rule"], [-1, "transmitter"], [-1, "transmitter"]]
    why = connectome.query("why-sign", pre="1", post="2")
    assert why[["transmitter", "receptor", "vote"]].to_numpy().tolist() == [["Glu", "GluRIA", 1]]


@pytest.fixture
def antennal_lobe(connectome, data):
    """DA1_lPN's inputs from local neurons, and those types' rows of FlyWire's neuron table."""
    cells = pd.read_parquet(data / "fly/flywire783_neurons.parquet")
    edges = pd.read_parquet(data / "fly/flywire783_antennal_lobe_edges.parquet")
    local, targets = cells["class"] == "ALLN", cells["primary_type"] == "DA1_lPN"
    edges = edges[edges["pre_root_id"].isin(cells["root_id"][local])]
    edges = edges[edges["post_root_id"].isin(cells["root_id"][targets])]
    connectome.load(edges, cells[local | targets])
    connectome.polarity()
    return connectome


def test_the_local_neurons_of_da1_with_and_without_the_literature(antennal_lobe, data):
    def inputs():
        return antennal_lobe.query("type-inputs", type="DA1_lPN", limit=999).set_index("type")

    before = inputs()
    assert before.loc["il3LN6", ["transmitter", "excitatory", "unsigned"]].tolist() == [
        "GABA",
        0,
        0,
    ]
    assert before.loc["v2LN36", ["transmitter", "inhibitory"]].tolist() == ["serotonin", 0]
    antennal_lobe.load(data / "fly/literature_transmitters.csv")
    after = inputs()
    assert after.loc["v2LN36", "inhibitory"] == after.loc["v2LN36", "weight"]
    assert (after["unsigned"] <= before["unsigned"]).all()


def test_a_share_is_of_the_sources_own_total(connectome, data):
    cells = pd.read_parquet(data / "fly/hemibrain_neurons.parquet").set_index("bodyId")
    counts = cells[["post", "pre_con2"]].astype(float)
    edges = pd.read_parquet(data / "fly/hemibrain_lc_outputs.parquet").query(
        "bodyId_post == 799868224"
    )
    connectome.load(edges, cells.loc[[799868224, *edges["bodyId_pre"]]].reset_index())
    total, lc10 = counts["post"][799868224], edges.query("type_pre == 'LC10'")["weight"].sum()
    assert (round(lc10 / edges["weight"].sum(), 2), round(lc10 / total, 2)) == (0.93, 0.24)
    by_type = connectome.query("type-inputs", type="AOTU019")
    for shares in connectome.query("input-shares", name=799868224), by_type:
        assert shares.loc[0, ["type", "share"]].tolist() == ["LC10", lc10 / total]
        assert shares["loaded"][0] == edges["weight"].sum() / total
    assert connectome.query("inputs", name=799868224)["share"][0] == edges["weight"].max() / total
    sender = edges.iloc[0]
    share = connectome.query("output-shares", name=sender["bodyId_pre"])["share"].item()
    assert share == sender["weight"] / counts["pre_con2"][sender["bodyId_pre"]]


def test_cook_with_a_transcriptome_and_five_measured_signs(connectome, data):
    published = data / "worm/published"
    connectome.load(data / COOK, sheet="hermaphrodite")
    connectome.load(published / "elife-95402-supp2-v1.xlsx", data / "worm/rules.csv")
    connectome.load(published / "cengen_021821_medium_threshold2.csv.gz", receptors="npr-1")
    receptors = set(value(connectome, "MATCH (r:Receptor) RETURN collect(r.name)"))
    assert {"glr-1", "lgc-55", "dop-3", "gbb-1", "npr-1"} <= receptors
    assert len(receptors) < 200
    assert not receptors & {"eat-4", "mod-5", "lev-11", "npr-2"}

    result = connectome.polarity()
    summary, text = result.summary(), str(result)
    assert (summary["basis"]["rule"] + summary["basis"]["weighted vote"]) == 3212
    assert (summary["basis"]["majority"], "most matching rules" in text) == (0, False)
    assert f"{summary['unsigned']:,} connections, with" in text
    assert ("% precision" in text) == (summary["basis"]["model"] > 0)

    five = "AWCL,AIYL,-1 AWCR,AIYR,-1 AWCL,AIBL,1 ASHL,AVAL,1 AFDL,AIYL,-1"
    connectome.load(table(connectome, "signs.csv", f"pre,post,sign {five}"))
    assert value(connectome, "MATCH ()-[c:ConnectsTo]->() RETURN count(c.sign)") >= 3212
    learned = connectome.query("learned-rules", limit=10**4).dropna(subset="learned")
    ligands = read("rules").set_index("receptor")["nt"]
    ruled = learned[learned["receptor"].isin(ligands.index) & (learned["transmitter"] != "betaine")]
    assert len(ruled) > 30
    assert (ruled["transmitter"] == ruled["receptor"].map(ligands)).all()
    why = connectome.query("why-sign", pre="AWCL", post="AIYL")
    assert (len(why), set(why["transmitter"]), why["vote"].count()) == (4, {"Glu"}, 4)


def test_cook_alone_has_classes_and_its_topology_is_of_neurons(connectome, data, cli):
    connectome.load(data / COOK, sheet="hermaphrodite")
    assert connectome.subgraph(types="AVA", side="left").names == ["AVAL"]
    signs = "pre,post,sign AWC,AIY,inhibitory AWCR,AIYR,excitatory AWCL,AIB,1 AWC,AIBL,-1 AWC,VD,1"
    notes = str(connectome.load(table(connectome, "signs.csv", signs)))
    measured = (
        "MATCH (a)-[c]->(b) WHERE c.measuredSign IS NOT NULL RETURN a.name + b.name, c.measuredSign"
    )
    edges = (
        connectome.subgraph(types=["AWC", "AIY", "AIB"])
        .to_frame()
        .astype({"pre": str, "post": str})
    )
    expected = {
        "AWCRAIYR": 1,
        "AWCLAIBR": 1,
        "AWCRAIBL": -1,
        "AWCLAIYL": -1,
        "AWCLAIYR": -1,
        "AWCRAIYL": -1,
    }
    connected = set(edges["pre"] + edges["post"])
    assert dict(map(tuple, connectome.records(measured, {})[1])) == {
        pair: sign for pair, sign in expected.items() if pair in connected
    }
    assert "such as AWCL → AIBL, get opposite measured signs" in notes

    others = value(connectome, "RETURN COUNT { (n:Segment WHERE NOT n:Neuron) }")
    neurons = connectome.topology(write=False)
    assert (neurons.betti[:3], len(neurons.cells)) == ([1, 60, 210], 302)
    assert f"Left out {others} cells that are not neurons" in str(neurons)
    everything = json.loads(cli(connectome, "topology", "--all-cells", "--no-write", "--json").out)
    assert (everything["betti"][:3], everything["other_cells_left_out"]) == ([28, 146, 277], 0)
    assert connectome.cliques(min_weight=30, connections="both", write=False).other_cells == others


def test_signs_against_measured_responses(worm, data, cli):
    file = data / "worm/randi2023_significant.csv"
    summary = json.loads(cli(worm, "polarity", "--method", "cm", "--against", file, "--json").out)
    rows = {row["basis"]: row for row in summary["against"]}
    responses = pd.read_csv(file).query("dff > 0 or dff < 0")
    pairs = worm_scores().merge(responses, on=["pre", "post"])
    assert summary["unconnected_responses"] == len(responses) - len(pairs)
    signed = rows["all signed"]
    assert (signed["pairs"], signed["agree"], signed["baseline"]) == (82, 50, 74 / 82)
    voted = pairs.query("`class` == 'complex_resolved'")
    assert rows["majority"]["agree"] == (voted["cm"] * voted["dff"] > 0).sum()
    assert rows["unsigned"]["pairs"] == len(pairs) - 82
    assert "randi" not in worm.workspace.config.read_text()


def test_signs_against_synthetic_responses(worm):
    pairs = worm_scores().sample(300, random_state=0)
    pairs["dff"] = np.random.default_rng(0).normal(pairs["cm"], 2)
    file = table(worm, "dff.csv", pairs[["pre", "post", "dff"]].to_csv(index=False))
    scored = worm.polarity(method="cm", against=str(file)).against.set_index("basis")
    signed = pairs.query("cm != 0")
    agree = signed["cm"] * signed["dff"] > 0
    assert scored.loc["all signed", ["pairs", "agree", "balancedAccuracy"]].tolist() == (
        pytest.approx([len(signed), agree.sum(), agree.groupby(signed["dff"] > 0).mean().mean()])
    )

    by_class = table(worm, "responses.csv", "Source,Target,Effect AWC,AIY,inhibitory")
    scored = worm.polarity(method="cm", against=str(by_class)).against.set_index("basis")
    count = len(worm.query("type-connections", pre_type="AWC", post_type="AIY"))
    assert scored.loc["all signed", ["pairs", "agree"]].tolist() == [count, count]
    with pytest.raises(InputError, match="no column response"):
        worm.polarity(method="cm", against=str(demo.DATA / "connections.csv"))


def test_only_a_census_makes_fragments(connectome, data):
    cells = pd.read_parquet(data / "fly/larva_neurons.parquet")
    edges = pd.read_parquet(data / "fly/larva_edges.parquet").iloc[::50]
    connectome.load(edges, cells)
    fragments = "RETURN COUNT { (n:Segment WHERE NOT n:Neuron) }"
    assert value(connectome, fragments) == 0
    notes = str(connectome.load(cells[["id", "side"]]))
    unlisted = ~edges.iloc[:, :2].isin(cells["id"].tolist())
    assert value(connectome, fragments) == edges.iloc[:, :2][unlisted].stack().nunique() > 0
    weights = edges.iloc[:, 2]
    assert (
        f"{weights[unlisted.any(axis=1)].sum():,.0f} of the {weights.sum():,.0f} synapses" in notes
    )


@pytest.mark.parametrize("key", ["predictedNt", "assignedNt"])
def test_a_persons_transmitter_outranks_the_old_predictions_confidence(antennal_lobe, key):
    edge = "MATCH (a {type: 'v2LN36'})-[:ConnectsTo]->(b) RETURN a.name, min(b.name)"
    pairs = antennal_lobe.records(edge, {})[1]
    assert len(pairs) == 2

    def why():
        rows = [antennal_lobe.query("why-sign", pre=pre, post=post).iloc[0] for pre, post in pairs]
        return {
            (None if pd.isna(row["sign"]) else row["sign"], row["transmitterBasis"]) for row in rows
        }

    assert why() == {(None, "type")}
    assert (
        "serotonin"
        in antennal_lobe.query("why-sign", pre=pairs[0][0], post=pairs[0][1])["reason"][0]
    )
    antennal_lobe.query(f"MATCH (n {{type: 'v2LN36'}}) SET n.{key} = 'glutamate'", write=True)
    for options in {}, {"min_confidence": 0.4}, {}:
        antennal_lobe.polarity(**options)
        assert why() == {(-1, "manual")}


def test_a_selection_changes_no_cells_transmitter(connectome):
    # The type's mean is 0.63 for GABA, though its one left cell is predicted cholinergic.
    chances = {"gaba_avg": [0.1, 0.9, 0.9, 0.0], "ach_avg": [0.9, 0.1, 0.1, 1.0]}
    sides = ["left", "right", "right", "left"]
    fly(
        connectome, type=list("AAAB"), side=sides, nt_type=["ACH", "GABA", "GABA", "ACH"], **chances
    )
    for selection in {}, {"side": "left"}, {"names": ["1", "2"]}:
        first = connectome.polarity(**selection).transmitters.iloc[0]
        assert (first["assignedNt"], first["assignedNtConfidence"]) == ("GABA", 0.63)
    assert (
        connectome.query("why-sign", pre="3", post="4")["basis"][0] == "none: not in the last run"
    )
    assert (
        "left this connection out" in connectome.query("why-sign", pre="2", post="3")["reason"][0]
    )


def test_why_a_connection_has_no_sign(connectome):
    fly(
        connectome,
        type=list("ABCDE"),
        known_nt=["acetylcholine; histamine", None, None, "gaba-negative", None],
        gaba_avg=[0.0, 0.35, 0.1, 0.9, None],
        ach_avg=[1.0, 0.35, 0.1, 0.1, None],
        ser_avg=[0.0, 0.3, 0.8, 0.0, None],
        nt_type=["ACH", None, "SER", "GABA", None],
    )
    connectome.polarity()
    reasons = {
        "1": "1 releases ACh + histamine, as a loaded table says. These do not share a usual sign",
        "2": "The prediction for 2 is too weak",
        "3": "3 is predicted to release serotonin, by the pooled predictions of its type. "
        "That has no usual sign, and no receptors of 4 are loaded.",
        "4": "The prediction for 4 is a transmitter that it was tested for and does not have.",
        "5": "No transmitter is assigned to 5.",
    }
    for pre, reason in reasons.items():
        why = connectome.query("why-sign", pre=pre, post=str(int(pre) % 5 + 1))
        assert why["reason"][0].startswith(reason)


def test_a_classifier_without_histamine_contradicts_no_photoreceptor(connectome):
    fly(connectome, type=["R7", "KCab"], top_nt=["gaba", "dopamine"], top_nt_conf=0.9)
    connectome.polarity()
    assert connectome.query("transmitter-conflicts")["type"].tolist() == ["KCab"]


def test_an_export_keeps_what_cells_do_not_release(connectome, tmp_path):
    fly(connectome, type=["A", "B"], top_nt="gaba")
    connectome.load(pd.DataFrame({"type": ["A", "B"], "transmitter": ["gaba-negative", "ACh"]}))
    connectome.export(tmp_path / "fly.csv")
    exported = tmp_path / "fly.transmitters.csv"
    assert pd.read_csv(exported)["transmitter"].tolist() == ["GABA-negative", "ACh"]
    connectome.load(tmp_path / "fly.csv", exported, replace=True, force=True)
    absent = "MATCH (n)-[:DoesNotRelease]->(t) RETURN collect([n.name, t.name])"
    assert value(connectome, absent) == [["1", "GABA"]]


def test_what_polarity_assigned_does_not_load_from_an_export(connectome):
    fly(connectome, assignedNt=["GABA"], assignedNtBasis="type", assignedNtOutcome="signed")
    keys = value(connectome, "MATCH (n:Segment {name: '1'}) RETURN keys(n)")
    assert [key for key in keys if "assigned" in key] == []
