"""The analysis as users call it, and its queries, on a real Neo4j."""

import json
from collections import Counter
from itertools import permutations

import pandas as pd
import pytest

from bouton import demo
from bouton.cypher import library
from bouton.errors import InputError
from tests.analytics.topology.cavities.checker import Checker, graph_of
from tests.support import explain, table, value

STORED = """
MATCH (x:Complex)-[:HasCavity]->(c:Cavity)
RETURN c.key AS key, c.order AS order, c.rank AS rank, c.length AS length, c.weight AS weight,
  [(c)-[:Includes]->(n) | n.name] AS cells, c.cells AS listed,
  [(c)-[:HasFace]->(f:Clique) | [(f)-[:Includes]->(n) | n.name]] AS faces,
  [(c)-[:HasFace]->(f:Clique) | f.weight] AS weights
"""


def operators(plan):
    yield plan["operatorType"]
    for child in plan.get("children", []):
        yield from operators(child)


def test_the_worm_is_stored_and_can_be_queried(worm, cli):
    worm.polarity()
    summary = json.loads(cli(worm, "cavities", "--json").out)
    assert summary["betti"][:4] == [7, 69, 219, 2]
    assert summary["lengths"][:4] == summary["lower_bounds"][:4] == [0, 276, 2020, 32]
    assert ["2", "219", "2020", "2020", "yes"] in map(str.split, str(worm.cavities()).splitlines())

    rows = pd.read_csv(demo.DATA / "connections.csv").to_numpy().tolist()
    types = pd.read_csv(demo.DATA / "neurons.csv").set_index("neuron")["type"]
    checker, stored = Checker(graph_of(rows, types.index)), worm.query(STORED)
    for order in (1, 2, 3):
        checker.check(order, stored.query("order == @order")["faces"].tolist())
    for cavity in stored.itertuples():
        assert set(cavity.cells) == {cell for face in cavity.faces for cell in face}
        if cavity.order == 1:
            steps = zip(cavity.listed, [*cavity.listed[1:], cavity.listed[0]], strict=True)
            assert sorted(map(sorted, steps)) == sorted(map(sorted, cavity.faces))
        assert cavity.weights == list(map(checker.weight, cavity.faces))
        assert (cavity.length, cavity.weight) == (len(cavity.faces), sum(cavity.weights))
    through = stored[["AVAL" in cells for cells in stored["cells"]]]
    cliques, cavities = value(
        worm, "MATCH ({name: 'AVAL'})-[i:InComplex]->() RETURN [i.cliques, i.cavities]"
    )
    assert cavities == [sum(through["order"] == order) for order in range(len(cavities))]
    assert cliques == [
        sum("AVAL" in each for each in checker.cliques[k]) for k in range(len(cliques))
    ]

    weights = {(pre, post): weight for pre, post, weight in rows}
    signed = "MATCH (a)-[c:ConnectsTo]->(b) RETURN a.name, b.name, coalesce(c.sign, 0)"
    signs = {(pre, post): sign for pre, post, sign in worm.records(signed, {})[1]}

    def arcs(faces):
        return sorted({arc for face in faces for arc in permutations(face, 2) if arc in weights})

    for order, rank, asked in [
        (3, 1, {}),
        (1, 1, {"order": 1}),
        (2, 219, {"order": 2, "rank": 219}),
        (2, 7, {"key": stored.query("order == 2 and rank == 7")["key"].item(), "order": 1}),
    ]:
        expected = arcs(stored.set_index(["order", "rank"])["faces"][order, rank])
        shown = worm.query("cavity-connections", **asked).fillna({"sign": 0})
        assert shown[
            ["pre", "post", "preType", "postType", "weight", "sign"]
        ].to_numpy().tolist() == [
            [a, b, types[a], types[b], weights[a, b], signs[a, b]] for a, b in expected
        ]
        drawn = worm.records("cavity", asked)[1]
        assert sorted((a["name"], b["name"], link["weight"]) for a, link, b in drawn) == [
            (*arc, weights[arc]) for arc in expected
        ]

    made = worm.query("neuron-cavities", name="AVAL", limit=1000).set_index("key")
    assert sorted(made.index) == sorted(through["key"])
    for cavity in through.itertuples():
        count = Counter(signs[arc] for arc in arcs(cavity.faces))
        row = made.loc[cavity.key]
        assert row[["excitatory", "inhibitory", "unsigned"]].tolist() == [
            count[1],
            count[-1],
            count[0],
        ]
        assert row["excitatoryShare"] == count[1] / (count[1] + count[-1])
    assert made["inhibitory"].sum() > 0
    assert len(worm.query("neuron-cavities", name="AVAL", order=2, limit=3)) == 3

    query = library.find("neuron-cavities")
    plan = explain(worm, query.cypher, query.bind({"name": "AVAL"}))
    assert not [each for each in operators(plan) if "Scan" in each]

    inhibitory = worm.cavities(sign=-1, method="spanning-tree")
    only = Checker(graph_of([row for row in rows if signs[row[0], row[1]] == -1], types.index))
    faces = inhibitory.faces.groupby("key")["cells"].agg(list)
    for order, keys in inhibitory.table.groupby("order")["key"]:
        only.check(order, faces[keys].tolist())
    assert set(worm.query("cavity-connections", order=1)["sign"]) == {-1}
    assert worm.query("cavity-connections", complex="defaults")["key"].isin(stored["key"]).all()
    assert value(worm, "RETURN COUNT { (:Cavity) }") == 290 + len(inhibitory.table)


