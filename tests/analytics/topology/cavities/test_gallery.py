import re
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import vl_convert

from bouton.analytics.topology.cavities import CavityList
from bouton.errors import InputError
from bouton.jobs import cavities as job
from bouton.jobs import persistence
from bouton.report.cavities import MOST, figures, gallery
from bouton.report.persistence import figures as barcodes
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
    titles = [chart.title.text for name, chart in figures(result).items() if "order" in name]
    assert titles[0] == "576 cavities of order 1: ranks 1 to 49 drawn"
    spans = [re.search(r"(\d+) to (\d+)", title).groups() for title in titles]
    ranks = [rank for first, last in spans for rank in range(int(first), int(last) + 1)]
    assert ranks == list(range(1, len(ranks) + 1)) and MOST <= len(ranks) < 576
    texts, _ = drawn(gallery(result, 1, first=570))
    assert re.findall(r"#(\d+)", " ".join(texts)) == list(map(str, range(570, 577)))
    [start] = re.findall(r"Each key starts with (\S+)", " ".join(texts))
    keys = [start + text[1:] for text in texts if text.startswith("…")]
    assert keys == result.table["key"][569:].tolist()
    with pytest.raises(InputError, match="Order 2 has 0 cavities"):
        gallery(result, 2)


def test_no_cavity_gives_no_figure():
    assert figures(result_of(nx.path_graph(3))) == {}


def test_cavities_on_the_same_cells_have_keys_of_their_own():
    result = result_of(cross_polytope(2))
    (shell,) = result.map.cavities[2]
    faces = np.concatenate([shell.faces, shell.faces[:, ::-1]])
    result.map.cavities[2] = CavityList(np.array([0, 8, 16]), faces, np.ones(16))
    assert result.table["key"].nunique() == 2


def test_summaries_are_drawn_beside_random_networks():
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 6))
    types = ["L1" if sum(divmod(node, 6)) % 2 else "<Mi1>" for node in graph]
    cells = pd.DataFrame({"name": [f"n{node:02}" for node in graph], "type": types, "kind": None})
    part = Subgraph(cells, *np.array(sorted(graph.edges)).T, np.ones(60), {"sign": -np.ones(60)})
    result = job.compute(job.Inputs(part), job.Parameters(random=2))
    charts = figures(result)
    assert "<Mi1>, L1, <Mi1>, L1" in drawn(charts["type-rings"])[0]
    assert "-, -, -, -" in drawn(charts["sign-rings"])[0]
    assert {"L1", "<Mi1>"} <= set(drawn(charts["types"])[0])
    assert "Beside 2 random networks" in str(result)


def test_a_barcode_has_a_line_for_each_hole():
    cells = pd.DataFrame({"name": list("abcdwxyz"), "type": None, "kind": None})
    arcs = [(0, 1, 9), (0, 2, 2), (0, 3, 6), (1, 2, 8), (2, 3, 7)]
    arcs += [(4, 5, 3), (4, 7, 3), (5, 6, 3), (6, 7, 3)]
    inputs = job.Inputs(Subgraph(cells, *np.array(arcs).T))
    charts = barcodes(persistence.compute(inputs, persistence.Parameters()))
    assert list(charts) == ["holes", "barcode-1"]
    texts, lines = drawn(charts["barcode-1"])
    assert ("Barcode of order 1: 2 holes" in texts, lines) == (True, 2)
    assert charts["holes"].data[["threshold", "holes"]].to_numpy().tolist() == [
        [2, 1],
        [3, 2],
        [6, 1],
    ]
