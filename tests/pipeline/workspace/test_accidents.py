"""Folders that are moved, copied and deleted, with their managed servers. One store serves all."""

import json
import secrets
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import bouton
from bouton.server import running, torn, watch
from bouton.server.process import Server
from bouton.server.watch import alive
from tests.pipeline.child import Child, thorough
from tests.pipeline.workspace.test_released_formats import FOLDER, WEIGHTS, check
from tests.servers import files_of, until
from tests.support import table, value, weights

BALLAST = "UNWIND range(1, 7) AS i CREATE (:Ballast {text: $text})"


@pytest.fixture
def folder(tmp_path):
    """Whatever a test leaves running in here is ended."""
    yield tmp_path
    for found in running.every():
        if found.started_in.is_relative_to(tmp_path):
            found.kill()


def released(root):
    """A stopped workspace that bouton 0.1.0 made."""
    with tarfile.open(FOLDER / "workspace.tar.xz") as packed:
        packed.extractall(root.parent, filter="tar")
    return bouton.open((root.parent / "workspace").rename(root))


def listed(cli, connectome, folder):
    servers = json.loads(cli(connectome, "db", "list", "--json").out)
    return {
        Path(each["workspace"]).name: each["state"]
        for each in servers
        if Path(each["workspace"]).is_relative_to(folder)
    }


def unwatched(connectome):
    """End the server's watcher, as if bouton 0.1.0 had started it."""
    pid = str(connectome.workspace.server.process().pid)
    for child in psutil.Process().children():
        if alive(child) and child.cmdline()[2:4] == [watch.__file__, pid]:
            child.kill()


def test_a_released_workspace_opens_whole_under_any_name_and_moves_while_running(
    folder, cli, neo4j_address, monkeypatch
):
    with released(folder / "fly [v2] #1 100% ö$") as fly:
        before = files_of(fly.workspace.root)
        with monkeypatch.context() as patch:
            patch.setenv("NEO4J_URI", neo4j_address.uri)
            patch.setenv("NEO4J_PASSWORD", neo4j_address.password)
            assert "managed server of its own" in cli(fly, "cliques").err
        assert files_of(fly.workspace.root) == before
        check(fly, WEIGHTS)
        edges = fly.workspace.root / "connections.csv"
        edges.write_text(edges.read_text().replace("A2,B1,7", "A2,B1,8"))
        assert not fly.refresh().failures
        assert listed(cli, fly, folder) == {fly.workspace.root.name: "running"}

        process = fly.workspace.server.process()
        moved = fly.workspace.root.rename(folder / "fly-old")
        until(lambda: not alive(process), 5)
        with pytest.raises(bouton.InputError, match="not a workspace"):
            fly.query("RETURN 1")
        assert not fly.workspace.root.exists()
    with bouton.open(moved) as old:
        check(old, WEIGHTS | {("A2", "B1"): 8})
        process = old.workspace.server.process()
        shutil.rmtree(moved)
        until(lambda: not alive(process), 5)


@thorough
def test_a_moved_server_never_writes_into_the_workspace_that_took_its_name(folder, cli):
    """Even with no watcher. 70 MB make Neo4j open a new log."""
    with released(folder / "fly") as first:
        first.query("CREATE (:Before)", write=True)
        unwatched(first)
    old = bouton.open(first.workspace.root.rename(folder / "fly-old"))
    assert listed(cli, old, folder) == {"fly-old": "its folder was moved or deleted"}
    with old, released(folder / "fly") as new:
        new.query("CREATE (:New)", write=True)
        assert listed(cli, old, folder) == {"fly": "running"}
        logs = sorted(new.workspace.server.logs.iterdir())
        old.workspace.graph.write(BALLAST, text=secrets.token_hex(5_000_000))
        old.workspace.graph.write("CREATE (:After)")
        assert old.workspace.server.last_commit()[0] > 0
        assert sorted(new.workspace.server.logs.iterdir()) == logs
        counts = "RETURN [COUNT { (:Before) }, COUNT { (:Ballast) }, COUNT { (:New) }]"
        assert (value(old, counts), value(new, counts)) == ([1, 7, 0], [0, 0, 1])

        unwatched(new)
        shutil.rmtree(new.workspace.root)
        assert "has stopped" in cli(new, "db", "stop").out
        assert not new.workspace.root.exists()
        assert listed(cli, old, folder) == {"fly-old": "running"}