def test_a_note_stays_with_its_cavity(connectome):
    ring = "pre,post,weight w,x,1 x,y,1 y,z,1 z,w,1"
    connectome.load(table(connectome, "edges.csv", ring))
    (key,) = connectome.cavities().table["key"]
    connectome.query("MATCH (c:Cavity) SET c.note = 'mine'", write=True)
    table(connectome, "edges.csv", f"{ring} a,b,5 b,c,5 c,d,5 d,a,5")
    connectome.refresh()
    notes = "MATCH (c:Cavity) RETURN c.rank, c.cells, c.note, c.key = $key ORDER BY c.rank"
    assert list(map(list, connectome.records(notes, {"key": key})[1])) == [
        [1, list("abcd"), None, False],
        [2, list("wxyz"), "mine", True],
    ]


def test_queries_show_only_the_selected_connections(connectome):
    rows = "a,b,3,chemical b,a,1,chemical b,c,3,chemical c,d,3,chemical a,c,1,chemical"
    connectome.load(table(connectome, "edges.csv", f"pre,post,weight,type {rows} a,d,4,electrical"))
    empty = connectome.cavities(min_weight=2)
    assert str(empty) == "0 cavities among 4 cells (min_weight=2)"
    assert not any(len(each) for name, each in empty.tables().items() if name != "orders")
    with pytest.raises(InputError, match="No stored cavity"):
        connectome.query("cavity")

    both = connectome.cavities(min_weight=2, connections="both")
    assert both.table[["length", "weight"]].to_numpy().tolist() == [[4, 13]]
    shown = connectome.query("cavity-connections")
    links = sorted(
        ("".join(sorted(row.pre + row.post)), row.connection) for row in shown.itertuples()
    )
    assert links == [
        ("ab", "ConnectsTo"),
        ("ad", "GapJunction"),
        ("bc", "ConnectsTo"),
        ("cd", "ConnectsTo"),
    ]
    assert connectome.query("neuron-cavities", name="a")["unsigned"].tolist() == [3]


def test_bad_options_end_with_a_message(connectome, cli):
    connectome.load(table(connectome, "edges.csv", "pre,post,weight a,b,1"))
    for option, given in [("--max-order", 0), ("--effort", -1), ("--method", "longest")]:
        done = cli(connectome, "cavities", f"{option}={given}")
        assert done.code == 2
        assert option[2:].replace("-", "_") in done.err
    assert value(connectome, "RETURN COUNT { (:Complex) }") == 0


def small_circuit(connectome):
    """A ring abcd that the weak a→c fills, and a ring cdxyz that nothing fills."""
    rows = "a,b,9 b,c,8 c,d,7 d,a,6 a,c,2 d,x,5 x,y,5 y,z,4 z,c,5"
    types = "a,A b,B c,C d,D x,LC10a y,LC10b z,C"
    connectome.load(
        table(connectome, "edges.csv", f"pre,post,weight {rows}"),
        table(connectome, "cells.csv", f"name,type {types}"),
    )


