import json
import re

import pandas as pd
import pytest
import vl_convert

from bouton.analytics.strengths import partner_strengths
from bouton.report.strengths import figures


@pytest.fixture(scope="module", params=["synthetic", "fw_al"])
def figured(request, synthetic, analyse):
    is_real = request.param != "synthetic"
    network = request.getfixturevalue("real")[request.param] if is_real else synthetic
    result = analyse(*network, draws=100)
    return result, figures(result)


def test_figures_are_small_and_keep_long_ids(figured):
    result, charts = figured
    assert list(charts) == ["ccdf", "partners", "slopes", "cutoffs", "knots"]
    assert sum(len(chart.to_json(indent=None)) for chart in charts.values()) < 3e6
    first = result.groups.iloc[result.with_most_strong_partners(8)[0]]
    rows = result.partners.query(f"group == {first.group!r} and side == {first.side!r}")
    drawn = vl_convert.vegalite_to_svg(charts["partners"].to_dict())
    assert len(rows.partner.iloc[0]) == 18 and f">{rows.partner.iloc[0]}<" in drawn


def test_fitted_lines_lie_on_their_curves(figured):
    table = figured[1]["ccdf"].data
    data = table.query("line == 'data'").drop(columns="line")
    both = table.query("line != 'data'").merge(data, on=["of", "strength", "population", "x"])
    ratio = (both.y_x / both.y_y).groupby(both.line)
    assert ratio.min()["chords"] == ratio.max()["chords"] == 1
    assert ratio.median().tolist() == pytest.approx([1, 1, 1], abs=0.1)


@pytest.mark.parametrize("weights", [[1, 12], [0.25, 3.5]])
def test_a_tiny_result_with_odd_names_is_drawn(weights):
    cells = pd.DataFrame({"name": ["a", "<b>"], "type": ["5th' + s-LNv", None], "neuron": False})
    charts = figures(partner_strengths(cells, [0, 0], [0, 1], weights))
    assert list(charts) == ["ccdf", "partners", "slopes"]  # no curve has a cutoff
    drawn = {
        name: vl_convert.vegalite_to_svg(json.loads(chart.to_json()))
        for name, chart in charts.items()
    }
    assert "&lt;b&gt;" in drawn["partners"] and "5th' + s-LNv" in drawn["ccdf"]
    assert figures(partner_strengths(cells, [], [], [])) == {}


def test_panels_have_marks_and_axes_in_plain_numbers():
    cells = pd.DataFrame({"type": ["A", "B", None, None, None]})
    weights = [0.8, 12, 25] * 2
    charts = figures(partner_strengths(cells, [0, 0, 0, 1, 1, 1], [2, 3, 4] * 2, weights))
    ccdf, cutoffs = (vl_convert.vegalite_to_svg(charts[n].to_dict()) for n in ("ccdf", "cutoffs"))
    assert ccdf.count(">strength (synapses)<") == 2 * 3  # under each group's three strengths
    assert ">0.8<" in ccdf or ">0.7<" in ccdf
    assert not re.search(r">\d+m<", ccdf)
    assert cutoffs.count(">flattening: tail − bulk slope<") == 2
    assert "knot and 90%" not in cutoffs and "start of the power law" not in cutoffs
