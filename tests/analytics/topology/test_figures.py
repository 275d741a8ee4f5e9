import json
from math import comb

import numpy as np
import pandas as pd
import pytest

from bouton.jobs import cliques, topology
from bouton.jobs._shared.flag_complex import Inputs
from bouton.report import cliques as clique_figures
from bouton.report import topology as topology_figures
from bouton.subgraph import Subgraph
from tests.analytics.topology import oracles


def inputs(size, pre, post):
    names = [str(720575940602398473 + index) for index in range(size)]
    cells = pd.DataFrame({"name": names, "type": None, "kind": None})
    return Inputs(Subgraph(cells, pre, post, np.ones(len(pre), np.int64)))


def test_long_counts_and_ids_reach_the_figures_as_text():
    parameters = topology.Parameters(thresholds=(1, 2), random=2)
    result = topology.compute(inputs(*oracles.multipartite(*[1] * 70)), parameters)
    charts = topology_figures.figures(result)
    assert list(charts) == ["counts", "betti", "participation", "thresholds", "random"]
    texts = {name: json.dumps(chart.to_dict(), allow_nan=False) for name, chart in charts.items()}
    assert f'"{comb(70, 35):,}"' in texts["counts"]
    assert '"720575940602398473"' in texts["participation"]


@pytest.mark.parametrize("parts", [(1,), (3,), (2, 2, 2)])
def test_small_graphs_are_drawn_and_printed(parts):
    graph = inputs(*oracles.multipartite(*parts))
    surveyed = topology.compute(graph, topology.Parameters(thresholds=(9,), random=2))
    listed = cliques.compute(graph, cliques.Parameters(maximal=True))
    for result, figures in ((surveyed, topology_figures), (listed, clique_figures)):
        assert f"{sum(parts)} cells" in str(result)
        assert all(len(table) for table in result.tables().values())
        charts = figures.figures(result).values()
        assert charts
        assert all(chart.to_dict()["title"] for chart in charts)


def test_cliques_lists_the_orders_that_fit_and_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr("bouton.analytics.topology.clique_search.listing.QUICK", 100_000)
    result = cliques.compute(inputs(*oracles.multipartite(*[1] * 70)), cliques.Parameters())
    listed = [comb(70, cells) for cells in (1, 2, 3)]
    assert result.summary()["by_order"] == listed
    assert f"Left out: the cliques from order 3 ({2**70 - 1 - sum(listed):,})" in str(result)
