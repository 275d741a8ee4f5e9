"""Kills of the managed Neo4j, and of bouton while it replaces the store. One server serves all."""

import resource
import sys
import time

import pytest

import bouton
from bouton.server.process import Server, alive
from tests.operations.child import THOROUGH, Child, killed
from tests.operations.releases import Releases
from tests.support import contents

PROCESS = "bouton.server.process.Server"


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    with bouton.open(tmp_path_factory.mktemp("managed")) as opened:
        try:
            yield Releases(opened)
        finally:
            opened.workspace.server.discard()
            Server(opened.workspace.staging).discard()


def kill(server):
    process = server.process()
    process.kill()
    while alive(process):
        time.sleep(0.01)


@pytest.mark.parametrize("point", range(3, 30, 3) if THOROUGH else [6])
def test_neo4j_is_killed_during_a_refresh(releases, point):
    """With bouton, as in a power cut; or alone, and started again or not."""
    connectome, server = releases.connectome, releases.connectome.workspace.server
    releases.next()
    with Child(connectome, "refresh", calls=point) as child:
        assert child.held()
        kill(server)
        if point % 9 == 6:
            child.kill()
        elif point % 9 == 3:
            server.start()
            assert child.resume() == 0, child.output
        else:
            assert child.resume() == 3 and "Cannot reach" in child.output, child.output
    releases.check_mended()


@pytest.mark.skipif(sys.platform != "linux", reason="limits a running process")
def test_neo4j_finds_its_disk_full(releases):
    connectome, server = releases.connectome, releases.connectome.workspace.server
    releases.next()
    with Child(connectome, "refresh", calls=5) as child:
        assert child.held()
        process, unlimited = server.process(), resource.RLIM_INFINITY
        process.rlimit(resource.RLIMIT_FSIZE, (max(server.transaction_logs().values()), unlimited))
        assert child.resume() == 3 and "disk is full" in child.output, child.output
        process.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
    connectome.close()
    releases.check_mended()


IMPORT_STEPS = [
    (f"{PROCESS}.take_accounts", 1),
    ("bouton.graph.importer.build", 1),
    ("bouton.graph.rebuild._write", 1),
    (f"{PROCESS}.stop", 1),
    ("pathlib.Path.rename", 1),
    ("pathlib.Path.rename", 3),
    (f"{PROCESS}.start", 3),
]


@pytest.mark.parametrize(
    ("at", "calls"), [("pathlib.Path.rename", 2), *(IMPORT_STEPS if THOROUGH else [])]
)
def test_bouton_is_killed_during_an_import(releases, at, calls):
    """After the second rename there is no store in its place."""
    releases.next()
    always = {"bouton.graph.rebuild.pays": always_true}
    assert killed(releases.connectome, "refresh", at=at, calls=calls, settings=always)
    releases.check_mended()
    assert not releases.connectome.workspace.staging.exists()


def always_true(*_):
    return True


RESTORE_STEPS = [
    ("bouton.pipeline.archive.unpack", 1),
    (f"{PROCESS}.start", 1),
    ("bouton.pipeline.archive.Archive.add", 9),
    ("bouton.pipeline.restore._add_files", 1),
    ("pathlib.Path.rename", 1),
    ("pathlib.Path.rename", 3),
    ("bouton.pipeline.workspace.Workspace.set_config", 1),
]


@pytest.mark.parametrize(
    ("at", "calls"), [("pathlib.Path.rename", 2), *(RESTORE_STEPS if THOROUGH else [])]
)
def test_bouton_is_killed_during_a_restore(releases, at, calls, tmp_path):
    """The store and bouton.toml are both the old ones, or both the backup's."""
    connectome, config = releases.connectome, releases.connectome.workspace.config
    saved = contents(connectome), config.read_text()
    file = connectome.backup(tmp_path / "saved.bouton")
    connectome.query("CREATE (:Later)", write=True)
    config.write_text(f"# later\n{saved[1]}")
    later = contents(connectome), config.read_text()
    backups = set(connectome.workspace.state.glob("backups/*.bouton"))

    assert killed(connectome, "db", "restore", file, at=at, calls=calls)
    with bouton.open(connectome.workspace.root) as reopened:
        found = contents(reopened), config.read_text()
    swapped = "set_config" in at or (at.endswith("rename") and calls > 1)
    assert found == (saved if swapped else later)
    assert not swapped or set(connectome.workspace.state.glob("backups/*.bouton")) > backups
    connectome.query("MATCH (n:Later) DELETE n", write=True)
    releases.check_mended()