def test_holes_through_cells_are_those_of_the_whole_selection(connectome, cli):
    small_circuit(connectome)
    summary = json.loads(cli(connectome, "cavities", "--through", "b", "LC10*", "--json").out)
    found = [(row["name"], row["length"]) for row in summary["through"] if row["order"] == 1]
    assert found == [("b", None), ("x", 5), ("y", 5)]
    assert connectome.query("neuron-cavities", name="x")["cells"].tolist() == [list("cdxyz")]
    strong = connectome.cavities(through="C", min_weight=3, write=False)
    assert strong.table["cells"].tolist() == [list("abcd"), list("cdxyz")]
    assert "a, b, c, d" in str(strong)
    for options, complaint in [
        ({"through": "LC10"}, "nearest are: LC10"),
        ({"through": "a", "types": "C"}, "No cell of a is in the selection"),
        ({"through": "a", "random": 2}, "leave out --through"),
        ({"top": 3}, "goes with --through"),
    ]:
        with pytest.raises(InputError, match=complaint):
            connectome.cavities(**options)


def test_holes_through_one_cell_are_not_taken_for_all_of_anothers(connectome):
    small_circuit(connectome)
    connectome.cavities(through="x", min_weight=3)
    with pytest.raises(InputError, match="d is not among the cells"):
        connectome.query("neuron-cavities", name="d")
    connectome.cavities(min_weight=3)
    connectome.cavities(through="y", min_weight=3)
    both = connectome.query("neuron-cavities", name="d")
    assert both["cells"].tolist() == [list("abcd"), list("cdxyz")]
    types = connectome.query("cavity-types")
    assert types.loc[0].tolist() == ["C", 2, 2, "min_weight=3"]


def test_rings_are_listed_in_turn_and_ids_are_printed_with_their_types(connectome):
    connectome.load(
        table(connectome, "edges.csv", "pre,post,weight 11,13,9 13,12,8 12,14,7 14,11,6"),
        table(connectome, "cells.csv", "name,type 11,L1 12,T4 13,Mi1 14,Tm3"),
    )
    through, bars = connectome.cavities(through="T4"), connectome.persistence()
    for result in (through, bars):
        assert result.members["name"].tolist() == ["11", "13", "12", "14"]
        assert len(result.faces) == 4
        assert "11 (L1), 13 (Mi1), 12 (T4), 14 (Tm3)" in str(result)
    assert "11 (L1), 13 (Mi1)" in str(connectome.cliques(write=False))


def test_the_summary_follows_the_signs_in_the_graph(connectome):
    small_circuit(connectome)
    result = connectome.cavities(min_weight=3)
    assert result.type_rings["ring"].tolist() == ["A, B, C, D", "C, C, D, LC10a, LC10b"]
    stored = connectome.query("cavity-types")
    assert stored[["type", "cavities"]].to_numpy().tolist() == [
        *(["C", 2], ["D", 2], ["A", 1], ["B", 1], ["LC10a", 1], ["LC10b", 1])
    ]
    assert stored["type"].tolist() == result.types["type"].tolist()
    sign = "MATCH (n)-[c:ConnectsTo]->() SET c.sign = CASE n.name WHEN 'a' THEN -1 ELSE 1 END"
    connectome.query(sign, write=True)
    rings = connectome.cavities(min_weight=3).sign_rings["ring"]
    assert rings.tolist() == ["+, +, +, +, +", "+, +, +, -"]


def test_persistence_is_stored_on_cavities(connectome, cli):
    small_circuit(connectome)
    assert "2 holes over all weights among 7 cells" in cli(connectome, "persistence").out
    stored = connectome.query("persistent-cavities").fillna({"filled": 0})
    assert stored[["born", "filled", "lifetime", "cells"]].to_numpy().tolist() == [
        [6, 2, 4, list("abcd")],
        [4, 0, 2, list("cdxyz")],
    ]
    assert len(connectome.query("cavity-connections", key=stored["key"][1])) == 5
    one = connectome.persistence(store=1, write=False)
    assert one.table["filled_by"].map(len).tolist() == [3, 0]
    assert one.table["closed_by"].tolist() == [["a", "d"], ["y", "z"]]
    assert len(one.cavities) == 1
    assert str(connectome.persistence(min_weight=7)).startswith("0 holes")