@thorough
def test_a_workspace_deleted_while_running_can_be_made_again(folder):
    with released(folder / "w") as first:
        first.info()
        unwatched(first)
    shutil.rmtree(first.workspace.root)
    with bouton.open(first.workspace.root) as second:
        second.load(table(second, "e.csv", "pre,post,weight x,y,1"))
        assert weights(second) == {("x", "y"): 1}
        with pytest.raises(bouton.InputError, match="replaced"):
            first.query("RETURN 1")


@thorough
def test_a_copy_never_answers_for_its_original(folder):
    """They have one password, and start at the same moment on the same ports."""
    with released(folder / "original") as original, released(folder / "copy") as copy:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda each: each.workspace.server.start(), (original, copy)))
        copy.query("CREATE (:Copy)", write=True)
        assert [value(each, "RETURN COUNT { (:Copy) }") for each in (original, copy)] == [0, 1]
        access = copy.workspace.server.access
        later = shutil.copytree(copy.workspace.root, folder / "later") / ".bouton/neo4j"
        assert Server(later).process() is None
        assert Server(later).access.apart_from_original(later).bolt == 0
        assert access.apart_from_original(copy.workspace.server.home) == access


def test_a_changed_password_has_a_way_back_in(folder, cli, monkeypatch):
    with released(folder / "fly") as fly:
        change = f"ALTER CURRENT USER SET PASSWORD FROM '{fly.info()['password']}' TO 'a new one'"
        fly.workspace.graph.ask(change, {}, write=True)
        refused = cli(fly, "query", "RETURN 1")
        assert refused.code == 3 and "bouton db password" in refused.err
        monkeypatch.setenv("NEO4J_PASSWORD", "a new one")
        assert cli(fly, "db", "password").code == 0
        monkeypatch.setenv("NEO4J_PASSWORD", "a wrong one")
        assert cli(fly, "db", "password").code == 3
        assert json.loads(cli(fly, "db", "info", "--json").out)["password"] == "a new one"
        assert cli(fly, "db", "password", "--reset").code == 0
        assert fly.info()["password"] != "a new one"
        check(fly, WEIGHTS)


def test_a_killed_restore_leaves_no_server(folder, cli):
    with released(folder / "fly") as fly:
        staging, file = Server(fly.workspace.staging), FOLDER / "store.bouton"
        with Child(fly, "db", "restore", file, at="psutil.Popen", calls=2) as child:
            assert child.held()
            assert listed(cli, fly, folder) == {"fly": "preparing a store"}
            child.kill()
        until(lambda: staging.process() is None, 20)
        with Child(fly, "db", "restore", file, at="psutil.Popen", calls=1) as child:
            assert child.held()  # before the watcher is started
            child.kill()
        assert "has stopped" in cli(fly, "db", "stop").out
        assert listed(cli, fly, folder) == {}


@thorough
def test_moving_to_your_own_server_keeps_everything(folder, connectome, cli):
    fly = released(folder / "fly")
    attached = cli(fly, "db", "attach")
    [kept] = fly.workspace.state.glob("backups/*.bouton")
    assert attached.code == 0 and str(kept) in attached.out
    with fly:
        fly.restore(kept)
        check(fly, WEIGHTS)
        fly.restore(fly.workspace.root / "backup.bouton", force=True)
        check(fly, WEIGHTS)
        fly.query("DROP INDEX notes", write=True)
    assert listed(cli, fly, folder) == {}


def test_a_torn_log_is_cut_only_once_neo4j_has_failed_on_it_and_a_copy_is_kept(folder, caplog):
    """The start of a transaction is written twice, as when the disk fills."""
    with released(folder / "fly") as fly:
        server = fly.workspace.server
        whole = (log := torn.newest_log(server.logs)).read_bytes()
        start = whole[list(torn.BOUNDARY.finditer(whole))[-1].end() :][:70]
        log.write_bytes(damaged := whole + start + start)
        check(fly, WEIGHTS)
        [copy] = server.home.glob("torn-log-*")
        assert copy.read_bytes() == damaged and str(copy) in caplog.text
