import json
from dataclasses import replace

import numpy as np
import pytest
import vl_convert

from bouton.analytics.recovery import Protocol, recover, simulate
from bouton.report.drawing.style import GREY
from bouton.report.recover import figures
from bouton.subgraph import Subgraph


@pytest.fixture(scope="module")
def result():
    truth = simulate(12, Protocol(recordings=8, steps=300, measured=0.6), seed=800)
    return recover(truth.recordings, anatomy=Subgraph.from_matrix(truth.weights.T, truth.names))


def test_the_matrix_shows_each_edge_and_each_unknown_pair(result):
    charts = figures(result)
    assert list(charts) == ["coupling", "precision", "matrix", "coverage", "agreement"]
    cells = charts["matrix"].hconcat[0].data["values"]
    shown = {(c["from"], c["to"]): c["weight"] for c in cells if c["weight"] is not None}
    edges = {(row.pre, row.post): row.weight for row in result.table.itertuples()}
    assert edges
    assert shown == pytest.approx(edges, rel=0.01)

    drawn = vl_convert.vegalite_to_svg(charts["coverage"].to_json())
    assert drawn.count(f'fill="{GREY}"') == 2 * result.identifiability.unseen_pairs > 0
    assert "(simulated)" in drawn


def test_coupling_is_drawn_beside_the_anatomy(result):
    charts, table = figures(result), result.coupling
    cells = charts["coupling"].hconcat[0].data["values"]
    shown = {(c["from"], c["to"]): c["strength"] for c in cells}
    reliable = table[table.reliable]
    assert len(reliable)
    assert sum(value is not None for value in shown.values()) == 2 * len(reliable)
    for row in reliable.itertuples():
        assert shown[row.pre, row.post] == pytest.approx(row.strength, rel=0.01)
    curve = charts["precision"].data.query("source == 'Coupling'")
    expected = [(table.anatomy.head(count) > 0).mean() for count in curve.pairs]
    assert curve.precision.tolist() == pytest.approx(expected)


def test_a_large_recovery_stays_small(result):
    dense = np.random.default_rng(0).random((1000, 1000))
    names = [str(720575940602398473 + index) for index in range(1000)]
    coupling = replace(result.undirected, strength=dense, q_value=dense)
    matrices = dict.fromkeys(("weights", "anatomy", "undirected_anatomy", "correlation"), dense)
    large = replace(result, names=names, undirected=coupling, together=dense * 9 // 1, **matrices)
    sizes = [len(json.dumps(chart.to_dict(validate=False))) for chart in figures(large).values()]
    assert sum(sizes) < 3e6
