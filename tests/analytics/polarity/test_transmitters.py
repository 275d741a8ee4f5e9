"""Each cell's transmitter from the best evidence: on FlyWire, and on small made-up cases."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bouton.analytics.polarity import (
    Annotations,
    Evidence,
    Expression,
    Options,
    Predictions,
    Wiring,
    infer,
)
from bouton.jobs._shared import cell_evidence
from tests.analytics.polarity.support import numbered, random_case

FLY_SIGNS = {"acetylcholine": 1, "gaba": -1, "glutamate": -1, "histamine": -1}


@pytest.fixture(scope="module")
def flywire(data):
    """FlyWire's two hemispheres, signed from the neuron table alone: its cells and the result."""
    cells = pd.read_parquet(data / "fly/flywire783_neurons.parquet").sort_values("root_id")
    cells = cells.reset_index(drop=True)
    edges = pd.read_parquet(data / "fly/flywire783_same_side_edges.parquet")
    pre, post = (cells["root_id"].searchsorted(edges[f"{end}_root_id"]) for end in ("pre", "post"))
    order = np.lexsort((post, pre))
    wiring = Wiring(len(cells), pre[order], post[order], edges["syn_count"].to_numpy()[order])
    predicted = cells.rename(
        columns={"nt_type": "predictedNt", "nt_type_score": "predictedNtConfidence"}
    )
    chances = np.sort(cells.filter(like="_avg").to_numpy(), axis=1)
    predicted["predictedNtMargin"] = chances[:, -1] - chances[:, -2]
    evidence = Evidence(
        wiring,
        cells["root_id"].astype(str).tolist(),
        predictions=cell_evidence.predictions(predicted),
        species="fly",
        annotations=Annotations(types=cells["primary_type"].to_numpy(object)),
    )
    return cells, infer(evidence)


def literature_signs(data):
    """The sign of each type whose fast transmitters, at confidence 3 or more, all have one."""
    rows = pd.read_csv(data / "fly/literature_transmitters.csv", keep_default_na=False)
    rows = rows[rows["neurotransmitter_verified_confidence"] >= 3]
    found = (rows.groupby("cell_type")[list(FLY_SIGNS)].max() > 0) * pd.Series(FLY_SIGNS)
    signs = (found > 0).any(axis=1).astype(int) - (found < 0).any(axis=1)
    return signs[signs != 0]


def test_flywire_against_the_literature(data, flywire):
    cells, result = flywire
    wiring, by_cell = result.known.wiring, cells["primary_type"].map(literature_signs(data))
    assert (cells["primary_type"][by_cell.notna()].nunique(), by_cell.count()) == (749, 74_535)
    truth = by_cell.fillna(0).to_numpy()[wiring.pre]
    right, wrong, total = (
        wiring.weight[chosen].sum()
        for chosen in (truth * result.signs > 0, truth * result.signs < 0, truth != 0)
    )
    assert right / total >= 0.97
    assert wrong / total <= 0.006


def test_photoreceptors_inhibit_and_kenyon_cells_excite(flywire):
    cells, result = flywire
    assigned = result.transmitters[["assignedNt", "assignedNtBasis", "sign"]]

    def of(chosen):
        return set(assigned[chosen].itertuples(index=False, name=None))

    photoreceptors = cells["primary_type"].isin(["R1-6", "R7", "R8", "ocellar_retinula_cell"])
    assert of(photoreceptors) == {("histamine", "class", -1)}
    assert of(cells["class"] == "Kenyon_Cell") == {("ACh", "class", 1)}
    assert of(cells["primary_type"] == "il3LN6") == {("GABA", "type", -1)}
    assert (assigned["assignedNtBasis"] == "class").sum() == photoreceptors.sum() + 5177


def test_the_giant_fibre_is_not_called_inhibitory(flywire):
    """It is cholinergic. The classifier gives ACh 0.27, and GABA and glutamate 0.39 together."""
    cells, result = flywire
    assert result.transmitters["sign"][cells["primary_type"] == "DNp01"].isna().tolist() == [1, 1]


def signed(types, predicted, confidence, weights=None, species="fly", chances=None, **annotations):
    """The transmitter, basis and sign of cells that each connect to themselves."""
    cells = np.arange(len(types))
    masks = {
        kind: {name: np.isin(cells, rows) for name, rows in given.items()}
        for kind, given in annotations.items()
    }
    probabilities = {name: np.array(each) for name, each in (chances or {}).items()}
    evidence = Evidence(
        Wiring(len(cells), cells, cells, np.array(weights or [10] * len(cells))),
        numbered(len(cells)),
        predictions=Predictions(
            np.array(predicted, object), np.array(confidence), cells * np.nan, probabilities
        ),
        species=species,
        annotations=Annotations(types=np.array(types, object), **masks),
    )
    result = infer(evidence)
    bases = result.transmitters["assignedNtBasis"].astype(object).fillna("none")
    return list(zip(result.cell_signs.transmitter, bases, result.signs, strict=True))


