"""Stopping a statement, and values that Python or Neo4j cannot hold."""

import json
import os
import signal
import subprocess
import sys

import pytest

import bouton
from tests.pipeline.child import Child
from tests.servers import until
from tests.support import table, value

ENDLESS = "UNWIND range(1, 100000) AS a UNWIND range(1, 1000000) AS b WITH sum(a % b) AS total"
RUNNING = "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery ENDS WITH 'RETURN total'"
FAR = {
    "date('+12000-02-29')": "+12000-02-29",
    "date('-0044-03-15')": "-0044-03-15",
    "date('0000-01-01')": "0000-01-01",
    "localdatetime('+999999999-12-31T23:59:59.000000001')": "+999999999-12-31T23:59:59.000000001",
    "datetime('+12000-01-01T01:02:03-09:30')": "+12000-01-01T01:02:03-09:30",
    "datetime('+12000-01-01T01:02:03[Asia/Tokyo]')": "+11999-12-31T16:02:03Z",
}


@pytest.mark.parametrize(
    ("cypher", "options", "number"),
    [
        (f"CREATE (:Note) WITH 1 AS x {ENDLESS} RETURN total", ["--write"], signal.SIGINT),
        (f"{ENDLESS} RETURN total", [], signal.SIGTERM),
        (f"{ENDLESS} CALL () {{ CREATE (:Note) }} IN TRANSACTIONS RETURN total", ["--write"], 2),
    ],
    ids=["write", "read", "batches"],
)
def test_ctrl_c_ends_the_transaction_and_nothing_commits(connectome, cypher, options, number):
    graph = connectome.workspace.graph
    with Child(connectome, "query", cypher, *options) as child:
        until(lambda: graph.ask(RUNNING, {})[1], 150)
        child.send(number)
        assert child.wait() == 128 + number, child.output
    assert not graph.ask(RUNNING, {})[1]
    assert value(connectome, "RETURN COUNT { (:Note) }") == 0


def test_the_server_enforces_a_time_limit(connectome):
    graph = connectome.workspace.graph
    with pytest.raises(bouton.TimeLimitError):
        graph.ask(f"{ENDLESS} RETURN total", {}, timeout=0.2)
    assert not graph.ask(RUNNING, {})[1]


def test_times_of_any_year_are_printed_and_backed_up(connectome, cli):
    connectome.load(table(connectome, "edges.csv", "pre,post,weight a,b,1"))
    properties = ", ".join(f"t{place}: {time}" for place, time in enumerate(FAR))
    expected = {f"t{place}": text for place, text in enumerate(FAR.values())}
    create = f"CREATE (n:Note {{{properties}}})-[:At {{all: [date('+12000-02-29')]}}]->(:Other)"
    connectome.query(create, write=True)
    done = cli(connectome, "query", "MATCH p = (n:Note)-->() RETURN n, p", "--format", "json")
    path = [expected, {"all": ["+12000-02-29"]}, {}]
    assert json.loads(done.out) == [{"n": expected, "p": path}]
    connectome.restore(connectome.backup(), force=True)
    assert value(connectome, f"RETURN COUNT {{ (:Note {{{properties}}})-[:At]->() }}") == 1


@pytest.mark.parametrize(
    ("cypher", "parameters"),
    [
        ("", {}),
        (" \n", {}),
        ("// only a comment", {}),
        ("RETURN $x", {"x": 2**70}),
        ("RETURN $x", {"x": Ellipsis}),
        ("RETURN $x", {"x": {1: 2}}),
        ("RETURN '\udcff'", {}),
    ],
    ids=ascii,
)
def test_what_cannot_be_sent_is_an_input_error(connectome, cypher, parameters):
    with pytest.raises(bouton.InputError):
        connectome.records(cypher, parameters)
    assert value(connectome, "RETURN 1") == 1


def test_redirected_output_is_utf8_under_any_code_page(connectome, tmp_path):
    query = ["query", "RETURN '\\u03b1' AS a", "--format", "csv"]
    done = subprocess.run(
        [sys.executable, "-m", "bouton", "-C", tmp_path, *query],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert done.stdout.decode().split() == ["a", "α"], done.stderr
