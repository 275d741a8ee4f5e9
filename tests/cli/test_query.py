"""Queries, and the text that comes out of them."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bouton
from bouton import text
from bouton.cypher import quote
from bouton.graph.element_types import ElementType
from tests.support import table, value

BIG = 7205759406417734721


def test_queries_are_read_only_unless_asked(connectome, cli):
    refused = cli(connectome, "query", "CREATE (:Note)")
    assert (refused.code, "--write" in refused.err) == (2, True)
    assert cli(connectome, "query", "CREATE (:Note)", "--write").code == 0
    assert value(connectome, "RETURN COUNT { (:Note) }") == 1
    connectome.query("MATCH (n) DETACH DELETE n", write=True)
    assert value(connectome, "RETURN COUNT { () }") == 0


def test_a_mistake_shows_its_place(connectome):
    with pytest.raises(bouton.InputError, match=r"(?s)line 1, column.*RETRUN"):
        connectome.query("MATCH (n) RETRUN n")


def test_long_ids_stay_exact_every_way_out(connectome, cli):
    connectome.load(table(connectome, "edges.csv", f"pre,post,weight {BIG},x,1"))
    cypher = "MATCH (n:Neuron) RETURN n.bodyId AS id ORDER BY id"
    assert connectome.query(cypher).id.tolist()[0] == BIG
    assert connectome.subgraph(cell_properties=["bodyId"]).cells.bodyId[0] == BIG
    assert json.loads(cli(connectome, "query", cypher, "--format", "json").out) == [
        {"id": str(BIG)},
        {"id": None},
    ]
    for form in ("csv", "table"):
        assert str(BIG) in cli(connectome, "query", cypher, "--format", form).out.split()
    for key in ("name", "bodyId"):
        find = f"MATCH (n:Neuron {{{key}: $id}}) RETURN count(n) AS n"
        found = cli(connectome, "query", find, "--param", f"id={BIG}", "--format", "json")
        assert json.loads(found.out) == [{"n": 1}]


def test_nodes_paths_points_and_times_become_plain(connectome, cli):
    connectome.query("CREATE (:A {k: 1})-[:R {w: 2}]->(:B {k: 3})", write=True)
    cypher = "MATCH p = (a:A)-->() RETURN a, p, point({x: 1, y: 2}) AS at, date('2024-05-06') AS on"
    assert json.loads(cli(connectome, "query", cypher, "--format", "json").out) == [
        {"a": {"k": 1}, "p": [{"k": 1}, {"w": 2}, {"k": 3}], "at": [1, 2], "on": "2024-05-06"}
    ]
    assert list(connectome.query("MATCH (n:Absent) RETURN n.k AS k").columns) == ["k"]


def test_any_key_stays_a_key(connectome):
    for key in ["a b", "`", "\\u0060} RETURN 2 //", "\\", "{{type}}", "$x", "µ'\""]:
        assert value(connectome, f"RETURN {{{quote(key)}: 1}}") == {key: 1}


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_text_stays_text(name):
    [_, [cell, number]] = csv.reader(io.StringIO(text.to_csv(["a", "b"], [[name, -1]]), newline=""))
    assert number == "-1"
    assert cell == ("'" + name if name[0] in "=+-@\t\r" else name)
    assert all(line.isprintable() for line in text.to_table(["a"], [[name]]).split("\n"))


def test_shapes_survive_as_text():
    for shape in (ElementType("Cavity"), ElementType("Includes", "Cavity", "Segment")):
        assert ElementType.parse(str(shape)) == shape
