"""Choosing a method, and claiming no more than the evidence supports."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bouton.analytics.polarity import (
    BASES,
    Evidence,
    Expression,
    Options,
    Predictions,
    Wiring,
    choice,
    infer,
)
from bouton.analytics.polarity.options import MethodName
from bouton.errors import InputError, TooLargeError
from bouton.loaders.vocabulary.transmitters import canonical
from tests.analytics.polarity.support import numbered, random_case, worm_scores


def without_rules(expression):
    return replace(expression, rules=expression.rules * 0)


def inferred_precision(result, truth):
    judged = (result.basis >= BASES.index("model")) & (truth != 0)
    return judged.sum(), (result.signs[judged] == truth[judged]).mean()


def senders(transmitters, confidence=None, margin=None, **evidence):
    """Each cell connects to itself."""
    cells = np.arange(len(transmitters))
    missing = np.full(len(cells), np.nan)
    predictions = Predictions(
        np.array(transmitters, object),
        *(missing if each is None else np.array(each) for each in (confidence, margin)),
    )
    wiring = Wiring(len(cells), cells, cells, cells + 1)
    return Evidence(wiring, numbered(len(cells)), predictions=predictions, **evidence)


def test_auto_with_expression_and_rules(evidence):
    summary = infer(evidence).summary()
    assert (summary["method"], summary["alpha"], summary["reach"]) == ("logistic", 0.001, 307)
    assert infer(evidence, Options(alpha=31.92)).summary()["reach"] == 290


def test_expression_with_some_measured_signs(evidence, known):
    measured = known.signs * (np.random.default_rng(0).random(len(known.signs)) < 0.15)
    expression = without_rules(evidence.expression)
    result = infer(replace(evidence, expression=expression, measured=measured))
    assert (result.method, result.summary()["calibration"]["against"]) == ("logistic", "measured")
    count, precision = inferred_precision(result, known.by_rules)
    assert count > 500
    assert precision >= 0.95
    assert "signClass" not in result.table


def test_a_fair_sample_of_signs_alone_calibrates(evidence, known):
    truth = known.by_rules[known.by_rules != 0]
    measured = truth * (np.random.default_rng(0).random(len(truth)) < 0.2)
    result = infer(
        Evidence(known.wiring.select(known.by_rules != 0), evidence.names, None, measured)
    )
    assert (result.method, result.summary()["calibration"]["fair_sample"]) == ("ensemble", True)
    count, precision = inferred_precision(result, truth)
    assert count > 300
    assert precision >= 0.94
    assert set(result.table["signPrecisionAgainst"].dropna()) == {"measured"}


@pytest.mark.parametrize("method", ["spa", "sl3", "scm", "logistic"])
def test_easy_measured_signs_do_not_vouch_for_the_rest(evidence, known, method):
    """Taken as it is, their 95% threshold would deliver 59% to 83% for the first three."""
    easy = replace(evidence, expression=without_rules(evidence.expression), measured=known.signs)
    result = infer(easy, Options(method=method))
    assert result.summary()["calibration"]["fair_sample"] is False
    assert "signPrecision" not in result.table
    assert "o precision is claimed" in str(result)
    inferred = result.basis >= BASES.index("model")
    assert inferred.any() == (method in ("scm", "logistic"))
    assert (result.signs * known.by_rules >= 0).all()


def test_with_nothing_to_calibrate_on_scores_give_no_signs(evidence, known):
    simple = replace(evidence, wiring=known.wiring.select(~known.majority))
    result = infer(simple)
    summary = result.summary()
    assert (summary["reach"], summary["threshold"], summary["signed"]) == (None, None, 1752)
    assert "No precision is claimed" in str(result)
    assert result.table["signScore"].count() == 1752 + 738
    forced = infer(simple, Options(threshold=2))
    assert (
        forced.summary()["basis"]["model"] == (np.abs(result.scores[result.basis < 0]) >= 2).sum()
    )
    assert "signPrecision" not in forced.table
    with pytest.raises(InputError, match="search cannot choose alpha"):
        infer(simple, Options(search=True))


def test_signs_that_are_all_alike_or_random_calibrate_nothing():
    wiring, signs, _ = random_case(0, size=40)
    for measured in np.abs(signs), signs:
        result = infer(Evidence(wiring, numbered(40), None, measured), Options(method="spa"))
        assert result.summary()["threshold"] is None
        assert (result.signs == measured).all()


def test_a_given_threshold_gets_its_measured_precision(evidence):
    result = infer(evidence, Options(method="spa", threshold=10))
    expected = worm_scores()
    passing = expected[(expected["class"] == "complex_resolved") & (expected["spa"].abs() >= 10)]
    precision = (passing["spa"] * passing["cm"] > 0).mean()
    assert result.summary()["calibration"]["precision"] == pytest.approx(precision)
    assert "No precision" in str(infer(evidence, Options(method="spa", threshold=1e9)))


def test_held_out_precision_uses_the_other_cells_thresholds(evidence, known):
    result = infer(evidence, Options(method="spa", folds=302))
    reference = result.fit.calibration.reference
    pairs = pd.DataFrame({"post": known.wiring.post[reference.pairs]})
    pairs["margin"] = reference.scores(result.fit.model) * reference.truth
    verdicts = []
    for post, held in pairs.groupby("post")["margin"]:
        rest = pairs["margin"][pairs["post"] != post].to_numpy()
        cut = min(c for c in set(abs(rest)) - {0} if (rest[abs(rest) >= c] > 0).mean() >= 0.95)
        verdicts += list(held[held.abs() >= cut] > 0)
    assert result.fit.calibration.held_out == (sum(verdicts), len(verdicts))


@pytest.mark.parametrize(
    ("species", "signs"),
    [
        ("fly", [1, -1, -1, -1, 0, 0]),
        ("mouse", [0, 1, -1, 0, 0, 0]),
        ("worm", [1, 0, -1, 0, 0, 0]),
    ],
)
def test_the_transmitter_rule_belongs_to_the_species(species, signs):
    result = infer(senders(["ACh", "Glu", "GABA", "histamine", "dopamine", None], species=species))
    assert (result.method, result.signs.tolist()) == ("transmitter", signs)
    assert result.table["signScore"].count() == 0
    assert result.summary()["reach"] is None


@pytest.mark.parametrize("species", [None, "zebrafish"])
def test_an_unknown_species_gets_no_guess(species):
    evidence = senders(["Glu", "GABA"], species=species)
    with pytest.raises(InputError, match="--species"):
        infer(evidence)
    assert infer(evidence, Options(transmitter_signs=("Glu=+1",))).signs.tolist() == [1, 0]


def test_weak_and_near_tied_predictions_abstain_and_measurements_outrank():
    evidence = senders(
        ["Glu"] * 5,
        confidence=[0.9, 0.49, 0.52, 0.5, 0.9],
        margin=[0.8, 0.3, 0.05, 0.5 - 0.4, 0.8],
        species="fly",
        measured=np.array([0, 0, 0, 0, 1]),
    )
    result = infer(evidence)
    assert result.signs.tolist() == [-1, 0, 0, -1, 1]
    assert result.scores == pytest.approx([-0.9, np.nan, np.nan, -0.5, np.nan], nan_ok=True)
    assert result.explain("n0002", "n0002")["outcome"].item() == "near-tied prediction"
    assert "The transmitters agree with 0 of 1 measured signs" in str(result)
    loose = Options(min_confidence=0, min_margin=0, transmitter_signs=("Glu=1",))
    assert infer(evidence, loose).signs.tolist() == [1] * 5
    with pytest.raises(InputError, match="confidence is 87"):
        senders(["Glu"], confidence=[87])


def test_known_transmitters_outrank_predictions_and_must_agree():
    releases = np.array([[0, 1], [1, 1], [0, 0]])
    expression = Expression(releases, np.zeros((3, 0)), np.zeros((2, 0)), ("ACh", "GABA"), ())
    evidence = senders(["ACh"] * 3, [0.1, 0.9, 0.9], species="fly", expression=expression)
    assert infer(evidence).signs.tolist() == [-1, 0, 1]


def test_flywires_transmitters(data):
    cells = pd.read_parquet(data / "fly/flywire783_neurons.parquet")
    names = cells["nt_type"].map(canonical, na_action="ignore")
    result = infer(senders(names.tolist(), cells["nt_type_score"], species="fly"))
    sure = cells["nt_type_score"] >= 0.5
    expected = cells["nt_type"].map({"ACH": 1, "GABA": -1, "GLUT": -1}).fillna(0) * sure
    assert (result.signs == expected).all()
    assert result.summary()["cells"]["no transmitter"] == 19_658


def test_past_its_limit_the_ensemble_is_refused_and_auto_moves_on(monkeypatch):
    monkeypatch.setattr(choice, "MAX_ENSEMBLE", 10)
    wiring, signs, _ = random_case(0, size=10)
    evidence = Evidence(wiring, numbered(10), None, signs)
    assert infer(evidence).method == "spa"
    with pytest.raises(TooLargeError, match="up to 10 connections"):
        infer(evidence, Options(method="ensemble"))


@pytest.mark.parametrize("method", get_args(MethodName))
@given(seed=st.integers(0, 10_000))
def test_any_small_case_gives_a_consistent_result_or_a_clear_error(method, seed):
    wiring, signs, expression = random_case(seed, size=2 + seed % 4)
    measured = signs * (np.arange(len(signs)) % 3 == 0) if seed % 3 else None
    expression = [expression, without_rules(expression), None][seed // 3 % 3]
    evidence = Evidence(wiring, numbered(wiring.size), expression, measured)
    try:
        result = infer(evidence, Options(method=method))
    except InputError as error:
        assert "Load" in str(error)
        return
    assert ((result.signs != 0) == (result.basis >= 0)).all()
    assert not (result.signs * result.scores < 0).any()
    if measured is not None:
        assert (result.signs * (result.basis == BASES.index("measured")) == measured).all()
    json.dumps(result.summary(), allow_nan=False)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)
    assert len(result.tables()["signs"]) == len(wiring)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": 95}, "precision must be at most 1"),
        ({"alpha": float("nan")}, "alpha must be a finite number"),
        ({"method": "svm"}, "or 'transmitter'"),
        ({"folds": 1}, "at least 2"),
        ({"search": True, "alpha": 1}, "one of the two"),
        ({"transmitter_signs": ("Glu",)}, "NAME=1"),
        ({"method": "spa", "alpha": 1}, "alpha does not apply to the method spa"),
        ({"method": "spa", "null": "degrees"}, "null=degrees does not apply"),
        ({"method": "sl3", "null": "expression"}, "null=expression does not apply"),
    ],
)
def test_bad_options(evidence, options, message):
    with pytest.raises(InputError, match=message):
        infer(evidence, Options(**options))


@pytest.mark.parametrize(
    ("method", "null"), [("scm", "degrees"), ("scm", "expression"), ("sl3", "degrees")]
)
def test_each_open_score_gets_a_repeatable_z(evidence, method, null):
    options = Options(method=method, null=null, draws=20)
    result = infer(evidence, options)
    scored = result.known.unsigned & ~np.isnan(result.scores)
    assert (~np.isnan(result.z) == scored).all()
    assert np.array_equal(infer(evidence, options).z, result.z, equal_nan=True)


@pytest.mark.parametrize(("method", "null"), [("scm", "degrees"), ("cm", "expression")])
def test_z_scores_find_planted_structure(method, null):
    """Two groups that excite themselves and inhibit each other, which no degree gives away."""
    wiring, signs, _ = random_case(0, size=60)
    group = np.eye(2)[np.arange(60) % 2]
    truth = np.where(wiring.pre % 2 == wiring.post % 2, 1, -1)
    rules = np.array([[1, -1], [-1, 1]]) * (method == "cm")
    expression = Expression(group, group, rules, ("a", "b"), ("x", "y"))
    evidence = Evidence(wiring, numbered(60), expression, truth * (signs > 0))
    z = (infer(evidence, Options(method=method, null=null)).z * truth)[signs <= 0]
    if method == "scm":
        assert z.min() > 5
    else:  # a shuffled score is 1 or -1 with even odds, so its mean is 0 and its deviation 1
        assert z.mean() == pytest.approx(1, abs=0.05)


def test_an_explanation_adds_up(evidence):
    result = infer(evidence, Options(method="scm"))
    for basis, column in ("majority", "vote"), ("model", "contribution"):
        row = result.table.query(f"signBasis == {basis!r}").iloc[0]
        terms = result.explain(row["pre"], row["post"])
        assert terms[column].sum() == pytest.approx(row["signScore"])
    with pytest.raises(InputError, match="no connection from AVAL to nobody"):
        result.explain("AVAL", "nobody")


def test_the_papers_cascade_imports_nothing_slow():
    code = """
import sys
from bouton.jobs import polarity
from tests.analytics.polarity.support import worm_evidence
inputs = polarity.Inputs(worm_evidence())
result = polarity.compute(inputs, polarity.Parameters(method="scm"))
str(result), polarity.elements(result)
print(sorted({"numba", "sklearn", "scipy.stats", "scipy.linalg"} & set(sys.modules)))
"""
    root = __file__.rsplit("tests", 1)[0]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "[]\n"
