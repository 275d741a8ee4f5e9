"""Kills of the managed Neo4j, and of bouton while it replaces the store. One server serves all."""

import resource
import signal
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest

import bouton
from bouton.server import torn
from bouton.server.process import Server
from bouton.server.watch import alive
from tests.pipeline import support
from tests.pipeline.child import THOROUGH, Child, killed, thorough
from tests.pipeline.releases import Releases
from tests.support import contents, value

PROCESS = "bouton.server.process.Server"


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    with bouton.open(tmp_path_factory.mktemp("managed")) as opened:
        local = opened.workspace.server.home / "conf/local.conf"
        local.parent.mkdir(parents=True)
        local.write_text("dbms.memory.transaction.total.max=32m\n")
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
        midway = server.last_commit()[1] + 300
        process.rlimit(resource.RLIMIT_FSIZE, (midway, unlimited))
        assert child.resume() == 3 and "disk is full" in child.output, child.output
        process.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
    connectome.close()
    releases.check_mended()


def test_only_an_uncommitted_end_of_a_log_is_cut(releases, tmp_path):
    """Neo4j's own log, ended at every byte of a transaction, with that part written twice."""
    graph, server = releases.connectome.workspace.graph, releases.connectome.workspace.server
    name, ends = f"neostore.transaction.db.{server.last_commit()[0]}", []
    for change in ("SET n.x = 1", "SET n.x = 2", "SET n.x = 3", "REMOVE n.x"):
        graph.write(f"MATCH (n:Checked) {change}")
        ends.append(server.last_commit()[1])
    log = (server.home / "data/transactions/neo4j" / name).read_bytes()
    whole, last = log[ends[0] : ends[2]], log[ends[2] : ends[3]]
    for size in range(len(last) + 1):
        committed = whole + last * (size == len(last))
        (tmp_path / name).write_bytes(whole + last[:size] + last[: size % len(last)])
        torn_log = (tmp_path / name).read_bytes()
        if torn.trim(tmp_path, tmp_path / "copy"):
            assert (tmp_path / "copy").read_bytes() == torn_log
        left = (tmp_path / name).read_bytes()
        assert left.startswith(committed), size
        assert left == committed or size > len(last) - torn.COMMIT_BYTES, size


IMPORT_STEPS = [
    (f"{PROCESS}.take_accounts", 1),
    ("bouton.graph.bulk.importer.build", 1),
    ("bouton.graph.bulk.overlay.Overlay._nodes", 1),
    (f"{PROCESS}.stop", 1),
    ("pathlib.Path.rename", 1),
    ("pathlib.Path.rename", 2),
    ("pathlib.Path.rename", 3),
    (f"{PROCESS}.start", 3),
]


@thorough
@pytest.mark.parametrize(("at", "calls"), IMPORT_STEPS)
def test_bouton_is_killed_during_an_import(releases, at, calls):
    """After the second rename there is no store in its place."""
    releases.next()
    always = {"bouton.pipeline.load.plan.bulk_import_is_faster": always_true}
    assert killed(releases.connectome, "refresh", at=at, calls=calls, settings=always)
    releases.check_mended()
    assert not releases.connectome.workspace.staging.exists()


def always_true(*_):
    return True


RESTORE_STEPS = [
    ("bouton.pipeline.workspace.archive.unpack", 1),
    (f"{PROCESS}.start", 1),
    ("bouton.pipeline.workspace.archive.Archive.add", 9),
    ("bouton.pipeline.workspace.restore._add_files", 1),
    ("pathlib.Path.rename", 1),
    ("pathlib.Path.rename", 3),
    ("bouton.pipeline.workspace.folder.Workspace.set_config", 1),
]


