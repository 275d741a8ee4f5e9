import json

import numpy as np
import pandas as pd
import pytest

from bouton.analytics.strengths import Histogram, fit_bend, fit_power_law


@pytest.fixture(scope="module")
def lc10a(data):
    known = json.loads((data / "fly/expected_lc10a.json").read_text())
    marks = np.array([int(mark) for mark in known["at_or_above"]])
    counts = -np.diff([*known["at_or_above"].values(), 0])
    return np.repeat(marks, counts), known


def test_lc10a_bend_and_slopes(lc10a):
    strengths, known = lc10a
    fit, expected = fit_bend(strengths), known["expected"]
    assert (fit.knot, fit.status, fit.knot_bound) == (6, "at edge", "at most")
    assert (fit.grid_low, fit.grid_high) == (known["grid"][0], known["grid"][-1])
    for name in ("slope_below", "slope_above", "bic_gain"):
        assert getattr(fit, name) == pytest.approx(expected[name], abs=1e-9)
    slopes = Histogram.of(strengths).slopes()
    assert slopes[:5] == pytest.approx(expected["local_slopes_1_2_3_6_10_18"], abs=1e-6)
    assert np.isnan(slopes[5:]).all()


def test_lc10a_interval_does_not_depend_on_the_seed(lc10a):
    fits = [fit_bend(lc10a[0], seed=seed) for seed in range(30)]
    assert {(fit.knot_low, fit.knot_high) for fit in fits} == {(6, 15)}


def test_cells_of_the_lc_types(real, analyse):
    cells, edges = real["fw_al"]
    groups = analyse(cells, edges[:0]).groups.set_index(["side", "group"]).cells["right"]
    assert groups[["LC10a", "LC9", "LC11", "LC16"]].tolist() == [121, 92, 61, 74]


@pytest.fixture(scope="module")
def reference(data, real, analyse):
    """expected_cutoffs.csv beside our rows, fitted as it was: with no regard to a threshold."""
    ours, vectors = [], {}
    for name, network in real.items():
        result = analyse(*network, threshold=1, draws=100)
        tables = [result.cutoffs.query("population == 'all'"), result.partners]
        cutoffs, partners = (
            table.assign(group=(table.group.astype("str") + "|" + table.side.astype("str")))
            if name in ("larva", "fw_al")
            else table.astype({"group": "str"})
            for table in tables
        )
        ours.append(cutoffs.assign(data=name))
        vectors |= {(name, group): rows for group, rows in partners.groupby("group")}
    expected = pd.read_csv(data / "fly/expected_cutoffs.csv")
    both = expected.merge(pd.concat(ours), on=["data", "group", "strength"], suffixes=("", "_ours"))
    assert len(both) == len(expected) == 724
    return both, vectors


def test_every_reference_bend(reference):
    both, _ = reference
    for name in ("partners", "strong", "knot", "bic_gain"):
        np.testing.assert_allclose(both[f"{name}_ours"].astype(float), both[name], atol=1e-8)
    status = both.at_edge.map({True: "at edge", False: "ok"}).fillna("too little data")
    assert both.status.tolist() == status.tolist()
    assert (status == "at edge").sum() == 178
    assert both.knot_bound.isin(["at least", "only candidate"]).sum() == 148


def test_every_reference_power_law(reference):
    both, vectors = reference
    assert (both.power_law_status == "ok").tolist() == both.start.notna().tolist()
    fitted = both[both.start.notna()]
    assert (fitted.power_law_start != fitted.start).sum() == 29
    for row in fitted.itertuples():
        fit = fit_power_law(vectors[row.data, row.group][row.strength], start=int(row.start))
        if row.exponent == 6:
            assert fit.exponent > 5.99
        else:
            assert fit.exponent == pytest.approx(row.exponent, abs=0.01)
