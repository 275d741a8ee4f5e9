"""Polarity in the real Neo4j, through Python and the command line."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.analytics.polarity.support import read, worm_rules, worm_scores
from tests.support import contents, explain, table, value

SIGNS = """
MATCH (a)-[c:ConnectsTo]->(b)
RETURN a.name AS pre, b.name AS post, c.weight AS weight, c.sign AS sign, c.signBasis AS basis,
       c.signClass AS class, c.signScore AS score, c.signPrecision AS precision, c.signZ AS z
ORDER BY pre, post
"""
LEARNED = "RETURN count { ()-[:LearnedRule]->() }"


def stored(connectome):
    rows = connectome.records(SIGNS, {})[1]
    return {f"{row['pre']}>{row['post']}": (row["sign"], row["basis"]) for row in rows}


def test_the_worm_and_its_queries(worm):
    worm.polarity(method="scm")
    graph, expected = worm.query(SIGNS), worm_scores()
    assert graph["basis"].value_counts().to_dict() == {"rule": 1752, "majority": 356, "model": 147}
    classes = expected["class"].str.split("_").str[0]
    assert (graph["class"].fillna("left") == classes).all()
    scores = expected["cm"].where(expected["cm"] != 0, expected["scm"]).where(classes != "left")
    assert graph["score"].to_numpy(float) == pytest.approx(scores.to_numpy(), nan_ok=True)
    expected["sign"] = np.sign(scores.where(scores.abs() >= 0.215429, 0))
    assert (graph["sign"].fillna(0) == expected["sign"]).all()
    assert (graph["precision"].notna() == graph["basis"].isin(["model"])).all()

    def totals(rows):
        sides = [rows["synapses"][rows["sign"] == sign] for sign in (1, -1, 0)]
        return [[len(side) for side in sides], [side.sum() for side in sides]]

    kinds = ["excitatory", "inhibitory", "unsigned"]
    whole = worm.query("ei-balance")
    assert whole[kinds].to_numpy().tolist() == totals(expected)
    assert whole["excitatoryShare"].round(2).tolist() == [0.75, 0.78]
    own = totals(expected.query("post == 'AVAL'")) + totals(expected.query("pre == 'AVAL'"))
    assert worm.query("neuron-ei-balance", name="AVAL")[kinds].to_numpy().tolist() == own
    balance = worm.polarity(method="scm").balance.query("name == 'AVAL'")
    assert balance[[f"{kind}Synapses" for kind in kinds]].to_numpy().tolist() == own[1::2]

    rules = worm.query("learned-rules").set_index(["transmitter", "receptor"])
    weights = worm_rules().set_index(["nt", "receptor"])["weight"]
    assert rules["learned"].dropna().to_dict() == pytest.approx(
        weights[weights.abs() > 1e-12].to_dict()
    )
    curated = read("rules").set_index(["nt", "receptor"])["sign"]
    assert rules["curated"].dropna().to_dict() == curated.to_dict()

    for _, row in expected.groupby(["class", "sign"]).head(1).iterrows():
        why = worm.query("why-sign", pre=row["pre"], post=row["post"])
        assert why["vote"].sum() == row["cm"]
        assert why["contribution"].sum() == pytest.approx(0 if row["cm"] else row["scm"])
        assert len(why) <= 9
        assert why["reason"][0].endswith(".")
        assert why["basis"][0].startswith("none") == (row["sign"] == 0)


def test_another_run_replaces_the_inference_whole(worm, cli):
    worm.polarity(method="cm")
    rules_only = contents(worm)
    done = cli(worm, "polarity", "--null", "expression", "--draws", "5", "--json")
    summary = json.loads(done.out)
    assert (summary["method"], summary["reach"]) == ("logistic", 307)
    assert worm.query(SIGNS)["z"].count() == 738
    assert value(worm, LEARNED) > 100
    assert "Reach 49 at 95%" in cli(worm, "polarity", "--method", "spa").out
    graph = worm.query(SIGNS)
    assert graph["basis"].value_counts().to_dict() == {"rule": 1752, "majority": 356, "network": 63}
    assert (graph["z"].count(), value(worm, LEARNED)) == (0, 0)
    worm.polarity(method="cm")
    assert contents(worm) == rules_only
    assert cli(worm, "polarity", "--sign", "1").code == 2
    with pytest.raises(TypeError, match="sign"):
        worm.polarity(sign=1)


def test_measured_signs_outrank_and_survive_any_selection(worm):
    worm.load(table(worm, "signs.csv", "pre,post,sign AWCL,AIYL,1 AWCR,AIYR,1 ADAL,ADAL,-1"))
    measured = {
        "AWCL>AIYL": (1, "measured"),
        "AWCR>AIYR": (1, "measured"),
        "ADAL>ADAL": (-1, "measured"),
    }
    assert "The rules agree with 0 of 2 measured signs" in str(worm.polarity(method="scm"))
    assert measured.items() <= stored(worm).items()
    result = worm.polarity(method="scm", side="left")
    assert result.summary()["measured_outside_selection"] == 1
    assert "No sign is inferred outside it" in str(result)
    assert measured.items() <= stored(worm).items()
    beyond = """
    MATCH (a)-[c:ConnectsTo]->(b) WHERE c.sign IS NOT NULL AND [a.side, b.side] <> ['left', 'left']
    RETURN count(c)
    """
    assert value(worm, beyond) == 1
    worm.polarity(method="cm", min_weight=25)
    assert measured.items() <= stored(worm).items()


def test_predicted_transmitters(connectome, cli):
    edges = table(connectome, "edges.csv", "pre,post,weight 1,2,5 2,3,5 3,4,5 4,1,5")
    connectome.load(edges)
    refused = cli(connectome, "polarity")
    assert (refused.code, "nothing to infer signs from" in refused.err) == (2, True)
    cells = pd.DataFrame(
        {
            "root_id": [1, 2, 3, 4],
            "nt_type": ["ACH", "GLUT", "GABA", "DA"],
            "nt_type_score": [0.9, 0.8, 0.3, 0.9],
        }
    )
    connectome.load(cells, kind="neurons", species="fly")
    assert "Method: transmitter" in cli(connectome, "polarity").out
    signs = [(1, "transmitter"), (-1, "transmitter"), (None, None), (None, None)]
    assert list(stored(connectome).values()) == signs
    assert value(connectome, "MATCH ({name: '2'})-[c]->() RETURN properties(c)") == {
        "weight": 5,
        "sign": -1,
        "signBasis": "transmitter",
        "signScore": -0.8,
    }
    why = connectome.query("why-sign", pre="3", post="4")
    assert why[["basis", "transmitter", "confidence"]].to_numpy().tolist() == [
        ["none: the prediction is not used", "GABA", 0.3]
    ]
    assert "Gul, which no cell" in cli(connectome, "polarity", "--transmitter-signs", "Gul=1").err
    cli(connectome, "polarity", "--transmitter-signs", "glutamate=+1", "ACh=0", "DA=-1")
    assert [sign for sign, _ in stored(connectome).values()] == [None, 1, None, -1]


def test_measured_signs_alone_with_validation(connectome, cli):
    pairs = [(pre, post) for pre in range(8) for post in range(8)]
    edges = pd.DataFrame(pairs, columns=["pre", "post"]).assign(weight=1)
    known = edges[(edges["pre"] + 3 * edges["post"]) % 5 > 0]
    connectome.load(edges)
    connectome.load(known.assign(sign=np.where(known["pre"] < 4, 1, -1)).drop(columns="weight"))
    done = cli(connectome, "polarity", "--validate", "--folds", "3", "--shares", "0.5", "--json")
    summary = json.loads(done.out)
    assert (summary["method"], summary["basis"]["measured"]) == ("ensemble", len(known))
    assert [row["share"] for row in summary["validation"]["shares"]] == [0.5]
    graph = connectome.query(SIGNS)
    inferred = graph[graph["basis"] == "network"]
    assert len(inferred) > 0
    assert (inferred["sign"] == np.where(inferred["pre"].astype(int) < 4, 1, -1)).all()


@pytest.mark.parametrize(
    ("query", "parameters"),
    [("why-sign", {"pre": "AWCL", "post": "AIYL"}), ("neuron-ei-balance", {"name": "AVAL"})],
)
def test_queries_about_one_neuron_scan_nothing(worm, query, parameters):
    from bouton.cypher import library

    plan = explain(worm, library.find(query).cypher, parameters)
    assert "Seek" in str(plan)
    assert "Scan" not in str(plan)


def test_a_manual_sign_outranks_all_and_is_counted_also_outside_a_selection(connectome):
    connectome.load(
        table(connectome, "edges.csv", "pre,post,weight a,b,5 a,c,5 b,c,5 c,a,5"),
        table(connectome, "signs.csv", "pre,post,sign a,b,1 c,a,1"),
        table(connectome, "nt.csv", "cell,transmitter a,ACh b,ACh"),
        species="fly",
    )
    edges = "MATCH (a)-[c:ConnectsTo]->(b) WHERE a.name + b.name IN ['ab', 'bc'] "
    connectome.query(edges + "SET c.manualSign = -1", write=True)
    summary = connectome.polarity().summary()
    assert (summary["basis"]["manual"], summary["inhibitory"], summary["excitatory"]) == (2, 2, 2)
    signs = {"a>b": (-1, "manual"), "b>c": (-1, "manual"), "c>a": (1, "measured")}
    assert stored(connectome) == signs | {"a>c": (1, "transmitter")}
    assert "The 1 manual and 1 measured signs there" in str(connectome.polarity(names=["a", "b"]))
    assert stored(connectome) == signs | {"a>c": (None, None)}