def test_each_kind_of_evidence_outranks_the_next():
    assert signed(
        ["KCg-m", "KCg-m", "KCg-m", "T", "T", "T", None],
        ["dopamine", "dopamine", "dopamine", "ACh", "ACh", "GABA", "Glu"],
        [0.9] * 7,
        corrected={"Glu": [0]},
        known={"GABA": [0, 1], "dopamine": [1, 2], "sNPF": [2, 4]},
        consensus={"histamine": [0, 1, 2, 3]},
    ) == [
        ("Glu", "manual", -1),
        ("GABA", "known", -1),
        ("ACh", "class", 1),
        ("histamine", "consensus", -1),
        ("ACh", "type", 1),
        ("ACh", "type", 1),
        ("Glu", "prediction", -1),
    ]


def test_a_type_is_pooled_by_output_synapses_and_by_sign():
    heavy = signed(["T"] * 4, ["GABA", "ACh", "ACh", None], [0.9] * 4, [500, 5, 5, 900])
    assert heavy == [("GABA", "type", -1)] * 4
    wavering = {"ACh": [0.4], "GABA": [0.25], "Glu": [0.35]}
    assert signed(["T"], ["ACh"], [0.4], chances=wavering) == [("Glu", "type", -1)]
    vague = {"ACh": [0.27], "GABA": [0.18], "Glu": [0.21], "dopamine": [0.17], "serotonin": [0.17]}
    assert signed(["T"], [None], [0.0], chances=vague) == [(None, "none", 0)]
    assert signed(["T"], ["dopamine"], [0.8]) == [("dopamine", "type", 0)]


def test_a_type_with_no_consensus_leaves_each_cell_its_own_prediction():
    assert signed(["T"] * 3, ["ACh", "GABA", "ACh"], [0.9, 0.9, 0.3], [50, 50, 1]) == [
        ("ACh", "prediction", 1),
        ("GABA", "prediction", -1),
        (None, "none", 0),
    ]


def test_a_negative_finding_rules_out_a_prediction_and_a_consensus():
    against = {"absent": {"GABA": [0, 1]}, "consensus": {"GABA": [0]}}
    assert signed(["T", "U", "T"], ["GABA", "ACh", "GABA"], [0.9] * 3, **against) == [
        (None, "none", 0),
        ("ACh", "type", 1),
        ("GABA", "type", -1),
    ]


def test_ring_neurons_and_other_species_are_not_photoreceptors():
    assert signed(["R1", "R2", "ER4d"], ["GABA"] * 3, [0.9] * 3) == [("GABA", "type", -1)] * 3
    assert signed(["R7"], ["Glu"], [0.9], species="mouse") == [("Glu", "type", 1)]


@given(seed=st.integers(0, 10_000))
def test_a_types_consensus_follows_its_definition(seed):
    random = np.random.default_rng(seed)
    names, types = ["ACh", "GABA", "Glu", "dopamine"], random.choice(["S", "T", "U"], 8)
    chances, weights = random.dirichlet([0.6] * 4, 8), random.integers(1, 99, 8)
    given = dict(zip(names, chances.T, strict=True))
    found = signed(types, [None] * 8, [np.nan] * 8, weights.tolist(), chances=given)
    for cell_type, (_, _, sign) in zip(types, found, strict=True):
        members = types == cell_type
        ach, gaba, glu, amine = np.average(chances[members], 0, weights[members] + 1)
        assert sign == (ach - max(gaba + glu, amine) >= 0.1) - int(
            gaba + glu - max(ach, amine) >= 0.1
        )


def test_learned_rules_keep_to_ligands_until_measured_signs_contradict_them():
    """Made-up: glutamate inhibits just the cells with a GABA receptor, which no rule says."""
    wiring, _, _ = random_case(0, size=30)
    cells = np.arange(30)
    expresses = np.column_stack([np.ones(30), cells % 2])
    names = ("GABA", "Glu"), ("glr-1", "gab-1")
    rules = np.array([[0, -1], [1, 0]])
    expression = Expression(np.eye(2)[cells // 15], expresses, rules, *names, ligands=rules != 0)
    truth = np.where(wiring.post % 2, -1, 1) * (wiring.pre >= 15)

    def across(measured):
        evidence = Evidence(wiring, numbered(30), expression, measured)
        learned = infer(evidence, Options(method="scm")).rules
        return learned.set_index(["transmitter", "receptor"])["learned"]["Glu", "gab-1"]

    assert np.isnan(across(truth * (np.cumsum(truth != 0) <= 5)))
    assert np.isnan(across(np.abs(truth)))
    assert across(truth) < 0
