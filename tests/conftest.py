import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import bouton
from tests.chromium import chromium, tab  # noqa: F401
from tests.servers import empty

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the tests that send one would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
# On graphs this small, Java's optimising compiler costs more than it saves.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")


@pytest.fixture(scope="session")
def data():
    """The folder of real data and reference results, which is not part of the repository."""
    folder = Path(os.environ.get("BOUTON_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs BOUTON_TEST_DATA")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _never_the_users_server():
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("URI", "USERNAME", "PASSWORD", "DATABASE"):
            patch.delenv(f"NEO4J_{variable}", raising=False)
        yield


@pytest.fixture(scope="session")
def neo4j_address(tmp_path_factory):
    """A real Neo4j: a managed one, or with BOUTON_TEST_DOCKER=1 the official image."""
    from bouton.graph.address import Address
    from bouton.server.process import Server

    if os.environ.get("BOUTON_TEST_DOCKER"):
        from testcontainers.neo4j import Neo4jContainer

        with Neo4jContainer("neo4j:5.26-community") as container:
            yield Address(container.get_connection_url(), container.username, container.password)
        return
    if folder := os.environ.get("BOUTON_TEST_SERVER"):  # left running, for the next run of tests
        (server := Server(Path(folder))).start()
        yield Address.of(server)
        return
    server = Server(tmp_path_factory.mktemp("neo4j"))
    try:
        server.start()
        yield Address.of(server)
    finally:
        server.discard()


@pytest.fixture
def connectome(neo4j_address, tmp_path, monkeypatch):
    """A new workspace on the shared server, emptied. NEO4J_* lead there for the whole test."""
    monkeypatch.setenv("NEO4J_URI", neo4j_address.uri)
    monkeypatch.setenv("NEO4J_USERNAME", neo4j_address.username)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_address.password)
    with bouton.open(tmp_path / "workspace") as opened:
        empty(opened.workspace.graph)
        yield opened


@pytest.fixture
def worm(connectome):
    """The demo's five tables, loaded, with no analysis run."""
    from bouton import demo

    demo.load(connectome)
    return connectome


@pytest.fixture
def managed(tmp_path):
    """A new workspace with a managed server of its own, which takes seconds to start."""
    from bouton.server.process import Server

    with bouton.open(tmp_path / "managed") as opened:
        assert not opened.workspace.external_server
        yield opened
    opened.workspace.server.discard()
    Server(opened.workspace.staging).discard()


@pytest.fixture
def cli(capsys):
    """Run `bouton -C WORKSPACE ARGUMENTS` in this process: its `code`, `out` and `err`."""
    from bouton import cli

    def run(connectome, *arguments):
        capsys.readouterr()
        code = cli.run(["-C", str(connectome.workspace.root), *map(str, arguments)])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def releases(connectome):
    """A small workspace whose sources go back and forth between two releases."""
    from tests.pipeline.releases import Releases

    return Releases(connectome)
