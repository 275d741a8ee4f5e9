"""A real Dask scheduler and two worker processes, on loopback."""

import os
import signal
import sys

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import bouton
from bouton.analytics.parallel import mapper, spread
from bouton.pipeline.run import cluster
from tests.pipeline import support

PRIVATE = {
    "host": "127.0.0.1",
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    "silence_logs": 50,
}


@pytest.fixture(scope="module")
def dask():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **PRIVATE) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def pieces_done(dask):
    return dask.cluster.scheduler.n_tasks


def same(one, other):
    assert one.tables().keys() == other.tables().keys()
    for name, table in one.tables().items():
        pd.testing.assert_frame_equal(table, other.tables()[name], check_exact=True)
    assert one.summary() == other.summary()


ANALYSES = {
    "topology": {"min_weight": 4, "random": 4, "thresholds": [6, 9], "seed": 3},
    "strengths": {"types": ["AVA", "AVB", "RIA"], "draws": 100, "seed": 3},
    "polarity": {"method": "scm", "null": "degrees", "draws": 100, "seed": 3},
    "recover": {},
    "stimulate": {"source": "ASH", "trials": 4, "seed": 3},
}


def test_each_analysis_gives_the_same_result(worm, dask, cli):
    file = worm.workspace.root / "simulated.npz"
    simulated = cli(worm, "simulate", file, "--wiring", "--types", "AVA", "AVB", "AVD", "PVC")
    assert simulated.code == 0, simulated.err
    worm.load(file)
    for name, parameters in ANALYSES.items():
        before = pieces_done(dask)
        there = worm.analyse(name, write=False, scheduler=dask.scheduler.address, **parameters)
        assert pieces_done(dask) > before, name
        same(there, worm.analyse(name, write=False, **parameters))
    assert mapper.get() is map


def test_commands_use_it_and_do_not_record_it(connectome, dask, cli):
    support.load(connectome)
    address = dask.scheduler.address
    for command in (["topology", "--random", 2], ["refresh"]):
        before = pieces_done(dask)
        assert cli(connectome, *command, "--scheduler", address).code == 0
        assert pieces_done(dask) > before
        support.release(connectome, 1)
    runs = connectome.query("MATCH (run:Run) RETURN run")
    assert "tcp:" not in str(runs.to_dict()) + connectome.workspace.config.read_text()
    assert {step.action for step in connectome.refresh().analyses} == {"current"}


def test_errors_keep_their_kind_and_other_code_is_refused(dask, monkeypatch):
    with cluster.using(dask.scheduler.address):
        with pytest.raises(ValueError, match="invalid literal"):
            spread(int, ["1", "x"], "")
        assert spread(int, [], "") == []
        monkeypatch.setattr(cluster.checksums, "of_folder", lambda _: "older")
        with pytest.raises(bouton.ServerError, match="another version of bouton"):
            spread(int, ["1"], "")


def test_a_worker_is_killed_midway(worm, dask):
    parameters = {"min_weight": 3, "random": 24, "seed": 5, "write": False}
    local, killed = worm.topology(**parameters), []

    def killing(function, pieces):
        for result in remote(function, pieces):
            if not killed:
                busy = {worker: keys for worker, keys in dask.processing().items() if keys}
                victim = dask.cluster.scheduler.workers[next(iter(busy))]
                killed.append(victim.pid)
                os.kill(victim.pid, signal.SIGKILL)
            yield result

    with cluster.using(dask.scheduler.address):
        remote = mapper.get()
        mapper.set(killing)
        same(worm.topology(**parameters), local)
    assert killed


def test_a_cluster_that_fails_costs_no_result(connectome, cli, monkeypatch):
    support.load(connectome)
    connectome.topology(random=2)
    support.release(connectome, 1)
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0.1)
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 1)
    with LocalCluster(n_workers=0, **PRIVATE) as empty:
        address = empty.scheduler_address
        idle = cli(connectome, "refresh", "--scheduler", address)
        assert idle.code == 3 and "workers" in idle.err
    assert connectome.status().stale
    gone = cli(connectome, "topology", "--scheduler", address)
    assert gone.code == 3 and f"Cannot reach a Dask scheduler at {address}" in gone.err
    for wrong in ("", "nonsense://127.0.0.1:1", "127.0.0.1:port"):
        assert cli(connectome, "topology", f"--scheduler={wrong}").code == 2, wrong
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "bouton[cluster]" in cli(connectome, "refresh", "--scheduler", address).err
    assert not connectome.refresh().failures and not connectome.status().stale
