"""A workspace and a server of the user's own know each other."""

import json
import shutil

import pytest

import bouton
from bouton.graph.address import Address
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.workspace.identity import FILE
from tests.servers import empty, files_of
from tests.support import contents, table, value, weights

EDGES, WEIGHTS = "pre,post,weight a,b,1 b,c,2 c,a,3", {("a", "b"): 1, ("b", "c"): 2, ("c", "a"): 3}
COMMANDS = [
    ["cliques"],
    ["query", "RETURN 1"],
    ["query", "CREATE (:Note)", "--write"],
    ["load", "edges.csv"],
    ["load", "edges.csv", "--replace", "--force"],
    ["refresh", "--force"],
    ["status"],
    ["report"],
    ["db", "backup"],
    ["db", "info"],
]


@pytest.fixture
def loaded(connectome):
    connectome.load(table(connectome, "edges.csv", EDGES))
    return connectome


@pytest.fixture
def other(connectome, tmp_path):
    with bouton.open(tmp_path / "other") as opened:
        table(opened, "edges.csv", EDGES)
        yield opened


def as_released(connectome):
    """Take away the identities, which bouton 0.1.0 did not write."""
    connectome.workspace.graph.write("MATCH (meta:Meta) REMOVE meta.identity")
    (connectome.workspace.root / FILE).unlink()
    connectome.close()
    return bouton.open(connectome.workspace.root)


def assert_refused(cli, workspace, holder):
    before = contents(holder, bookkeeping=True), files_of(workspace.workspace.root)
    for command in COMMANDS:
        done = cli(workspace, *command)
        assert (done.code, done.out, "db attach" in done.err) == (4, "", True), (command, done.err)
    assert (contents(holder, bookkeeping=True), files_of(workspace.workspace.root)) == before


@pytest.mark.parametrize("released", [False, True])
def test_a_leftover_uri_is_refused_before_anything_is_read_or_written(
    connectome, other, cli, released
):
    """`other` was loaded on another server, even from the same file."""
    other.load("edges.csv")
    other.cliques(order=1)
    if released:
        other = as_released(other)
        (other.workspace.state / "results").mkdir(exist_ok=True)
        (other.workspace.state / "results/0123456789ab.pickle").touch()
    empty(connectome.workspace.graph)
    connectome.load(table(connectome, "edges.csv", EDGES))
    with as_released(connectome) if released else connectome as holder:
        assert_refused(cli, other, holder)


def test_a_new_folder_may_read_a_database_and_not_write_it(loaded, other, cli):
    before = contents(loaded, bookkeeping=True)
    assert weights(other) == WEIGHTS
    assert cli(other, "load", "edges.csv").code == 4
    assert cli(other, "db", "restore", loaded.backup(), "--force").code == 4
    assert not other.workspace.config.exists()
    assert weights(other) == WEIGHTS
    assert contents(loaded, bookkeeping=True) == before


def test_a_server_can_be_shared_on_purpose(loaded, other, cli):
    assert cli(other, "db", "attach").code == 0
    other.query("CREATE (:Note)", write=True)
    assert value(loaded, "RETURN COUNT { (:Note) }") == 1
    assert not loaded.refresh().changes


def test_a_moved_workspace_goes_on_and_a_copy_is_refused(loaded, tmp_path, cli):
    moved = loaded.workspace.root.rename(tmp_path / "moved")
    with pytest.raises(bouton.RefusedError, match="another workspace's"):
        loaded.query("CREATE (:Note)", write=True)
    with bouton.open(moved) as there:
        assert not there.refresh().changes
        with bouton.open(shutil.copytree(moved, tmp_path / "copy")) as copy:
            assert_refused(cli, copy, there)
            copy.attach()
            assert weights(copy) == weights(there) == WEIGHTS


