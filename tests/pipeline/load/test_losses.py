"""Loss is judged on the graph, and nothing that people put there leads to a dead end."""

import pytest

import bouton
from tests.support import contents, table, value, weights

RING = "pre,post,weight " + " ".join(f"n{i},n{(i + 1) % 10},{i + 1}" for i in range(10))
TYPES = "name,type " + " ".join(f"n{i},T{i}" for i in range(10))


@pytest.fixture
def ring(connectome):
    connectome.load(table(connectome, "v1.csv", RING))
    return connectome


def relist(connectome, old, new):
    config = connectome.workspace.config
    config.write_text(config.read_text().replace(old, new))


def test_a_missing_bouton_toml_is_rebuilt(ring, cli):
    ring.topology(min_weight=2, thresholds=[3, 4])
    before, listed = contents(ring), ring.workspace.config.read_text()
    for command in (["status"], ["refresh"], ["query", "--write", "MATCH (n:Nothing) DELETE n"]):
        ring.workspace.config.unlink(missing_ok=True)
        done = cli(ring, *command)
        assert done.code == 0 and "stale" not in done.out
    ring.load(table(ring, "extra.csv", "name,size n1,5"), kind="cells")
    assert not ring.refresh().changed
    assert len(contents(ring) - before) == 4  # n1, its two connections and its :InComplex
    assert set(listed.splitlines()) <= set(ring.workspace.config.read_text().splitlines())


@pytest.mark.parametrize(
    ("name", "whole", "cause"),
    [("v1.csv", RING, "remove 7 of the 10 connections"), ("t1.csv", TYPES, "from 10 to 3 neurons")],
)
def test_a_cut_off_file_under_a_new_name_needs_force_and_is_backed_up(ring, name, whole, cause):
    ring.load(table(ring, name, whole))
    before = contents(ring)
    table(ring, "next.csv", " ".join(whole.split()[:4]))
    relist(ring, name, "next.csv")
    with pytest.raises(bouton.RefusedError, match=cause):
        ring.refresh()
    assert contents(ring) == before
    ring.refresh(force=True)
    assert contents(ring) != before
    [backup] = ring.workspace.state.glob("backups/*.bouton")
    ring.restore(backup, force=True)
    assert contents(ring) == before


@pytest.mark.parametrize("edit", ["SET x.type = 'Mine'", "REMOVE x:Neuron", "SET c.weight = 9"])
def test_what_a_person_corrected_is_not_removed_unasked(ring, edit):
    ring.load(table(ring, "v1.csv", RING + " n0,x,1"), table(ring, "t.csv", TYPES + " x,X"))
    match = "MATCH ()-[c]->(x:Segment {name: 'x'}) "
    ring.workspace.graph.ask(match + edit, {}, write=True)
    table(ring, "v1.csv", RING), table(ring, "t.csv", TYPES)
    for dry_run in (True, False):
        with pytest.raises(bouton.RefusedError, match=r"someone corrected.*x\. Add --force"):
            ring.refresh(dry_run=dry_run)


def test_a_load_that_the_server_refuses_is_undone(ring, cli):
    """A constraint stands in for a hosted server's limit on relationships."""
    ring.topology()
    before, listed = contents(ring), ring.workspace.config.read_text()
    graph = ring.workspace.graph
    graph.ask(
        "CREATE CONSTRAINT few FOR ()-[c:ConnectsTo]-() REQUIRE c.weight IS UNIQUE", {}, write=True
    )
    try:
        done = cli(ring, "load", table(ring, "more.csv", "pre,post,weight n0,new,1"), "--add")
        assert done.code == 3 and "The load was undone" in done.err
        assert (contents(ring), ring.workspace.config.read_text()) == (before, listed)
        assert not ring.refresh().changed
        assert cli(ring, "query", "RETURN 1").err == ""
    finally:
        graph.ask("DROP CONSTRAINT few", {}, write=True)


@pytest.mark.parametrize(
    ("accident", "remedy", "cause"),
    [
        ("CREATE (:Segment:Neuron {bodyId: 123})", "MATCH (n {bodyId: 123}) DELETE n", "name"),
        ("CREATE (:Segment:Neuron {name: 123})", "MATCH (n {name: 123}) DETACH DELETE n", "name"),
        *(
            (
                f"MATCH ()-[c:ConnectsTo {{weight: 1}}]->() SET c.weight = {weight}",
                "MATCH ({name: 'n0'})-[c:ConnectsTo]->() SET c.weight = 1",
                "weight",
            )
            for weight in ("0.0 / 0.0", "[1, 2]", "'heavy'", "-1", "date()")
        ),
    ],
)
def test_a_users_own_cypher_can_mend_what_it_broke(ring, cli, accident, remedy, cause):
    ring.topology()
    before = contents(ring)
    done = cli(ring, "query", "--write", accident)
    assert done.code == 0 and "keeps its last results" in done.err
    [state] = ring.status().analyses
    assert state["state"] == "stale" and cause in state["reason"] and "fault" not in state["reason"]
    assert cli(ring, "refresh").code == 1
    assert cli(ring, "query", "--write", remedy).code == 0
    assert contents(ring) == before and not ring.status().stale


def test_peoples_nodes_under_boutons_labels_are_left_alone(ring, cli):
    theirs = (
        "CREATE (:Run {id: 'monday', status: 'running', parameters: 3}), (:Run {id: 7}), "
        "(:Meta {note: 1}), (:Correction {note: 1}), (:Source {lab: 'ours'}), (:Complex {key: 5})"
    )
    assert cli(ring, "query", "--write", theirs).code == 0
    table(ring, "v1.csv", RING + " n0,n5,1")
    for command in (
        ["topology"],
        ["refresh"],
        ["status"],
        ["query", "runs"],
        ["query", "corrections"],
    ):
        assert cli(ring, *command).code == 0, command
    assert not ring.status().stale and len(weights(ring)) == 11
    assert value(ring, "RETURN COUNT { (:Run {status: 'running'}) } + COUNT { (:Correction) }") == 2


@pytest.mark.parametrize("doomed", ["(x) WHERE NOT (x)--()", "(x:Run)", "(x:Meta)"])
def test_deleting_boutons_records_loses_nothing(ring, doomed):
    ring.load(
        table(ring, "nt.csv", "name,predictedNt " + " ".join(f"n{i},gaba" for i in range(10)))
    )
    ring.polarity(method="transmitter", transmitter_signs="GABA=-1")
    ring.topology()
    before = contents(ring)
    ring.workspace.graph.ask(f"MATCH {doomed} DETACH DELETE x", {}, write=True)
    ring.refresh()
    assert contents(ring) == before and not ring.status().stale
    assert value(ring, "MATCH (:Complex)-[:FromRun]->(run) RETURN run.status") == "finished"
    assert value(ring, "RETURN COUNT { (:Source) }") == 2


def test_a_backup_made_without_bouton_toml_restores_without_an_empty_one(ring):
    ring.workspace.config.unlink()
    ring.restore(ring.backup(), force=True)
    assert not ring.refresh(force=True).changed and len(weights(ring)) == 10
