"""The published figures, and reference scores that were computed independently."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bouton.analytics.polarity import Model, Options, gcm, infer, precision_curve, sl2, sl3, spa
from bouton.analytics.polarity.known import KnownSigns
from tests.analytics.polarity.support import dense, read, worm_evidence, worm_rules, worm_scores

CLASSES = {"known_pos": 0, "known_neg": 0, "complex_resolved": 1, "complex_tied": 1, "unknown": 2}


def run(evidence, method, **options):
    return infer(evidence, Options(method=method, **options))


@pytest.mark.parametrize("suffix", ["", "_cook"])
def test_every_class_and_score_matches_the_reference(data, suffix):
    expected = read(f"expected_polarity{suffix}", data)
    known = KnownSigns.of(worm_evidence(f"connections{suffix}", data))
    wiring, signs = known.wiring, known.signs
    assert (known.classes == expected["class"].map(CLASSES).fillna(-1)).all()
    assert (known.votes == expected["cm"]).all()
    for column, method in {"sl2": sl2, "sl3": sl3, "spa": spa}.items():
        assert (method(wiring, signs) == expected[column]).all()
    assert np.abs(gcm(wiring, signs) - expected["gcm_9025"]).max() < 1e-9
    scm = Model("scm", known.expression, 31.92)(wiring, signs)
    assert np.abs(scm - expected["scm"]).max() < 1e-9


def test_the_logistic_model_matches_the_reference(data, known):
    scores = Model("logistic", known.expression, 0.001)(known.wiring, known.signs)
    assert np.abs(scores - read("expected_polarity", data)["scm_logistic_C1000"]).max() < 1e-5


def test_the_plain_computation_that_other_tests_use_matches_the_reference(data):
    scores = worm_scores()
    expected = read("expected_polarity", data)[scores.columns]
    pd.testing.assert_frame_equal(scores, expected, check_dtype=False, rtol=0, atol=1e-9)


@pytest.mark.parametrize("stored", [False, True], ids=["plain", "stored"])
def test_the_learned_rules_match_the_reference(request, evidence, stored):
    expected = (
        read("expected_scm_rules", request.getfixturevalue("data")) if stored else worm_rules()
    )
    rules = run(evidence, "scm").rules.fillna({"learned": 0})
    both = expected.merge(rules, left_on=["nt", "receptor"], right_on=["transmitter", "receptor"])
    assert (len(both), len(rules)) == (len(expected), 3 * 42)
    assert np.abs(both["learned"] - both["weight"]).max() < 1e-9


def test_the_classes(known):
    assert (len(known.wiring), known.wiring.weight.sum()) == (3638, 20589)
    assert np.bincount(known.classes + 1).tolist() == [792, 1752, 471, 623]
    assert np.bincount(known.signs + 1)[[2, 0]].tolist() == [1327, 425]
    assert (known.majority.sum(), (known.unsigned & known.covered).sum()) == (356, 738)


def test_the_cascade(evidence):
    result = run(evidence, "scm")
    table, summary = result.table, result.summary()
    added = table[table["signBasis"].isin(["majority", "model"])]
    assert added["sign"].value_counts().to_dict() == {1: 365, -1: 138}
    assert added["weight"].sum() == 3190
    assert (summary["signed"], summary["excitatory"], summary["inhibitory"]) == (2255, 1692, 563)
    assert "75:25 by connection and 78:22 by synapse" in str(result)
    certain = table[table["signPrecision"] == 1]
    assert len(certain) == 9
    assert result.fit.calibration.curve.thresholds(1)[0] == pytest.approx(0.5903, abs=1e-4)
    assert (table["signPrecision"].dropna() >= 0.95).sum() == 147


@pytest.mark.parametrize(
    ("method", "reach", "at_100", "threshold", "further"),
    [
        ("scm", 290, 134, 0.215429, 147),
        ("logistic", 307, 241, 1.25528, 445),
        ("sl3", 13, 13, 26, 11),
        ("spa", 49, 43, 66, 63),
        ("sl2", 1, 1, None, 0),
    ],
)
def test_reach_and_threshold(evidence, method, reach, at_100, threshold, further):
    summary = run(evidence, method).summary()
    assert (summary["reach"], summary["calibration"]["reach_at_100"]) == (reach, at_100)
    assert summary["threshold"] == pytest.approx(threshold, abs=1e-6)
    assert summary["signed"] - 1752 - 356 == further


@pytest.mark.parametrize(("alpha", "reach"), [(100, 7), (9025, 23), (1e10, 20)])
def test_the_gcm(evidence, alpha, reach):
    assert run(evidence, "gcm", alpha=alpha).summary()["reach"] == reach


def test_the_gcm_tends_to_paths_of_length_five(known):
    wiring, a = known.wiring, dense(known.wiring, known.signs)
    three = a @ a.T @ a
    five = three @ a.T @ a
    limit = 1e14 * gcm(wiring, known.signs, 1e14)
    assert limit == pytest.approx(five[wiring.pre, wiring.post], abs=1e-6 * five.max())
    calibration = np.array([limit, three[wiring.pre, wiring.post]])[:, known.majority]
    assert np.corrcoef(calibration)[0, 1] == pytest.approx(0.984, abs=0.001)


def test_alphas_near_the_papers_tie_and_a_search_keeps_it(evidence):
    summaries = [run(evidence, "scm", alpha=alpha).summary() for alpha in range(29, 37)]
    assert {summary["reach"] for summary in summaries} == {290}
    assert all(140 <= summary["basis"]["model"] <= 177 for summary in summaries)
    searched, fixed = (run(evidence, "scm", search=on).summary() for on in (True, False))
    assert (searched["alpha"], searched["reach"]) == (31.92, 290)
    held_out = [each["calibration"]["held_out_precision"] for each in (searched, fixed)]
    assert held_out[0] < held_out[1], "choosing α on the calibration pairs has a price"


@pytest.mark.parametrize(
    ("connections", "reaches", "ensemble"),
    [
        ("connections", {"scm": 290, "logistic": 307, "spa": 49}, 89),
        ("connections_cook", {"scm": 230, "logistic": 241, "spa": 44}, 89),
        ("connections_varshney", {"scm": 196, "logistic": 188, "spa": 22}, 61),
    ],
)
def test_each_reconstruction(request, connections, reaches, ensemble):
    """The ensemble has an iterative solver inside, so its reach may differ by 3."""
    data = None if connections == "connections" else request.getfixturevalue("data")
    curves = run(worm_evidence(connections, data), "scm").validation.by_method
    assert {method: curves[method].reach() for method in reaches} == reaches
    assert curves["ensemble"].reach() == pytest.approx(ensemble, abs=3)


def test_ten_fold_accuracy(evidence):
    """The folds differ from those of the reference figures, so each may differ by 0.015."""
    validation = run(evidence, "scm").validation
    quick = [model for model in validation.models if model.method not in ("ensemble", "gcm")]
    vars(validation)["models"] = quick
    accuracy = validation.cross_validation.set_index(["heldOut", "method"])["accuracy"]
    expected = {"scm": 0.999, "logistic": 0.999, "sl3": 0.917, "spa": 0.892, "sl2": 0.479}
    assert accuracy["connections"].to_dict() == pytest.approx(expected, abs=0.015)
    assert accuracy["postsynaptic cells", "spa"] == 0, "a cell with no known input has no score"


def test_training_on_a_twentieth(evidence):
    """Medians of 200 random draws: within 10 of 78 and, as they spread far wider, 25 of 165."""
    shares = run(evidence, "scm", shares=(0.05,), draws=200).validation.by_share
    plain, scaled = (np.median([c.reach() for c in shares[0.05, on]]) for on in (False, True))
    assert plain == pytest.approx(78, abs=10)
    assert scaled == pytest.approx(165, abs=25)


def test_rules_against_physiology(data, evidence):
    pairs = read("connections").merge(read("randi2023_significant", data), how="left")
    measured = np.sign(pairs["dff"].fillna(0).to_numpy())
    result = infer(replace(evidence, measured=measured))
    [agreement] = result.summary()["agreement"]
    assert (agreement["agree"], agreement["pairs"]) == (50, 82)
    assert (result.signs[measured != 0] == measured[measured != 0]).all()
    loose = Model("logistic", result.known.expression, 0.001)(evidence.wiring, result.known.signs)
    complex_ = result.known.majority
    overfitted = precision_curve(loose[complex_], result.known.by_rules[complex_]).reach()
    assert result.summary()["reach"] > 2 * overfitted, "noisy signs call for a larger α"
