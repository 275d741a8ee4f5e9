import json
import shutil
import stat
import zipfile

import pandas as pd
import pytest

import bouton
from bouton.pipeline.workspace import archive, backup
from tests.pipeline.child import thorough
from tests.pipeline.support import annotate, load
from tests.support import contents, table, value, weights

AS_TEXT = """
MATCH (n:Note) UNWIND keys(n) AS key
WITH key, n[key] AS x WHERE key <> 'bytes' ORDER BY key
RETURN collect([key, valueType(x), [each IN [] + x | toString(each)]])
"""
INDEXES = "SHOW INDEXES YIELD name, labelsOrTypes, properties WHERE labelsOrTypes = ['Note']"


def state(connectome):
    """The graph with its runs, and the user's values as the server itself writes them."""
    indexes = sorted(map(repr, connectome.records(INDEXES, {})[1]))
    graph = contents(connectome, bookkeeping=True)
    return graph, value(connectome, AS_TEXT), indexes


@thorough
def test_a_backup_goes_between_any_two_servers(connectome, tmp_path, monkeypatch, cli):
    load(connectome)
    connectome.load(pd.DataFrame({"pre": ["C1"], "post": ["B1"], "weight": [9]}), add=True)
    annotate(connectome)
    index = "CREATE INDEX notes IF NOT EXISTS FOR (n:Note) ON n.text"
    connectome.query(index, write=True)
    before, config = state(connectome), connectome.workspace.config.read_text()
    through_cypher = connectome.backup(tmp_path / "own.bouton")
    assert state(connectome) == before

    with monkeypatch.context() as patch:
        patch.delenv("NEO4J_URI")
        managed = bouton.open(tmp_path / "fresh")
        server = managed.workspace.server
        try:
            assert managed.restore(through_cypher) is None
            assert server.process() is None
            assert state(managed) == before
            assert managed.workspace.config.read_text() == config
            assert len(list(managed.workspace.root.glob("sources/*"))) == 1

            summary = managed.load(
                table(managed, "new.csv", "pre,post,synapses X,Y,1"), replace=True, force=True
            )
            assert weights(managed) == {("X", "Y"): 1}
            [of_store] = managed.workspace.state.glob("backups/*")
            assert str(of_store) in str(summary)
            managed.stop()
            assert cli(managed, "db", "backup", tmp_path).code == 0
            assert server.process() is None
            password = server.access.password.encode()
        finally:
            server.discard()

    for file in (of_store, through_cypher):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        names = " ".join(zipfile.ZipFile(file).namelist())
        assert not any(word in names for word in ("system", "auth", "access", "pickle", "stamp"))
        assert password not in file.read_bytes()

    connectome.query("MATCH (n:Note) DETACH DELETE n", write=True)
    connectome.query("DROP INDEX notes", write=True)
    edited = state(connectome)
    refused = cli(connectome, "db", "restore", of_store)
    assert refused.code == 4 and "--force" in refused.err
    kept = connectome.restore(of_store, force=True)
    assert state(connectome) == before
    connectome.restore(kept, force=True)
    assert state(connectome) == edited


def test_replace_on_your_own_server_can_be_undone(connectome):
    load(connectome)
    annotate(connectome)
    connectome.load(pd.DataFrame({"pre": ["C1"], "post": ["B1"], "weight": [9]}), add=True)
    before, config = state(connectome), connectome.workspace.config.read_text()
    connectome.load(
        table(connectome, "new.csv", "pre,post,synapses X,Y,1"), replace=True, force=True
    )
    assert weights(connectome) == {("X", "Y"): 1}
    [file], replaced = connectome.workspace.state.glob("backups/*"), state(connectome)
    with pytest.raises(bouton.RefusedError, match="--force"):
        connectome.restore(file)
    shutil.rmtree(connectome.workspace.saved)
    kept = connectome.restore(file, force=True)
    assert state(connectome) == before
    assert connectome.workspace.config.read_text() == config
    assert not connectome.refresh().changes
    connectome.restore(kept, force=True)
    assert state(connectome) == replaced


