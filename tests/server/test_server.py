"""Installing, starting and reaching Neo4j, when things go wrong."""

import hashlib
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import bouton
from bouton.server import jars, java
from bouton.server.process import Server
from bouton.server.settings import Access
from tests.support import contents, table


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A Maven repository on loopback with two made-up jars, and the requests that it gets."""
    requests, folder = [], tmp_path / "mirror"
    folder.mkdir()
    for name in "ab":
        (folder / f"{name}.jar").write_text(name)
    pins = "".join(f"{n}.jar {hashlib.sha256(n.encode()).hexdigest()}\n" for n in "ab")
    (tmp_path / "pins").write_text(pins)

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(jars, "PINS", tmp_path / "pins")
        monkeypatch.setenv("BOUTON_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("BOUTON_MAVEN_MIRROR", f"http://127.0.0.1:{server.server_port}")
        yield folder, requests
        server.shutdown()


@pytest.fixture
def closed_port():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_processes_side_by_side_download_each_jar_once(mirror):
    script = (
        "from pathlib import Path; from bouton.server import jars;"
        f"jars.PINS = Path({str(jars.PINS)!r}); jars.install()"
    )
    children = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(3)]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert [jar.read_text() for jar in jars.install()] == ["a", "b"]
    assert sorted(mirror[1]) == ["/a.jar", "/b.jar"]


def test_a_jar_with_the_wrong_checksum_is_never_kept(mirror):
    (mirror[0] / "b.jar").write_text("tampered")
    with pytest.raises(bouton.ServerError, match=r"b\.jar.*SHA256"):
        jars.install()
    assert [jar.name for jar in (jars.cache() / "lib").iterdir()] == ["a.jar"]


def test_no_network_says_what_to_do(mirror, closed_port, monkeypatch):
    monkeypatch.setenv("BOUTON_MAVEN_MIRROR", f"http://127.0.0.1:{closed_port}")
    with pytest.raises(bouton.ServerError, match="BOUTON_MAVEN_MIRROR"):
        jars.install()


def test_a_failed_start_gives_the_cause(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/local.conf").write_text("no.such.setting = 1\n")
    with pytest.raises(bouton.ServerError, match=r"did not start: .*no\.such\.setting"):
        Server(tmp_path).start()


def test_stopping_ends_no_other_process(tmp_path):
    (tmp_path / "ours").mkdir()
    sleep = [sys.executable, "-c", "import time; time.sleep(60)"]
    others = [
        subprocess.Popen(sleep, cwd=tmp_path / "ours"),
        subprocess.Popen([*sleep, java.SERVER], cwd=tmp_path),
    ]
    try:
        assert Server(tmp_path / "ours").stop() is False
        assert [other.poll() for other in others] == [None, None]
    finally:
        for other in others:
            other.kill()
            other.wait()


def test_a_taken_port_is_given_up_and_a_free_one_kept():
    first = Access().on_free_ports()
    with socket.create_server(("127.0.0.1", first.bolt)):
        second = first.on_free_ports()
    assert second.bolt != first.bolt
    assert (second.http, second.password) == (first.http, first.password)


def test_mistakes_in_the_variables_are_named(connectome, cli, closed_port, monkeypatch):
    for variable, wrong, message in [
        ("NEO4J_PASSWORD", "not-the-password", "NEO4J_PASSWORD"),
        ("NEO4J_DATABASE", "absent", "NEO4J_DATABASE"),
        ("NEO4J_URI", f"bolt://127.0.0.1:{closed_port}", "Cannot reach"),
        ("NEO4J_URI", "127.0.0.1", "not an address"),
    ]:
        with monkeypatch.context() as patch:
            patch.setenv(variable, wrong)
            done = cli(connectome, "query", "RETURN 1")
        assert (done.code, message in done.err) == (3, True), done.err
        assert "not-the-password" not in done.err


def test_someone_elses_database_is_read_but_never_written(connectome):
    connectome.workspace.graph.write("CREATE (:Meta {dataset: 'theirs'}), (:Person)")
    before = contents(connectome, bookkeeping=True)
    with pytest.raises(bouton.RefusedError, match=":Meta"):
        connectome.load(table(connectome, "edges.csv", "pre,post,weight a,b,1"))
    with pytest.raises(bouton.RefusedError, match=":Meta"):
        connectome.query("CREATE (:Note)", write=True)
    assert len(connectome.query("MATCH (n) RETURN n")) == 2
    assert contents(connectome, bookkeeping=True) == before


def test_a_newer_format_is_refused_by_name(connectome):
    connectome.workspace.graph.write("CREATE (:Meta {formatVersion: 2})")
    with pytest.raises(bouton.RefusedError, match="format version 2"):
        connectome.query("RETURN 1")


def test_a_folder_that_is_no_workspace_is_left_alone(tmp_path):
    with pytest.raises(bouton.InputError, match="not a workspace"):
        bouton.open(tmp_path).query("RETURN 1")
    assert not list(tmp_path.iterdir())
