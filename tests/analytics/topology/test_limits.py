"""Refusal, the default effort, progress and Ctrl-C."""

import re
import signal
import threading

import numpy as np
import pytest

from bouton.analytics import topology
from bouton.analytics.topology import effort, surveys
from bouton.errors import InputError, TooLargeError
from tests.analytics.topology import oracles


@pytest.fixture
def memory(monkeypatch):
    return lambda size: monkeypatch.setattr("bouton.memory.total", lambda: size)


@pytest.fixture(scope="module")
def cook(data):
    return topology.undirected(*oracles.read(data, "cook2019_chem"))


@pytest.mark.parametrize(
    ("work", "is_directed", "size", "option"),
    [
        (topology.flag_complex, False, 2_000_000, "--max-order"),
        (topology.survey, True, 5_000_000, "--max-order"),
        (topology.survey, False, 720_000, "--max-order"),
        (topology.cliques, False, 2_000_000, "--order"),
    ],
)
def test_a_refusal_names_an_order_and_a_weight_that_fit(
    cook, memory, work, is_directed, size, option
):
    network = cook.arcs if is_directed else cook
    asked = None if work is topology.cliques else 7
    memory(size)
    with pytest.raises(TooLargeError, match="select fewer cells") as refusal:
        work(network, asked)
    order = int(re.search(rf"{option} (\d+)", str(refusal.value))[1])
    weight = float(re.search(r"--min-weight (\d+)", str(refusal.value))[1])
    work(network, order)
    work(network.at_least(weight), asked)
    with pytest.raises(TooLargeError):
        work(network, order + 1)


def test_the_larvas_cliques_are_refused_with_their_number(data, memory):
    memory(16 * 2**30)
    network = topology.undirected(*oracles.read(data, "larva2023"))
    with pytest.raises(TooLargeError, match="157,616,636 cliques of order 5"):
        topology.flag_complex(network)
    assert len(topology.cliques(network, 32)) == topology.clique_counts(network)[32]


def test_too_many_maximal_cliques(memory):
    memory(10**8)
    with pytest.raises(TooLargeError, match=r"at least [\d,]+ maximal cliques"):
        topology.maximal_cliques(topology.undirected(*oracles.multipartite(*[3] * 30)))


@pytest.mark.parametrize("is_directed", [False, True])
@pytest.mark.parametrize("steps", [0, 10**5, 10**6, 10**7])
def test_a_survey_cut_short_is_right_as_far_as_it_goes(monkeypatch, is_directed, steps):
    arcs = oracles.random_arcs(70, 0.45, 0)
    network = (topology.directed if is_directed else topology.undirected)(*arcs)
    monkeypatch.setattr(surveys, "STEPS", steps)
    monkeypatch.setattr(surveys, "STEPS_AN_EDGE", 30)
    found = topology.survey(network)
    assert not found.all_betti
    assert f"Betti numbers from order {len(found.betti)}" in found.left_out
    assert (f"counts from order {len(found.cliques)}" in found.left_out) != found.all_cliques
    assert found.cliques == topology.clique_counts(network, len(found.cliques) - 1)
    assert found.betti == topology.betti_numbers(network, len(found.betti) - 1)


def test_a_survey_ends_even_if_its_sample_misses_the_dense_part(monkeypatch):
    size, pre, post, _ = oracles.random_arcs(31, 1, 0)
    monkeypatch.setattr(surveys, "STEPS", 10**6)
    found = topology.survey(topology.directed(size + 1, pre + 1, post + 1))
    assert not found.all_cliques
    assert found.cliques[:3] == [32, 31 * 30, 31 * 30 * 29]


def test_a_default_survey_leaves_out_what_does_not_fit(cook, memory):
    memory(5_000_000)
    found = topology.survey(cook.arcs)
    assert (found.betti, found.all_cliques) == ([2, 139], True)
    assert "from order 2. They would not fit in memory" in found.left_out


def test_a_negative_order(cook):
    for work in (topology.survey, topology.cliques, topology.clique_counts, topology.flag_complex):
        with pytest.raises(InputError, match="0 or more"):
            work(cook, -1)


@pytest.mark.parametrize("make", [topology.undirected, topology.directed])
def test_ctrl_c_stops_the_kernel(make):
    topology.clique_counts(make(*oracles.multipartite(2, 2, 2)))  # compiled before the signal
    endless, before = make(*oracles.random_arcs(400, 0.7, 0)), set(threading.enumerate())
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        topology.clique_counts(endless)
    for thread in set(threading.enumerate()) - before:
        thread.join(20)
        assert not thread.is_alive()


def test_long_work_shows_its_stage_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)

    def slow(meter):
        meter[effort.DONE], meter[effort.TOTAL] = 1, 4
        threading.Event().wait(1.5)
        return np.pi

    assert effort.interruptibly(lambda each: each.call("Counting cliques", slow)) == np.pi
    assert "Counting cliques:  25%" in capsys.readouterr().err
