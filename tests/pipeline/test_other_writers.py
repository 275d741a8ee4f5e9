"""Other writers, readers, and a network that fails."""

import shutil
import time

import bouton
from tests.pipeline import support
from tests.pipeline.child import COMMIT, THOROUGH, WRITE, Child
from tests.pipeline.relay import Relay
from tests.support import contents, value

END_THE_LOCK = """
SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.bouton = 'writer'
TERMINATE TRANSACTIONS id YIELD message RETURN message
"""


def twin(connectome, tmp_path):
    """The same workspace, as on another machine."""
    shutil.copytree(connectome.workspace.root, tmp_path / "twin")
    other = bouton.open(tmp_path / "twin")
    other.attach()
    return other


def test_a_second_writer_waits_or_gives_up_and_readers_go_on(releases, tmp_path, cli, monkeypatch):
    connectome = releases.connectome
    releases.next()
    with twin(connectome, tmp_path) as other, Child(connectome, "refresh", calls=5) as first:
        assert first.held()
        halfway = contents(connectome, bookkeeping=True)
        with monkeypatch.context() as patch:
            patch.setenv("BOUTON_WAIT", "0")
            for workspace in (connectome, other):
                for command in (["refresh"], ["cliques"], ["db", "backup"]):
                    assert cli(workspace, *command).code == 5, command
                read = cli(workspace, "query", "MATCH (n:Checked) RETURN n.note")
                assert read.code == 0 and "mine" in read.out and "is writing" in read.err
                assert "A1" in list(workspace.subgraph().cells["name"])
                assert workspace.status().runs[0]["status"] == "running"
        with Child(connectome, "refresh") as second, Child(other, "refresh") as third:
            deadline = time.monotonic() + 60
            while not ("Waiting" in second.output and "Waiting" in third.output):
                assert time.monotonic() < deadline, second.output + third.output
                time.sleep(0.02)
            assert contents(connectome, bookkeeping=True) == halfway
            assert (first.resume(), second.wait(), third.wait()) == (0, 0, 0), third.output
    releases.check_current()
    assert value(connectome, "RETURN COUNT { (:Run {analysis: 'load'}) }") == 3


def test_two_first_loads_at_once_make_one_graph(connectome, tmp_path):
    files = support.files(connectome)
    connectome.attach()
    with (
        twin(connectome, tmp_path) as other,
        Child(connectome, "load", *files) as one,
        Child(other, "load", *(other.workspace.root / file.name for file in files)) as two,
    ):
        assert (one.wait(), two.wait()) == (0, 0), one.output + two.output
    together = contents(connectome)
    assert value(connectome, "RETURN [COUNT { (:Meta) }, COUNT { (:Run) }]") == [1, 1]
    connectome.workspace.graph.write("MATCH (x) DETACH DELETE x")
    connectome.load(*files)
    assert contents(connectome) == together


def test_a_writer_that_lost_the_lock_writes_nothing_more(releases, tmp_path):
    """It sleeps between two transactions, or inside one that has passed every check."""
    connectome = releases.connectome
    for number, (at, calls) in enumerate([(WRITE, 5), (COMMIT, 6)]):
        releases.next()
        with (
            twin(connectome, tmp_path / str(number)) as other,
            Child(connectome, "refresh", at=at, calls=calls) as sleeper,
        ):
            assert sleeper.held()
            assert connectome.workspace.graph.ask(END_THE_LOCK, {}, write=True)[1]
            with Child(other, "refresh", "--force") as successor:
                assert successor.wait() == 0, successor.output
            after = contents(connectome, bookkeeping=True)
            assert sleeper.resume() == 5, sleeper.output
            assert contents(connectome, bookkeeping=True) == after
        connectome.refresh()
        releases.check_current()


def test_a_connection_that_drops_at_a_commit(releases, neo4j_address):
    """Reads commit too. When only the answer is lost, bouton cannot know what happened."""
    connectome, codes = releases.connectome, set()
    with Relay(neo4j_address.uri) as relay:
        for point in range(12, 10_000, 3 if THOROUGH else 41):
            releases.next()
            relay.commits, relay.fatal, relay.before = 0, point, bool(point % 2)
            with Child(connectome, "refresh", env={"NEO4J_URI": relay.uri}) as child:
                codes.add(code := child.wait())
                assert code in (0, 3) and "Traceback" not in child.output, child.output
            (releases.check_mended if code else releases.check_current)()
            if relay.commits < point:
                break

        releases.next()
        with Child(connectome, "refresh", calls=5, env={"NEO4J_URI": relay.uri}) as child:
            relay.fatal = None
            assert child.held()
            relay.cut()
            assert child.resume() == 0, child.output
        releases.check_current()
    assert point > 100
