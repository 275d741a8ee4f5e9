"""What format 1 stored opens whole. scripts/make_format_fixture.py shows what that is."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from tests.support import value, weights

FOLDER = Path(__file__).parents[2] / "formats/1"
WEIGHTS = {("A1", "B1"): 5, ("A2", "B1"): 7, ("B1", "C1"): 2, ("C1", "A1"): 1, ("A1", "A2"): 4}
SIGNS = {"A1B1": 1, "A2B1": 1, "B1C1": -1}


def check(connectome, expected):
    assert weights(connectome) == expected
    signs = "MATCH (a)-[c:ConnectsTo]->(b) WHERE c.sign IS NOT NULL RETURN a.name + b.name, c.sign"
    assert dict(map(tuple, connectome.records(signs, {})[1])) == SIGNS
    [added] = connectome.query(
        "MATCH (n:Note)-[about:About]->(a:Checked)-[c:ConnectsTo]->({name: 'B1'}) "
        "RETURN n.text, n.at, about.score, a.note, c.proofread"
    ).values.tolist()
    assert added == ["né", [1, 2, 3], 0.5, "mine", date(2020, 2, 29)]
    assert "notes" in list(connectome.query("SHOW INDEXES YIELD name")["name"])
    assert value(connectome, "RETURN COUNT { (:Clique)-[:FromRun]->({status: 'finished'}) }") == 2
    noted = "MATCH (:Clique {note: 'a loop'})-[:Includes]->(n) RETURN n.name AS name ORDER BY name"
    assert list(connectome.query(noted)["name"]) == ["A1", "B1", "C1"]


@pytest.mark.parametrize(("file", "server"), [("cypher", "connectome"), ("store", "managed")])
def test_it_opens_answers_and_refreshes(file, server, request):
    connectome = request.getfixturevalue(server)
    root = connectome.workspace.root
    assert connectome.restore(FOLDER / f"{file}.bouton") is None
    assert connectome.workspace.server.process() is None
    check(connectome, WEIGHTS)

    for source in FOLDER.glob("*.csv"):
        shutil.copy(source, root)
    edges = root / "connections.csv"
    edges.write_text(edges.read_text().replace("A2,B1,7", "A2,B1,8"))
    summary = connectome.refresh()
    assert summary.changes["ConnectsTo"] == {"added": 0, "changed": 1, "removed": 0}
    assert not summary.failures and not connectome.status().stale
    check(connectome, WEIGHTS | {("A2", "B1"): 8})
    connectome.query("DROP INDEX notes", write=True)