def test_an_open_connectome_can_begin_anew_but_never_turns_into_another(loaded, other):
    empty(loaded.workspace.graph)
    shutil.rmtree(loaded.workspace.root)
    loaded.load(table(loaded, "edges.csv", EDGES))
    assert weights(loaded) == WEIGHTS
    other.attach()
    shutil.rmtree(loaded.workspace.root)
    other.workspace.root.rename(loaded.workspace.root)
    with pytest.raises(bouton.InputError, match="replaced"):
        loaded.query("RETURN 1")


def test_an_emptied_server_is_filled_again_unless_another_took_it(loaded, other):
    empty(loaded.workspace.graph)
    loaded.refresh()
    assert weights(loaded) == WEIGHTS
    empty(loaded.workspace.graph)
    other.load("edges.csv")
    with pytest.raises(bouton.RefusedError, match="another workspace's"):
        loaded.query("RETURN 1")


def test_an_empty_server_elsewhere_needs_attaching(loaded, neo4j_address, monkeypatch, cli):
    """The same server under another name stands in for another, once it is empty."""
    file = loaded.backup()
    name = "localhost" if "127.0.0.1" in neo4j_address.uri else "127.0.0.1"
    monkeypatch.setenv("NEO4J_URI", f"bolt://{name}:{neo4j_address.uri.rpartition(':')[2]}")
    assert cli(loaded, "query", "RETURN 1").code == 0
    empty(loaded.workspace.graph)
    assert "is empty" in cli(loaded, "refresh").err
    assert cli(loaded, "db", "attach").code == cli(loaded, "db", "restore", file).code == 0
    with bouton.open(loaded.workspace.root) as reopened:
        assert weights(reopened) == WEIGHTS


@pytest.mark.parametrize("released", [False, True])
def test_a_forgotten_uri_starts_no_empty_server(loaded, cli, monkeypatch, released):
    with as_released(loaded) if released else loaded as holder:
        monkeypatch.delenv("NEO4J_URI")
        assert_refused(cli, holder, holder)


def test_a_released_workspace_adopts_its_database(loaded, other, cli):
    with as_released(loaded) as released:
        assert weights(released) == WEIGHTS
        assert cli(other, "load", "edges.csv").code == 4
        assert value(released, "MATCH (meta:Meta) RETURN meta.identity") is None
        released.query("CREATE (:Note)", write=True)
        stored = json.loads((released.workspace.root / FILE).read_bytes())["identity"]
        assert stored and value(released, "MATCH (meta:Meta) RETURN meta.identity") == stored


def test_a_backup_takes_the_identity_of_the_workspace_that_restores_it(loaded, other):
    file = loaded.backup()
    empty(loaded.workspace.graph)
    other.restore(file)
    assert weights(other) == WEIGHTS
    with pytest.raises(bouton.RefusedError, match="another workspace's"):
        loaded.query("RETURN 1")


@pytest.mark.parametrize("junk", ["null", "[1, 2]", "date('2020-01-01')"])
def test_an_identity_that_someone_spoiled_is_no_dead_end(loaded, junk):
    loaded.workspace.graph.write(f"MATCH (meta:Meta) SET meta.identity = {junk}")
    assert not loaded.refresh().changes
    loaded.query("CREATE (:Note)", write=True)
    (loaded.workspace.root / FILE).write_text("{")
    with bouton.open(loaded.workspace.root) as reopened:
        reopened.attach()
        assert weights(reopened) == WEIGHTS


def test_a_server_given_in_python_outranks_the_variables(loaded, neo4j_address, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    monkeypatch.setenv("NEO4J_DATABASE", "of-the-other-server")
    uri = neo4j_address.uri.replace("://", f"://neo4j:{neo4j_address.password}@")
    workspace = Workspace(loaded.workspace.root, server=uri)
    assert workspace.graph.rows("RETURN COUNT { (:Segment) }")[0][0] == 3
    assert neo4j_address.password not in repr(workspace.graph.address)
    workspace.close()
    assert Address.chosen(neo4j_address.uri).password is None
    assert Address.chosen("managed") is None