def test_a_bad_file_is_refused_and_changes_nothing(connectome, tmp_path, cli):
    assert "nothing to back up" in cli(connectome, "db", "backup").err
    load(connectome)
    before, good = contents(connectome, True), connectome.backup(tmp_path / "good.bouton")
    assert cli(connectome, "db", "backup", good).code == 4
    whole, bad = good.read_bytes(), tmp_path / "bad.bouton"
    for content in (b"", b"pre,post\n", whole[: len(whole) // 2], whole[:-1]):
        bad.write_bytes(content)
        refused = cli(connectome, "db", "restore", bad, "--force")
        assert refused.code == 2 and "damaged" in refused.err
    with zipfile.ZipFile(bad, "w") as newer:
        newer.writestr("backup.json", json.dumps({"formatVersion": 2}))
    with pytest.raises(bouton.RefusedError, match="Upgrade bouton"):
        connectome.restore(bad, force=True)
    bad.unlink()
    with archive.creating(bad, tmp_path / "draft") as output:
        output.zip.writestr("conf/local.conf", "")
    assert "it holds conf/local.conf" in cli(connectome, "db", "restore", bad, "--force").err
    assert cli(connectome, "db", "restore", tmp_path / "absent").code == 2
    assert contents(connectome, True) == before
    assert not connectome.workspace.staging.exists()


def test_any_changed_byte_is_refused_or_harmless(tmp_path):
    def unpacked(content, folder):
        (tmp_path / "copy").write_bytes(content)
        archive.unpack(tmp_path / "copy", folder)
        return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}

    with archive.creating(tmp_path / "file", tmp_path / "draft") as output:
        output.zip.writestr("bouton.toml", "[[sources]]")
        with output.compressed(archive.GRAPH) as member:
            member.write(b"{}\n" * 100)
    whole = (tmp_path / "file").read_bytes()
    right, refused = unpacked(whole, tmp_path / "right"), 0
    for place in range(len(whole)):
        for flip in (0x01, 0x08, 0x80):
            damaged = bytearray(whole)
            damaged[place] ^= flip
            try:
                assert unpacked(damaged, tmp_path / f"{place}-{flip}") == right
            except bouton.InputError:
                refused += 1
    assert refused > len(whole)


def test_two_workspaces_of_one_name_do_not_write_one_file(tmp_path):
    """As two cron jobs would, that share a folder of backups."""
    one, other = (bouton.open(tmp_path / lab / "fly").workspace for lab in "ab")
    file = tmp_path / "backups/fly.bouton"
    with pytest.raises(bouton.RefusedError, match="exists"), backup._creating(one, file) as first:
        first.zip.writestr("sources/one.parquet", "1" * 100_000)
        with backup._creating(other, file) as second:
            second.zip.writestr("sources/other.parquet", "2")
    archive.unpack(file, tmp_path / "unpacked")
    assert [each.name for each in tmp_path.glob("unpacked/sources/*")] == ["other.parquet"]
    assert list(file.parent.iterdir()) == [file]


def test_a_write_during_a_backup_makes_it_begin_again(connectome, monkeypatch):
    from bouton.graph.bulk import dump

    load(connectome)
    graph, lines, notes = connectome.workspace.graph, dump.lines, [1]

    def disturbed(source):
        yield from lines(source)
        if notes:
            graph.ask("CREATE (:Note {n: $n})", {"n": notes.pop()}, write=True)

    monkeypatch.setattr(dump, "lines", disturbed)
    file = connectome.backup()
    before = contents(connectome)
    notes += [2, 3, 4]
    with pytest.raises(bouton.BusyError, match="kept writing"):
        connectome.backup()
    assert list(file.parent.iterdir()) == [file]
    connectome.restore(file, force=True)
    assert contents(connectome) == before
    assert value(connectome, "MATCH (n:Note) RETURN collect(n.n)") == [1]
