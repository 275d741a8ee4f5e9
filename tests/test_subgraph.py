"""The selector, against the same selection made in pandas."""

import numpy as np
import pandas as pd
import pytest

import bouton
from bouton.demo import DATA
from bouton.graph.read import scan
from bouton.selector import Selector
from tests.support import table

EDGES = pd.read_csv(DATA / "connections.csv").rename(columns={"synapses": "weight"})
CELLS = pd.read_csv(DATA / "neurons.csv").set_index("neuron")


def pairs(part):
    return part.to_frame().set_index(["pre", "post"]).weight.to_dict()


def test_random_selections(worm):
    random = np.random.default_rng(0)
    for _ in range(25):
        selection, cells = {"min_weight": int(random.integers(0, 6))}, CELLS
        if random.random() < 0.5:
            selection["types"] = random.choice(CELLS.type.unique(), 60)
            cells = cells[cells.type.isin(selection["types"])]
        if random.random() < 0.5:
            selection["names"] = random.choice(CELLS.index, 200)
            cells = cells[cells.index.isin(selection["names"])]
        if random.random() < 0.3:
            selection["side"], cells = "left", cells[cells.side == "left"]
        if random.random() < 0.3:
            selection["where"], cells = (
                "n.kind <> 'motor' // a comment",
                cells[cells.kind.notna() & (cells.kind != "motor")],
            )
        part = worm.subgraph(**selection)
        edges = EDGES[EDGES.weight >= selection["min_weight"]]
        within = edges[edges.pre.isin(cells.index) & edges.post.isin(cells.index)]
        assert part.names == sorted(cells.index)
        assert pairs(part) == within.set_index(["pre", "post"]).weight.to_dict()
        dense = within.pivot(index="pre", columns="post", values="weight")
        dense = dense.reindex(index=part.names, columns=part.names).fillna(0)
        np.testing.assert_array_equal(part.matrix.toarray(), dense)


def test_reach_brings_the_partners(worm):
    for reach, end in (("outputs", EDGES.pre), ("inputs", EDGES.post)):
        part = worm.workspace.graph.subgraph(Selector(types=("AVA",)), reach=reach)
        expected = EDGES[end.isin(["AVAL", "AVAR"])]
        assert pairs(part) == expected.set_index(["pre", "post"]).weight.to_dict()
        assert part.cells.name[part.cells.selected].tolist() == ["AVAL", "AVAR"]


def test_signs_and_networkx(worm):
    with pytest.raises(bouton.InputError, match="bouton polarity"):
        worm.subgraph(sign=1)
    worm.polarity(method="scm")
    assert len(worm.subgraph(sign=-1).pre) == 563
    graph = worm.subgraph(properties=["sign"]).to_networkx()
    assert graph.nodes["AVAL"] == {"neuron": True, "type": "AVA", "side": "left"}
    assert sum(sign == 1 for *_, sign in graph.edges(data="sign")) == 1692


def test_mistakes_are_named(worm):
    for selection, message in [
        ({"types": "ava"}, "nearest are: AVA"),
        ({"names": ["AVAL", "AVAX"]}, "name AVAX"),
        ({"names": [7.2e17]}, "float"),
        ({"side": "L"}, "side L"),
        ({"region": "LH_R"}, "region LH_R"),
        ({"where": "n.kind ="}, "refused the query"),
        ({"min_wieght": 3}, "Did you mean min_weight"),
        ({"sign": 2}, "sign"),
    ]:
        with pytest.raises(bouton.InputError, match=message):
            worm.subgraph(**selection)


def test_a_graph_past_the_memory_is_refused_but_a_part_is_not(worm, monkeypatch):
    monkeypatch.setattr("bouton.memory.total", lambda: 100_000)
    with pytest.raises(bouton.TooLargeError, match="3,638 connections"):
        worm.subgraph()
    assert worm.subgraph(types="AVA").names == ["AVAL", "AVAR"]


def test_gap_junctions_count_each_way_and_add_before_the_threshold(connectome):
    rows = "a,b,chemical,2 b,a,electrical,3 a,b,electrical,3 c,c,electrical,1 b,c,chemical,4"
    connectome.load(table(connectome, "edges.csv", f"pre,post,type,synapses {rows}"))
    assert pairs(connectome.subgraph()) == {("a", "b"): 2, ("b", "c"): 4}
    gap = {("a", "b"): 3, ("b", "a"): 3, ("c", "c"): 1}
    assert pairs(connectome.subgraph(connections="gap")) == gap
    assert pairs(connectome.subgraph(connections="both", min_weight=5)) == {("a", "b"): 5}


def test_a_region_has_its_own_weights(connectome):
    rows = "1,2,LH_R,2,ACH 1,2,AL_R,7,ACH 2,3,LH_R,6,ACH 3,1,ALH_R,9,ACH"
    header = "pre_root_id,post_root_id,neuropil,syn_count,nt_type"
    connectome.load(table(connectome, "edges.csv", f"{header} {rows}"))
    assert pairs(connectome.subgraph(region="LH_R")) == {("1", "2"): 2, ("2", "3"): 6}
    assert pairs(connectome.subgraph(region="LH_R", min_weight=3)) == {("2", "3"): 6}


def test_many_pieces_and_a_hub(connectome, monkeypatch):
    monkeypatch.setattr(scan, "LINKS_A_QUERY", 300)
    ids = 720575940600000001 + np.arange(2000)
    edges = pd.DataFrame({"pre": [*[ids[0]] * 1999, *ids[1:]], "post": [*ids[1:], *ids[:-1]]})
    edges["weight"] = np.arange(len(edges)) + 1
    connectome.load(edges)
    expected = edges.astype({"pre": str, "post": str}).set_index(["pre", "post"]).weight
    assert pairs(connectome.subgraph(names=ids)) == expected.to_dict()


def test_parallel_connections_add_before_the_threshold_and_agree_or_have_no_sign(connectome):
    connectome.load(table(connectome, "edges.csv", "pre,post,weight a,b,3 a,c,6 a,d,4"))
    double = """
        MATCH (a)-[c]->(b) WHERE b.name IN ['b', 'c'] SET c.polarity = 1, c.seen = date()
        CREATE (a)-[:ConnectsTo {weight: 3, polarity: CASE b.name WHEN 'b' THEN 1 ELSE -1 END}]->(b)
    """
    connectome.query(double, write=True)
    part = connectome.subgraph(min_weight=5, properties=["polarity"])
    assert pairs(part) == {("a", "b"): 6, ("a", "c"): 9}
    np.testing.assert_array_equal(part.properties["polarity"], [1, np.nan])
    outputs = Selector(names=("a",), min_weight=5)
    assert connectome.workspace.graph.subgraph(outputs, reach="outputs").names == ["a", "b", "c"]
    with pytest.raises(bouton.InputError, match="seen is not a number"):
        connectome.subgraph(properties=["seen"])
