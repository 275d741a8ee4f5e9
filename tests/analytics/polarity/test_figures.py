import json
import re
from dataclasses import replace

import numpy as np
import pytest
import vl_convert

from bouton.analytics.polarity import Evidence, Options, Predictions, Wiring, infer
from bouton.errors import InputError
from bouton.report.polarity import figures, network
from tests.analytics.polarity.support import numbered, random_case


@pytest.fixture(scope="module")
def result(evidence):
    return infer(evidence, Options(method="scm"))


def rows(chart, column):
    [found] = [each for each in chart.to_dict()["datasets"].values() if column in each[0]]
    return found


def svg(chart):
    return vl_convert.vegalite_to_svg(chart.to_dict())


def test_the_worms_figures(result):
    charts = figures(result)
    assert list(charts) == [
        *("precision-by-method", "precision-by-alpha", "precision-by-share"),
        *("rules", "balance", "neuron-balance", "network"),
    ]
    points = rows(charts["precision-by-method"], "rank")
    assert max(p["rank"] for p in points if p["group"] == "scm" and p["precision"] >= 0.95) == 290
    assert sum(row["Synapses"] for row in rows(charts["balance"], "Synapses")) == 20589
    drawn = {(e["pre"], e["post"]): e["sign"] for e in rows(charts["network"], "pre")}
    assert charts["network"].title.subtitle == [
        f"The heaviest part: {len(drawn)} of 3,638 connections"
    ]
    heaviest = result.table.nlargest(20, "weight")
    words = heaviest["sign"].fillna(0).map({1: "excitatory", -1: "inhibitory", 0: "unsigned"})
    assert [drawn[pair] for pair in zip(heaviest.pre, heaviest.post, strict=True)] == list(words)
    for slug in charts:
        assert "<path" in svg(charts[slug])
    picked = svg(network(result, "AIYL", "class"))
    labels = set(re.findall(r">([^<>]+)</text>", picked))
    assert {"AIYL", "AWCL", "complex"} <= labels
    assert "AVAL" not in labels


def test_the_network_around_a_neuron(result):
    edges = rows(network(result, "AIYL"), "pre")
    expected = result.table.query("pre == 'AIYL' or post == 'AIYL'")
    assert sorted(edge["weight"] for edge in edges) == sorted(expected["weight"])
    assert "AWCL" in svg(network(result, "AIYL", "class"))
    with pytest.raises(InputError, match="nobody"):
        network(result, "nobody")


def test_a_large_network_stays_small_and_keeps_long_ids():
    wiring, _, _ = random_case(0, size=1500, density=0.1)
    names = [str(720575940600000001 + cell) for cell in range(1500)]
    predictions = Predictions(np.resize(["ACh", "GABA"], 1500), np.ones(1500), np.ones(1500))
    charts = figures(infer(Evidence(wiring, names, None, None, predictions, "fly")))
    assert list(charts) == ["balance", "neuron-balance", "network"]
    assert sum(len(json.dumps(chart.to_dict())) for chart in charts.values()) < 2e6
    assert {edge["pre"] for edge in rows(charts["network"], "pre")} <= set(names)


@pytest.mark.parametrize(("seed", "size"), [(0, 2), (1, 3), (2, 12)])
def test_tiny_networks_and_odd_names_are_drawn(seed, size):
    wiring, signs, expression = random_case(seed, size=size)
    evidence = Evidence(wiring, [f"<b>'{name}\"" for name in numbered(size)], None, signs)
    for case in evidence, replace(evidence, expression=expression):
        drawings = [svg(chart) for chart in figures(infer(case, Options(method="spa"))).values()]
        assert "&lt;b&gt;'n0000" in drawings[-1]


def onto_one_cell(excitatory, inhibitory):
    wiring = Wiring(3, np.array([0, 1]), np.array([2, 2]), np.array([excitatory, inhibitory]))
    return infer(Evidence(wiring, numbered(3), None, np.array([1, -1])), Options(method="spa"))


@pytest.mark.parametrize("tenths", [3, 6, 7])
def test_a_share_on_a_bins_edge_is_in_the_bin_that_it_starts(tenths):
    bins = figures(onto_one_cell(tenths, 10 - tenths))["neuron-balance"].data
    filled = bins.query("direction == 'inputs' and cells > 0")
    assert filled["share"].tolist() == [f"{tenths}0–{tenths + 1}0%"]


def test_connections_without_weight_have_no_balance_by_synapse():
    result = onto_one_cell(0, 0)
    assert "E:I is 50:50 by connection and undefined by synapse." in str(result)
    assert "E:I undefined by synapse" in svg(figures(result)["balance"])
