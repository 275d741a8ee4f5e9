"""Directed weights must beat traces that are reversed in time, and traces that are shifted."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bouton.analytics.recovery import Method, Protocol, Recording, recover, simulate
from bouton.analytics.recovery.drives.controls import reversed_in_time
from bouton.analytics.recovery.recordings import pool
from bouton.subgraph import Subgraph


@given(st.sets(st.integers(0, 199), max_size=15))
def test_reversing_keeps_the_gaps_between_the_same_frames(gaps):
    traces = np.random.default_rng(0).standard_normal((200, 3))
    traces[sorted(gaps)] = np.nan
    forwards, backwards = (
        pool([Recording("one", list("ABC"), each)], Method()).blocks[0]
        for each in (traces, traces[::-1])
    )
    assert np.array_equal(reversed_in_time(forwards).values, backwards.values)
    assert np.array_equal(reversed_in_time(forwards).history, backwards.history)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_a_circuit_played_backwards_is_withheld_and_shows_no_precision(method):
    truth = simulate(12, Protocol(recordings=20, steps=300, activation="identity"), seed=610)
    anatomy = Subgraph.from_matrix(truth.weights.T, truth.names)
    backwards = [replace(each, traces=each.traces[::-1]) for each in truth.recordings]
    right, wrong = (
        recover(each, Method(method=method), anatomy) for each in (truth.recordings, backwards)
    )
    assert not right.withheld
    assert "ordered pairs" in str(right)
    assert wrong.withheld
    assert wrong.identifiability.controls.beats_shifted
    assert not wrong.identifiability.controls.beats_reversed
    assert wrong.table.empty
    assert "ordered pairs" not in str(wrong)
    assert wrong.summary()["agreement"]["precision"] is None
