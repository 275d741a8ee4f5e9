import json
from dataclasses import replace

import numpy as np
import pytest
import vl_convert

from bouton.analytics.recovery import Anatomy, Protocol, recover, simulate
from bouton.report.recover import figures
from bouton.report.style import GREY


@pytest.fixture(scope="module")
def result():
    truth = simulate(12, Protocol(recordings=8, steps=300, measured=0.6), seed=800)
    return recover(truth.recordings, anatomy=Anatomy(truth.names, truth.weights))


def test_the_matrix_shows_each_edge_and_each_unknown_pair(result):
    charts = figures(result)
    assert list(charts) == ["matrix", "coverage", "agreement"]
    cells = charts["matrix"].hconcat[0].data["values"]
    shown = {(c["from"], c["to"]): c["weight"] for c in cells if c["weight"] is not None}
    edges = {(row.pre, row.post): row.weight for row in result.table.itertuples()}
    assert edges
    assert shown == pytest.approx(edges, rel=0.01)

    drawn = vl_convert.vegalite_to_svg(charts["coverage"].to_json())
    assert drawn.count(f'fill="{GREY}"') == 2 * result.identifiability.unseen_pairs > 0
    assert "(simulated)" in drawn


def test_a_large_recovery_stays_small(result):
    dense = np.random.default_rng(0).random((1000, 1000))
    names = [str(720575940602398473 + index) for index in range(1000)]
    large = replace(result, names=names, weights=dense, anatomy=dense, together=dense * 9 // 1)
    sizes = [len(json.dumps(chart.to_dict(validate=False))) for chart in figures(large).values()]
    assert sum(sizes) < 3e6