@pytest.mark.parametrize(
    ("at", "calls"), [("pathlib.Path.rename", 2), *(RESTORE_STEPS if THOROUGH else [])]
)
def test_bouton_is_killed_during_a_restore(releases, at, calls):
    """The store and bouton.toml are both the old ones, or both the backup's."""
    connectome, config = releases.connectome, releases.connectome.workspace.config
    saved = contents(connectome), config.read_text()
    connectome.load(*sorted(connectome.workspace.root.glob("*.csv")), replace=True)
    file = max(connectome.workspace.state.glob("backups/*"), key=lambda each: each.stat().st_mtime)
    with zipfile.ZipFile(file) as archive:
        names = " ".join(archive.namelist())
    assert not any(word in names for word in ("system", "auth", "access", "pickle", "stamp"))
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


@thorough
def test_a_damaged_store_can_be_replaced(releases):
    connectome, server = releases.connectome, releases.connectome.workspace.server
    file = connectome.backup()
    connectome.stop()
    (server.home / "data/databases/neo4j/neostore").write_bytes(b"damaged")
    assert connectome.restore(file).exists()
    assert server.process() is None
    releases.check_current()


@thorough
def test_sigterm_during_the_start_leaves_the_server_stopped(releases):
    connectome = releases.connectome
    connectome.stop()
    with Child(connectome, "refresh", at="psutil.Popen", calls=1) as child:
        assert child.held()
        child.send(signal.SIGTERM)
        assert child.resume() == 143, child.output
    assert connectome.workspace.server.process() is None
    releases.check_mended()


def test_a_small_server_at_a_routing_address(releases, tmp_path, monkeypatch):
    """It comes last, since it empties the database."""
    releases.connectome.workspace.graph.write("MATCH (x) DETACH DELETE x")
    access = releases.connectome.workspace.server.access
    monkeypatch.setenv("NEO4J_URI", access.uri.replace("bolt", "neo4j"))
    monkeypatch.setenv("NEO4J_PASSWORD", access.password)
    size, cells = (600_000, 6000) if THOROUGH else (80_000, 800)
    pre, post = np.divmod(np.random.default_rng(0).choice(cells**2, size, replace=False), cells)
    edges = pd.DataFrame({"pre": pre, "post": post, "weight": 1 + pre % 7})
    neurons = pd.DataFrame({"name": np.arange(cells)})
    neurons["predictedNt"] = np.where(neurons.name % 3, "acetylcholine", "gaba")
    with bouton.open(tmp_path / "workspace") as connectome:
        edges.to_csv(file := tmp_path / "edges.csv", index=False)
        connectome.load(file, neurons, species="fly")
        with pytest.raises(bouton.ServerError, match="memory"):
            connectome.workspace.graph.ask("MATCH ()-[c]->() DELETE c", {}, write=True)
        connectome.polarity(method="transmitter")
        edges = edges[edges.pre != 5].assign(weight=lambda e: e.weight + (e.post % 10 == 0))
        edges.to_csv(file, index=False)
        connectome.refresh()
        if THOROUGH:
            connectome.restore(connectome.backup(), force=True)
        totals = value(
            connectome, "MATCH ()-[c:ConnectsTo]->() RETURN [sum(c.weight), sum(c.sign)]"
        )
        assert totals == [edges.weight.sum(), np.where(edges.pre % 3, 1, -1).sum()]


@thorough
@pytest.mark.parametrize("made", ["system/neostore", "system/neostore.counts.db", "neo4j/neostore"])
def test_neo4j_is_killed_as_it_makes_its_first_store(tmp_path, made):
    with bouton.open(tmp_path) as connectome:
        server, files = connectome.workspace.server, support.files(connectome)
        try:
            with Child(connectome, "load", *files) as child:
                deadline = time.monotonic() + 120
                while not (server.home / "data/databases" / made).exists():
                    assert time.monotonic() < deadline
                    time.sleep(0.002)
                kill(server)
                assert child.wait() == 3, child.output
            connectome.load(*files)
            assert value(connectome, "RETURN COUNT { (:Neuron) }") == 10
        finally:
            server.discard()
