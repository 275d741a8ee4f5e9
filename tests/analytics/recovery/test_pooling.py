"""Gaps, constant traces, lengths and frame rates: handled or refused, never silently numbers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bouton.analytics.recovery import Method, Protocol, Recording, error, recover, simulate
from bouton.analytics.recovery.recordings import pool
from bouton.errors import InputError


def noise(name="one", frames=100, **fields):
    traces = np.random.default_rng(0).standard_normal((frames, 4)).astype(np.float32)
    return Recording(name, list("ABCD"), traces, **fields)


@pytest.fixture(scope="module")
def truth():
    return simulate(12, Protocol(recordings=30, steps=400, measured=0.75), seed=700)


@given(st.sets(st.integers(0, 199), max_size=20))
def test_history_counts_the_frames_since_a_gap(gaps):
    recording = noise(frames=200)
    recording.traces[sorted(gaps)] = np.nan
    [block] = pool([recording], Method()).blocks
    kept = [frame for frame in range(200) if frame not in gaps]
    assert np.array_equal(block.values, recording.traces[kept])
    assert list(block.history) == [t - 1 - max([-1, *(g for g in gaps if g < t)]) for t in kept]


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_no_step_is_taken_across_a_gap(truth, method):
    def with_gap(each, jump):
        before, after = np.split(each.traces, 2)
        halves = [after, before] if jump else [before, after]
        return replace(each, traces=np.vstack([halves[0], np.nan * before[:1], halves[1]]))

    one, other = (
        recover([with_gap(each, jump) for each in truth.recordings], Method(method=method))
        for jump in (False, True)
    )
    assert one.weights == pytest.approx(other.weights, abs=1e-3)


def test_scattered_gaps_and_unequal_lengths(truth):
    random = np.random.default_rng(1)
    recordings = []
    for each in truth.recordings:
        traces = each.traces[: random.integers(150, 400)].copy()
        traces[random.random(traces.shape) < 0.005] = np.nan
        recordings.append(replace(each, traces=traces))
    result = recover(recordings)
    assert error(result.weights, truth.weights) < error(0, truth.weights) / 8
    assert "frames with gaps" in str(result)


def test_constant_and_patchy_traces_are_left_out_and_named():
    recording = noise()
    recording.traces[:, 0] = 3
    recording.traces[::3, 1] = np.nan
    pooled = pool([recording, noise("short", 10)], Method())
    assert pooled.names == ["C", "D"]
    assert pooled.notes[:2] == [
        "one: left out A (constant or empty).",
        "one: left out B (too many gaps).",
    ]
    assert pooled.notes[2].startswith("short: left out, since")
    assert pooled.uses == [("one", ["C", "D"], ["A", "B"]), ("short", [], list("ABCD"))]


def test_the_paper_keeps_a_silent_neuron_but_not_one_that_never_varies():
    one, two = noise(), noise("two")
    one.traces[:, :2] = two.traces[:, 0] = 0
    pooled = pool([one, two], Method(method="paper"))
    assert pooled.names == ["B", "C", "D"]
    assert pooled.together[0, 1] == 2
    assert pooled.correlation()[0, 1] == pytest.approx(
        np.corrcoef(two.traces.T[1:])[0, 1], abs=1e-6
    )
    assert any(note.startswith("one: kept B (constant") for note in pooled.notes)


def test_faster_recordings_are_thinned_when_asked(truth):
    slow = [replace(each, rate=2) for each in truth.recordings]
    mixed = [replace(slow[0], traces=slow[0].traces.repeat(3, axis=0), rate=6), *slow[1:]]
    with pytest.raises(InputError, match=r"simulated-0 has 6.*Set `rate` to 2"):
        recover(mixed)
    assert np.array_equal(recover(mixed, Method(rate=2)).weights, recover(slow).weights)


def test_standardizing_removes_each_recordings_units(truth):
    scaled = [
        replace(each, traces=(each.traces + 7) * 10 ** (index % 4))
        for index, each in enumerate(truth.recordings)
    ]
    method = Method(standardize=True)
    expected = recover(truth.recordings, method).weights
    assert recover(scaled, method).weights == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("recordings", "options", "message"),
    [
        ([], {}, "no recordings"),
        ([noise(frames=15)], {}, "No recording can be used"),
        ([noise(rate=2), noise("two")], {}, "two states no rate"),
        ([noise(rate=2)], {"rate": 4}, "fewer than the rate of 4"),
        ([noise(), noise("two", simulated=True)], {}, "Simulated and measured"),
    ],
)
def test_what_cannot_be_pooled(recordings, options, message):
    with pytest.raises(InputError, match=message):
        recover(recordings, Method(**options))


def test_malformed_recordings():
    with pytest.raises(InputError, match="more than one trace for A"):
        Recording("one", ["A", "A"], np.zeros((50, 2)))
    with pytest.raises(InputError, match="a row a frame"):
        Recording("one", ["A", "B"], np.zeros((2, 50)))
