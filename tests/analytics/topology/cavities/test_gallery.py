import re
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import vl_convert

from bouton.errors import InputError
from bouton.jobs import cavities as job
from bouton.report.cavities import MOST, figures, gallery
from bouton.subgraph import Subgraph
from tests.analytics.topology.cavities.networks import cross_polytope


def result_of(graph, names=None, kinds=None):
    graph = nx.convert_node_labels_to_integers(graph)
    names = names or [f"n{node:05}" for node in graph]
    cells = pd.DataFrame({"name": names, "type": None, "kind": kinds})
    pre, post = np.array(sorted(graph.edges)).T
    return job.compute(job.Inputs(Subgraph(cells, pre, post, np.ones(len(pre)))), job.Parameters())


def drawn(chart):
    """The texts of a figure, and the number of its lines."""
    svg = ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict()))
    rules = [group for group in svg.iter() if "mark-rule role-mark" in group.get("class", "")]
    return [each.text for each in svg.findall(".//{*}text")], sum(map(len, rules))


def test_every_cavity_is_drawn_with_its_names():
    ring = ["007", "1e3", '<b>,"x', "720575940602398473"]
    names = [*ring, *"ABCDEF"]
    graph = nx.disjoint_union(nx.cycle_graph(4), cross_polytope(2))
    charts = figures(result_of(graph, names, ["motor", None] * 5))
    assert list(charts) == ["lengths", "order-1", "order-2"]
    texts, lines = drawn(charts["order-1"])
    assert {*ring[:3], "…398473", "motor", "unknown", "1 cavity of order 1"} <= set(texts)
    assert lines == 4
    texts, lines = drawn(charts["order-2"])
    assert set("ABCDEF") <= set(texts)
    assert lines == 12
    assert "Cavities by length" in drawn(charts["lengths"])[0]


def test_a_long_gallery_says_what_it_leaves_out():
    result = result_of(nx.grid_2d_graph(25, 25))
    assert figures(result)["order-1"].title == f"576 cavities of order 1: ranks 1 to {MOST} drawn"
    texts, _ = drawn(gallery(result, 1, first=570))
    assert re.findall(r"#(\d+)", " ".join(texts)) == list(map(str, range(570, 577)))
    with pytest.raises(InputError, match="Order 2 has 0 cavities"):
        gallery(result, 2)


def test_no_cavity_gives_no_figure():
    assert figures(result_of(nx.path_graph(3))) == {}


def test_cavities_on_the_same_cells_have_keys_of_their_own():
    result = result_of(cross_polytope(2))
    (shell,) = result.map.cavities[2]
    result.map.cavities[2].append(type(shell)(shell.faces[:, ::-1], shell.weights))
    assert result.keys.nunique() == 2
