import pandas as pd
import pytest

from bouton import InputError, TooLargeError
from bouton.graph.read import advice, naming

NEURONS = pd.DataFrame(
    [
        ("AVAL", "command", "left"),
        ("AVAR", "command", "right"),
        ("VB2", "motor", None),
        ("LC10", "odd (a)+", "left"),
        ("720575940600000001", "LC10", "left"),
        ("720575940600000002", "LC10a", "right"),
        ("720575940600000003", "LC10b", "left"),
        ("720575940600000004", "LC1*", "left"),
    ],
    columns=["name", "type", "side"],
)
ONE, TWO, THREE, FOUR = NEURONS["name"][4:]


@pytest.fixture
def named(connectome):
    ring = pd.DataFrame(
        {"pre": NEURONS["name"], "post": [*NEURONS["name"][1:], "AVAL"], "weight": 1}
    )
    connectome.load(ring, NEURONS)
    return connectome


def test_a_word_is_a_name_else_a_type_else_a_class_else_a_wildcard(named):
    graph = named.workspace.graph
    for words, expected in [
        (["LC10"], ["LC10"]),
        (["LC10a", "command", "AVAL"], [TWO, "AVAL", "AVAR"]),
        (["AVA", "VB02"], ["AVAL", "AVAR", "VB2"]),
        (["LC1*"], [FOUR]),
        (["LC10*"], [ONE, TWO, THREE]),
        (["*10?"], [TWO, THREE]),
        (["odd (?)+"], ["LC10"]),
    ]:
        assert naming.cells(graph, words) == expected
    assert naming.cells(graph, ["LC10*", "AVA"], "right") == [TWO, "AVAR"]
    assert named.subgraph(types=["LC10", "AVA"]).names == [ONE, "AVAL", "AVAR"]
    assert named.subgraph(names="LC10*", types="*b").names == [THREE]

    for words, side, message in [
        (["AVAL", "lc10a", "x"], None, r"name lc10a \(nor 1 more.*nearest are: LC10a"),
        (["LC2*"], None, r"LC2\*. The nearest are: LC1"),
        (["LC10."], None, "No cell has"),
        (["720575940600000000"], None, "nearest are: 72057594060000000[1-4]"),
        (["AVAL,AVAR"], None, "no commas"),
        ([""], None, "An empty word"),
        (["AVAL"], "right", "No cell of AVAL is on the side right"),
        (["AVAL"], "L", "side L. There are: left, right"),
    ]:
        with pytest.raises(InputError, match=message):
            naming.cells(graph, words, side)
    with pytest.raises(InputError, match=r"type AVAL\. It is the name of a cell"):
        named.subgraph(types="AVAL")


def test_a_query_is_run_for_each_cell_that_a_word_names(named, monkeypatch):
    both = named.query("outputs", name="AVA")
    assert both[["name", "partner"]].to_numpy().tolist() == [["AVAL", "AVAR"], ["AVAR", "VB2"]]
    assert list(both.columns[1:]) == list(named.query("outputs", name="VB02").columns)
    assert len(named.query("shortest-paths", pre="command", post="LC10?")) == 4
    assert named.query("type-outputs", type="LC10?")["given_type"].tolist() == ["LC10a", "LC10b"]
    with pytest.raises(InputError, match="nearest are: AVA"):
        named.query("outputs", name="AVAX")
    monkeypatch.setattr(advice, "MOST_RUNS", 3)
    with pytest.raises(TooLargeError, match="4 times, once for each pre and post"):
        named.query("shortest-paths", pre="command", post="LC10?")
