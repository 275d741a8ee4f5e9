"""Attempts to find direction in seven real worms.

python -m benchmarks.recovery_direction
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from benchmarks.recovery_worms import cook, recordings
from bouton.analytics.recovery import Method, Recording, recover
from bouton.analytics.recovery.agreement import wiring_among

MODES = (0, 3, 10)


def without_modes(recording: Recording, count: int) -> Recording:
    """Take out the largest principal components, which are the slow modes of behaviour."""
    traces = recording.traces - recording.traces.mean(axis=0)
    modes = np.linalg.svd(traces, full_matrices=False)[2][:count]
    return replace(recording, traces=traces - traces @ modes.T @ modes)


def binned(recording: Recording, frames: int) -> Recording:
    """Average neighbouring frames, for effects that take longer than one."""
    whole = recording.traces[: len(recording.traces) // frames * frames]
    return replace(recording, traces=whole.reshape(-1, frames, whole.shape[1]).mean(axis=1))


def estimator_attempts(worms: list[Recording]) -> Iterator[dict]:
    """The default estimator and its controls, on traces prepared in several ways."""
    for modes, frames, signed in [*product(MODES, (1, 3), [False]), (0, 1, True), (3, 1, True)]:
        prepared = [binned(without_modes(each, modes), frames) for each in worms]
        found = recover(prepared, Method(signed=signed)).identifiability
        controls = found.controls
        yield {
            "Modes removed": modes,
            "Frames binned": frames,
            "Signed": signed,
            "Gain, %": 100 * controls.recorded,
            "Reversed, %": 100 * controls.reversed,
            "Shifted, %": 100 * controls.shifted,
            "Controls passed": controls.passed,
            "Verdict": found.verdict,
        }


def leads(recording: Recording, names: list[str], lag: int) -> np.ndarray:
    """At [i, j], how much better j's changes foretell i's than the other way round."""
    changes = recording.traces[lag:] - recording.traces[:-lag]
    changes = (changes - changes.mean(axis=0)) / changes.std(axis=0)
    lagged = changes[lag:].T @ changes[:-lag] / (len(changes) - lag)
    seen, result = np.searchsorted(names, recording.neurons), np.zeros((len(names), len(names)))
    result[np.ix_(seen, seen)] = lagged - lagged.T
    return result


def lead_attempts(worms: list[Recording]) -> Iterator[dict]:
    """Whether who leads whom repeats between animals, and follows one-way chemical connections."""
    names = sorted({name for each in worms for name in each.neurons})
    chemical = wiring_among(cook()[0], names) > 0
    for modes, lag in product(MODES, (1, 3)):
        each = np.array([leads(without_modes(worm, modes), names, lag) for worm in worms])
        total = each.sum(axis=0)
        repeats = [np.corrcoef(own[own != 0], (total - own)[own != 0])[0, 1] for own in each]
        one_way = total[chemical & ~chemical.T & (total != 0)]
        yield {
            "Modes removed": modes,
            "Lag": lag,
            "Correlation with the other animals": np.mean(repeats),
            "Least": min(repeats),
            "One-way connections": len(one_way),
            "Presynaptic leads": (one_way > 0).mean(),
            "p": binomtest(int((one_way > 0).sum()), len(one_way)).pvalue,
        }


if __name__ == "__main__":
    for attempts in (estimator_attempts, lead_attempts):
        print(pd.DataFrame(attempts(recordings())).round(3).to_string(index=False), end="\n\n")
