"""kill -9 of bouton between any two of its transactions."""

import shutil

import pytest

import bouton
from tests.pipeline import support
from tests.pipeline.child import killed
from tests.pipeline.releases import STATUSES, points
from tests.support import contents, value, weights


def test_a_first_load(connectome):
    files, outcomes = support.files(connectome), set()
    connectome.load(*files)
    right = contents(connectome)
    for point in points(4):
        connectome.workspace.graph.write("MATCH (x) DETACH DELETE x")
        shutil.rmtree(connectome.workspace.state)
        connectome.workspace.config.unlink()
        assert not weights(connectome)
        if not killed(connectome, "load", *files, calls=point):
            break
        outcomes.add(len(weights(connectome)))
        assert not contents(connectome) or contents(connectome) == right, point
        connectome.load(*files)
        assert contents(connectome) == right, point
    assert outcomes == {0, len(weights(connectome))}


def test_a_refresh_with_its_analyses(releases):
    connectome = releases.connectome
    for point in points(4):
        releases.next()
        if not killed(connectome, "refresh", calls=point):
            break
        status = connectome.status()
        assert status.stale or contents(connectome) == releases.right[releases.number], point
        assert "running" not in [run["status"] for run in status.runs], point
        releases.check_mended()
    assert point > 20
    assert "interrupted" in value(connectome, STATUSES)
    releases.check_current()


def test_the_command_that_completes_a_refresh(releases):
    releases.next()
    assert killed(releases.connectome, "refresh", calls=5)
    for point in (3, 5, 12):
        assert killed(releases.connectome, "query", "RETURN 1", calls=point)
        releases.check_honest()
    releases.check_mended()


def test_an_analysis_that_replaces_another(connectome):
    support.populate(connectome)
    right = {0: contents(connectome)}
    connectome.polarity(method="cm", min_weight=5)
    right[5], least = contents(connectome), 5
    assert right[5] != right[0]
    for point in points(1):
        least = 5 - least
        if not killed(connectome, "polarity", "--method=cm", "--min-weight", least, calls=point):
            break
        connectome.query("RETURN 1")
        assert contents(connectome) in right.values(), point
        connectome.polarity(method="cm", min_weight=least)
        assert contents(connectome) == right[least], point
    assert point > 3


def test_a_restore_through_cypher(connectome):
    support.populate(connectome)
    right, file = contents(connectome), connectome.backup()
    config = connectome.workspace.config.read_text()
    refused = 0
    for point in points(9):
        connectome.query("CREATE (:Later)", write=True)
        connectome.workspace.config.write_text(f"# later\n{config}")
        before = contents(connectome)
        if not killed(connectome, "db", "restore", file, "--force", calls=point):
            break
        try:
            connectome.query("RETURN 1")
            assert contents(connectome) in (before, right), point
        except bouton.RefusedError as error:
            assert f"bouton db restore {file}" in str(error)
            with pytest.raises(bouton.RefusedError):
                connectome.refresh()
            refused += 1
            assert connectome.restore(file).exists()
            assert contents(connectome) == right, point
            assert connectome.workspace.config.read_text() == config
    assert refused and contents(connectome) == right


def test_nothing_is_lost_with_a_restore_that_is_killed_twice(connectome):
    """Neither what the database held, nor what other clients wrote while bouton refused it."""
    support.load(connectome)
    graph, folder = connectome.workspace.graph, connectome.workspace.state / "backups"
    file = connectome.backup(folder.with_name("old.bouton"))
    connectome.query("CREATE (:Before)", write=True)
    before = contents(connectome)
    assert killed(
        connectome, "db", "restore", file, "--force", at="bouton.graph.bulk.dump.replace", calls=1
    )
    [first] = folder.iterdir()
    graph.ask("CREATE (:Meanwhile)", {}, write=True)
    half = contents(connectome)
    assert killed(connectome, "db", "restore", file, at="bouton.graph.bulk.dump._clear", calls=1)
    [second] = set(folder.iterdir()) - {first}
    named = graph.rows("MATCH (meta:Meta) RETURN meta.restoring, meta.replaced")
    assert list(map(tuple, named)) == [(str(file), str(first))]

    assert connectome.restore(second) == first
    assert contents(connectome) == half
    with pytest.raises(bouton.RefusedError, match="incomplete"):
        connectome.status()
    connectome.restore(first)
    assert contents(connectome) == before
    assert value(connectome, "RETURN COUNT { (:Meta) }") == 1


def test_a_backup_leaves_no_file_that_looks_whole(connectome):
    support.load(connectome)
    folder = connectome.workspace.state / "backups"
    assert killed(connectome, "db", "backup", at="bouton.graph.bulk.dump._line", calls=2)
    assert not list(folder.glob("[!.]*"))
    assert [connectome.backup()] == list(folder.iterdir())
