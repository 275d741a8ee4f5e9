"""Recordings as they were made, and as the estimators take them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from bouton.analytics.recovery.animals import likely_animals
from bouton.analytics.recovery.method import Method
from bouton.errors import InputError

RATE_TOLERANCE = 0.05
"""Frame rates within this share of each other count as the same."""
FEWEST_STEPS = 20
HISTORY = 3
"""A frame is predicted from this many before it: one for the step, the blur and the filter."""


@dataclass(frozen=True)
class Recording:
    """The traces of the neurons that one recording saw.

    Parameters
    ----------
    name
        What notes and errors call the recording.
    neurons
        The name of each trace. The same name in two recordings is the same neuron.
    traces
        A row a frame and a column a neuron, with NaN in a gap.
    rate
        Frames a second.
    simulated
        Simulated recordings are marked so in every result, and never pooled with measured ones.
    animal
        Recordings with the same `animal` count once in the uncertainty of coupling. If none has
        one, measured recordings that name just the same neurons are taken for one animal.

    Examples
    --------
    >>> Recording("animal 1", ["AVAL", "AVAR"], np.zeros((800, 2)), rate=1.7).neurons
    ['AVAL', 'AVAR']
    """

    name: str
    neurons: Sequence[str]
    traces: np.ndarray
    rate: float | None = None
    simulated: bool = False
    animal: str | None = None

    def __post_init__(self) -> None:
        if np.ndim(self.traces) != 2 or np.shape(self.traces)[1] != len(self.neurons):
            raise InputError(
                f"Recording {self.name} names {len(self.neurons)} neurons, but its traces have "
                f"shape {np.shape(self.traces)}. Give a row a frame and a column a neuron."
            )
        if repeated := [name for name, count in Counter(self.neurons).items() if count > 1]:
            raise InputError(f"Recording {self.name} has more than one trace for {repeated[0]}.")
        if self.rate is not None and not 0 < self.rate < np.inf:
            raise InputError(f"Recording {self.name} has a frame rate of {self.rate}.")


@dataclass(frozen=True)
class Block:
    """The complete frames of one recording."""

    seen: np.ndarray
    """Each column's place among the pool's names."""
    values: np.ndarray
    history: np.ndarray
    """For each frame, how many came right before it with no gap."""

    @cached_property
    def steps(self) -> int:
        """The number of frames with enough history to be predicted."""
        return int((self.history >= HISTORY).sum())

    def part(self, start: int, stop: int) -> "Block":
        """A stretch of the frames, as if it were a recording of its own."""
        history = np.minimum(self.history[start:stop], np.arange(stop - start))
        return Block(self.seen, self.values[start:stop], history)


class Use(NamedTuple):
    """Which of a recording's neurons were used."""

    recording: str
    neurons: list[str]
    left_out: list[str]


@dataclass(frozen=True)
class Pool:
    """Recordings of one circuit at one frame rate, with no gaps left."""

    names: list[str]
    blocks: list[Block]
    animals: list[int]
    """For each block, a number that those of the same animal share."""
    rate: float | None
    simulated: bool
    uses: list[Use]
    notes: list[str]
    """What was left out, and why."""

    @cached_property
    def together(self) -> np.ndarray:
        """For each pair of neurons, the number of recordings that saw both."""
        seen = np.zeros((len(self.blocks), len(self.names)))
        for row, block in zip(seen, self.blocks, strict=True):
            row[block.seen] = 1
        return (seen.T @ seen).astype(np.int64)

    def most_recorded(self, count: int) -> np.ndarray:
        """The indices, ascending, of the neurons that the most recordings saw."""
        return np.sort(np.argsort(-np.diag(self.together), kind="stable")[:count])

    def correlation(self) -> np.ndarray:
        """Pearson's, averaged over the recordings that saw a pair; NaN if none did."""
        means = PairMeans.empty(len(self.names))
        for block in self.blocks:
            varying = varies(block.values)
            scores = _standardized(block.values[:, varying])
            means.add(block.seen[varying], scores, scores)
        return np.where(means.count > 0, means.mean, np.nan)


