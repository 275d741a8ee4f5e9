import gzip
import json
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
import vl_convert

from bouton.analytics.strengths import Settings, partner_strengths
from bouton.report.drawing.images import image, specification
from bouton.report.strengths import figures


@pytest.fixture(scope="module", params=["synthetic", "fw_al"])
def figured(request, synthetic, analyse):
    is_real = request.param != "synthetic"
    network = request.getfixturevalue("real")[request.param] if is_real else synthetic
    result = analyse(*network, draws=100)
    return result, figures(result)


def test_figures_are_small_and_keep_long_ids(figured):
    result, charts = figured
    assert list(charts) == ["ccdf", "overlay", "partners", "slopes", "cutoffs", "knots"]
    texts = [json.dumps(specification(chart)).encode() for chart in charts.values()]
    assert sum(len(gzip.compress(text, 6)) for text in texts) < 2e6
    first = result.groups.iloc[result.with_most_strong_partners(1)[0]]
    rows = result.partners.query(f"group == {first.group!r} and side == {first.side!r}")
    drawn = image(charts["partners"], "svg")
    assert len(rows.partner.iloc[0]) == 18 and f"partner: {rows.partner.iloc[0]};" in drawn


def test_points_are_the_ccdf_and_fitted_lines_lie_on_them(figured):
    result, charts = figured
    table = charts["ccdf"].data.explode(["x", "y"]).astype({"x": float, "y": float})
    data = table.query("line == 'data'").drop(columns="line")
    curve = ["group", "strength", "population", "x"]
    both = table.query("line != 'data'").merge(data, on=curve)
    ratio = (both.y_x / both.y_y).groupby(both.line)
    assert ratio.min()["chords"] == ratio.max()["chords"] == 1
    assert ratio.median().tolist() == pytest.approx([1, 1, 1], abs=0.1)
    whole = result.ccdf.dropna(subset="side").astype(dict.fromkeys([*curve[:3], "side"], "str"))
    whole = whole.assign(group=whole.group + " (" + whole.side + ")", x=whole.value.astype(float))
    both = data.merge(whole, on=curve)
    assert len(both) == data.group.str.endswith(")").sum() > 1000
    assert both.y.to_numpy() == pytest.approx(both.share.to_numpy(), rel=1e-3)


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


def of_two_types(weights, **settings):
    cells = pd.DataFrame({"type": ["A", "B", None, None, None]})
    pre, post = [0, 0, 0, 1, 1, 1], [2, 3, 4] * 2
    return figures(partner_strengths(cells, pre, post, weights * 2, Settings(**settings)))


def marks(chart, kind):
    """The descriptions of a figure's marks of one kind."""
    svg = ElementTree.fromstring(image(chart, "svg"))
    groups = [each for each in svg.iter() if f"mark-{kind} role-mark" in each.get("class", "")]
    return [mark.get("aria-label") for group in groups for mark in group]


def test_panels_have_marks_and_axes_in_plain_numbers():
    charts = of_two_types([0.8, 12, 25])
    ccdf, cutoffs = (image(charts[name], "svg") for name in ("ccdf", "cutoffs"))
    assert ">0.3<" in ccdf and not re.search(r">\d+m<", ccdf)
    assert cutoffs.count(">tail − bulk slope<") == 2
    assert "90% interval" not in cutoffs and "Start of the" not in cutoffs


def test_counts_have_whole_ticks_and_marks_at_both_thresholds():
    whole, cut = of_two_types([1, 12, 25], strong=7), of_two_types([5, 12, 25], threshold=5)
    for name, panels in (("ccdf", 2 * 3), ("overlay", 2)):
        assert not re.search(r">0\.\d+<", image(whole[name], "svg"))
        assert marks(whole[name], "rule") == ["Strength (synapses): 7"] * panels
        assert marks(whole[name], "rect") == []
        assert marks(cut[name], "rect") == ["Strength (synapses): 5"] * panels
        assert "the data lack connections under 5" in image(cut[name], "svg")
