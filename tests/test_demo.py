"""The worm, from an empty folder to signed connections, as a user runs it."""

import json
import os
import stat
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest

import bouton
from tests.support import contents, value


def run(*arguments):
    command = [sys.executable, "-m", "bouton", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with bouton.open(tmp_path_factory.mktemp("demo") / "a wörm's folder") as worm:
        try:
            done = run("demo", worm.workspace.root)
            assert done.returncode == 0, done.stderr
            assert "Starting Neo4j" in done.stderr
            assert "db stop" in done.stdout
            assert done.stdout.endswith(" explore\n")
            assert (worm.workspace.root / "report.html").exists()
            yield worm
        finally:
            worm.workspace.server.discard()


def test_the_published_counts(demo):
    assert value(demo, "MATCH (n:Neuron) RETURN count(n)") == 302
    signs = demo.query(
        "MATCH ()-[c:ConnectsTo]->() RETURN c.weight AS w, c.sign AS s, c.signBasis AS b"
    )
    assert (len(signs), signs.w.sum()) == (3638, 20589)
    assert signs.b.value_counts().to_dict() == {"rule": 1752, "majority": 356, "model": 147}
    assert signs.s.value_counts().to_dict() == {1: 1692, -1: 563}
    assert value(demo, "MATCH (m:Meta) RETURN [m.formatVersion, m.species]") == [1, "worm"]


def test_each_connection_agrees_with_the_reference(demo, data):
    both = pd.read_csv(data / "worm/expected_polarity.csv").merge(
        demo.query(
            "MATCH (a)-[c:ConnectsTo]->(b) "
            "RETURN a.name AS pre, b.name AS post, c.signClass AS signClass, c.signScore AS score"
        )
    )
    assert len(both) == 3638
    assert (both.signClass.fillna("left") == both["class"].str.split("_").str[0]).all()
    expected = both.cm.where(both.cm != 0, both.scm).where(both["class"] != "left_out")
    np.testing.assert_allclose(both.score.astype(float), expected, atol=1e-9)


def test_running_it_again_changes_nothing(demo):
    before = contents(demo, bookkeeping=True), demo.workspace.config.read_text()
    assert run("demo", demo.workspace.root).returncode == 0
    assert (contents(demo, bookkeeping=True), demo.workspace.config.read_text()) == before


def test_the_server_is_private(demo):
    info = json.loads(run("-C", demo.workspace.root, "db", "info", "--json").stdout)
    assert {"uri", "username", "password", "browser"} <= info.keys()
    process = demo.workspace.server.process()
    listening = [c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening
    assert {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"}
    assert info["password"] not in " ".join(process.cmdline())
    holders = [
        file
        for file in demo.workspace.root.rglob("*")
        if file.is_file() and info["password"].encode() in file.read_bytes()
    ]
    assert [(file.name, stat.S_IMODE(file.stat().st_mode)) for file in holders] == [
        ("access.json", 0o600)
    ]
    setting = "SHOW SETTINGS 'dbms.usage_report.enabled' YIELD value"
    assert value(demo, setting) == "false"


def test_a_query_needs_no_heavy_import(demo):
    script = (
        "import sys; from bouton import cli;"
        f"cli.run(['-C', {str(demo.workspace.root)!r}, 'query', 'RETURN 1 + 1 AS two']);"
        "print({'numpy', 'pandas', 'pyarrow', 'duckdb'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["two", "---", "2", "set()"]


def test_refresh_leaves_a_stopped_server_stopped_and_an_open_connectome_restarts_it(demo):
    root = demo.workspace.root
    assert "has stopped" in run("-C", root, "db", "stop").stdout
    assert "Nothing changed" in run("-C", root, "refresh").stdout
    assert demo.workspace.server.process() is None
    assert value(demo, "MATCH (n:Neuron) RETURN count(n)") == 302