@dataclass
class PairMeans:
    """A mean product of each pair of neurons, averaged over the recordings that saw both."""

    total: np.ndarray
    count: np.ndarray

    @classmethod
    def empty(cls, size: int) -> "PairMeans":
        return cls(np.zeros((size, size)), np.zeros((size, size)))

    def add(self, seen: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
        """Add one recording's mean products of the columns of `left` and `right`."""
        pairs = np.ix_(seen, seen)
        self.total[pairs] += left.T.astype(float) @ right.astype(float) / len(left)
        self.count[pairs] += 1

    def without(self, part: "PairMeans") -> "PairMeans":
        """The means with some recordings taken out again."""
        count = self.count - part.count
        return PairMeans(np.where(count > 0, self.total - part.total, 0), count)

    @property
    def mean(self) -> np.ndarray:
        """0 for a pair that none saw."""
        return self.total / np.maximum(self.count, 1)


def pool(recordings: Sequence[Recording], method: Method) -> Pool:
    """Bring recordings together. The neurons are put in the order of their names."""
    if not recordings:
        raise InputError("There are no recordings.")
    if len({recording.simulated for recording in recordings}) > 1:
        raise InputError(
            "Simulated and measured recordings cannot be pooled. Choose one kind with `recordings`."
        )
    notes: list[str] = []
    if (rate := method.rate) is None:
        rate = _common_rate(recordings)
    else:
        recordings = [_at_rate(recording, rate, notes) for recording in recordings]
    silent: set[str] = set()
    if method.method == "paper" and not method.standardize:
        silent = {name for each in recordings for name in _varying_names(each)}
    completed = [_complete(each, silent, notes) for each in recordings]
    usable = list(filter(None, completed))
    if not usable:
        raise InputError(" ".join(["No recording can be used.", *notes[:4]]))

    names = sorted({name for neurons, _, _ in usable for name in neurons})
    place = {name: index for index, name in enumerate(names)}
    blocks = []
    for neurons, values, history in usable:
        if method.standardize:
            values = _standardized(values)
        seen = np.array([place[name] for name in neurons])
        order = np.argsort(seen)
        blocks.append(Block(seen[order], values.take(order, axis=1), history))
    uses = [
        Use(each.name, used := sorted(kept[0] if kept else []), sorted({*each.neurons} - {*used}))
        for each, kept in zip(recordings, completed, strict=True)
    ]
    animals = list(compress(_animals(recordings), completed))
    return Pool(names, blocks, animals, rate, recordings[0].simulated, uses, notes)


def _animals(recordings: Sequence[Recording]) -> list[int]:
    given = [each.animal for each in recordings]
    if not any(given) and not recordings[0].simulated:
        return likely_animals([each.neurons for each in recordings])
    return [given.index(animal) if animal else index for index, animal in enumerate(given)]


def _standardized(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0, dtype=float)
    return (centred / np.sqrt(np.square(centred).mean(axis=0))).astype(np.float32)


def _common_rate(recordings: Sequence[Recording]) -> float | None:
    """The frame rate that all recordings share, or None if none states one."""
    stated = sorted((each.rate, each.name) for each in recordings if each.rate is not None)
    if not stated:
        return None
    (slowest, slow), (fastest, fast) = stated[0], stated[-1]
    if fastest > slowest * (1 + RATE_TOLERANCE):
        raise InputError(
            f"Recording {slow} has {slowest:.4g} frames a second and {fast} has {fastest:.4g}, so "
            f"one step is not the same in both. Set `rate` to {slowest:.4g} to thin the faster "
            "ones, or choose among them with `recordings`."
        )
    if unstated := [each.name for each in recordings if each.rate is None]:
        raise InputError(
            f"Recording {slow} has {slowest:.4g} frames a second, but {unstated[0]} states no "
            f"rate. If it is the same, set `rate` to {slowest:.4g}."
        )
    return float(np.median([rate for rate, _ in stated]))


def _at_rate(recording: Recording, rate: float, notes: list[str]) -> Recording:
    """Thin a faster recording to the frames nearest to this rate."""
    stride = (recording.rate or rate) / rate
    if stride < 1 / (1 + RATE_TOLERANCE):
        raise InputError(
            f"Recording {recording.name} has {recording.rate:.4g} frames a second, fewer than the "
            f"rate of {rate:.4g} asked for. Lower `rate`, or leave it out with `recordings`."
        )
    if stride <= 1 + RATE_TOLERANCE:
        return recording
    notes.append(
        f"{recording.name}: thinned from {recording.rate:.4g} to {rate:.4g} frames a second."
    )
    frames = np.arange(0, len(recording.traces) - 0.5, stride).round().astype(int)
    return replace(recording, traces=np.asarray(recording.traces)[frames], rate=rate)


def _complete(
    recording: Recording, may_be_silent: set[str], notes: list[str]
) -> tuple[list[str], np.ndarray, np.ndarray] | None:
    """Keep the frames in which every kept neuron has a value: nothing is filled in.

    A constant trace is left out, unless its neuron `may_be_silent`: the paper averages those in.
    """
    traces = np.asarray(recording.traces, dtype=np.float32)
    neurons = np.array(recording.neurons, dtype=object)
    present = np.isfinite(traces)

    def note(what: str, columns: np.ndarray, why: str) -> None:
        if columns.any():
            notes.append(f"{recording.name}: {what} {', '.join(neurons[columns])} ({why}).")

    excused = np.array([name in may_be_silent for name in neurons], bool) & present.any(axis=0)
    usable = varies(traces) | excused
    kept = usable if present.all() else _worth_keeping(present, usable)
    frames = np.all(present[:, kept], axis=1)
    moving = varies(traces[frames])
    note("left out", ~usable | kept & ~moving & ~excused, "constant or empty")
    note("left out", usable & ~kept, "too many gaps")
    note("kept", kept & ~moving & excused, "constant, which the paper's estimator takes as silent")
    kept = kept & (moving | excused)

    history = _history(frames)
    if (kept & moving).sum() < 2 or (history >= HISTORY).sum() < FEWEST_STEPS:
        notes.append(
            f"{recording.name}: left out, since it does not have two neurons that vary over "
            f"{FEWEST_STEPS + HISTORY} frames with no gap."
        )
        return None
    if not frames.all():
        notes.append(f"{recording.name}: skipped {(~frames).sum():,} frames with gaps.")
    return list(neurons[kept]), traces[frames].compress(kept, axis=1), history[frames]


def varies(traces: np.ndarray) -> np.ndarray:
    """For each column, whether its finite values differ."""
    finite = np.isfinite(traces)
    where: Any = finite.all() or finite
    return traces.max(0, initial=-np.inf, where=where) > traces.min(0, initial=np.inf, where=where)


def _varying_names(recording: Recording) -> Iterator[str]:
    return compress(recording.neurons, varies(np.asarray(recording.traces, dtype=np.float32)))


def _worth_keeping(present: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Take neurons from the fewest gaps up, as far as leaves the most values in whole steps."""
    order = np.argsort(-present.sum(axis=0), kind="stable")
    order = order[candidates[order]]
    complete = np.logical_and.accumulate(present[:, order], axis=1)
    values = [
        count * (_history(frames) >= HISTORY).sum() for count, frames in enumerate(complete.T, 1)
    ]
    kept = np.zeros_like(candidates)
    kept[order[: np.argmax([0, *values])]] = True
    return kept


def _history(frames: np.ndarray) -> np.ndarray:
    """For each present frame, the number of present frames right before it; -1 in a gap."""
    index = np.arange(len(frames))
    return index - np.maximum.accumulate(np.where(frames, -1, index)) - 1
