"""A network of leaky integrate-and-fire neurons, driven by Poisson events.

Between inputs, `dv/dt = (g − v) / τm` and `dg/dt = −g / τs` have the exact solution

    g(t) = G exp(−t / τs)        v(t) = V exp(−t / τm) − g(t) τs / (τm − τs)

so a cell is two amplitudes, `V` and `G`, which change only when an input arrives. A step then costs
nothing for a cell that cannot reach the threshold without more input. The few that can are watched.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bouton.analytics import parallel
from bouton.analytics.circuits.neuron import MOST_RECORDED
from bouton.analytics.compiled import inlined, kernel

if TYPE_CHECKING:
    from bouton.analytics.circuits.circuit import Circuit
    from bouton.analytics.circuits.neuron import Neuron
    from bouton.analytics.circuits.paths import Cells

Events = Callable[[int, int], tuple[np.ndarray, np.ndarray]]
"""Gives the events from one step up to another: their steps, in order, and their cells."""

ROOM = 8_000_000
"""A trial goes in stretches so short that no more spikes than this can happen in one."""
MOST_THREADS = 16


@dataclass(frozen=True)
class Trial:
    """The spikes of one run of the model."""

    counts: np.ndarray
    """How often each cell spiked."""
    steps: np.ndarray
    """The step of each spike that was recorded."""
    cells: np.ndarray


@dataclass(frozen=True)
class Network:
    """The model, ready for any number of trials.

    Examples
    --------
    >>> from bouton.analytics.circuits.circuit import Circuit
    >>> from bouton.analytics.circuits.neuron import Neuron
    >>> pair = Circuit.of([0], [1], [200], [1], total=[0, 0])
    >>> network = Network.of(pair, Neuron(), stimulated=[0])
    >>> network.trial(1000, given_events(np.array([0, 500]), np.array([0, 0]))).counts
    array([2, 2])

    References
    ----------
    Shiu et al. (2024), Nature 634: 210–219.
    """

    starts: np.ndarray
    post: np.ndarray
    effect: np.ndarray
    """Each connection's synapses times their sign."""
    neuron: Neuron
    stimulated: np.ndarray
    silenced: np.ndarray

    @classmethod
    def of(
        cls,
        circuit: Circuit,
        neuron: Neuron,
        stimulated: Cells,
        silence: Cells = (),
        unsigned: int = 0,
    ) -> Network:
        """Set up the model. Connections that have no sign act with the sign `unsigned`."""
        sign = np.where(circuit.sign, circuit.sign, unsigned) if unsigned else circuit.sign
        return cls(
            circuit.starts.view(np.uint32),
            circuit.post.view(np.uint32),
            circuit.weight * sign,
            neuron,
            np.unique(np.asarray(stimulated, int)),
            np.asarray(silence, int),
        )

    def trial(self, steps: int, events: Events, *, record: bool = False) -> Trial:
        """Run the model from rest. With `record`, keep the times of the spikes too."""
        neuron, size = self.neuron, len(self.starts) - 1
        delay, refractory = neuron.steps(neuron.delay), max(neuron.steps(neuron.refractory), 1)
        driven, silent, watched = np.zeros((3, size), bool)
        driven[self.stimulated], silent[self.silenced] = True, True
        amplitudes, counts = np.zeros((size, 2)), np.zeros(size, np.int64)
        watchlist, watching = np.empty(size + 1, np.uint32), 0

        # The amplitudes grow as exp(t / τ), so each stretch counts its time from 0.
        times = np.array([neuron.membrane_time, neuron.synapse_time])
        most_a_step = size // refractory + len(self.stimulated) + 1
        stretch = max(min(neuron.steps(500 * times.min()), ROOM // most_a_step, steps), 1)
        decay = np.exp(-np.arange(stretch + 1)[:, None] * neuron.time_step / times)
        # Spikes are listed step by step, after those of earlier steps that have yet to act.
        past = max(delay, refractory)
        spikes = np.empty((past + stretch) * most_a_step + size, np.uint32)
        firsts = np.zeros(past + stretch + 1, np.int64)
        recorded, room = [np.zeros((2, 0), int)], MOST_RECORDED * record
        for begin in range(0, steps, stretch):
            length = min(stretch, steps - begin)
            event_steps, event_cells = events(begin, begin + length)
            watching = _run(
                (self.starts, self.post, self.effect),
                (driven, silent),
                _constants(neuron),
                (delay, refractory, past),
                decay[:length],
                (event_steps - begin, event_cells),
                (amplitudes, watched, watchlist, spikes, firsts, counts),
                watching,
            )
            bounds = firsts[past : past + length + 1]
            if room > 0:
                when = np.repeat(begin + np.arange(length), np.diff(bounds))
                recorded.append(np.array([when, spikes[bounds[0] : bounds[-1]]])[:, :room])
                room -= len(when)
            _rescale(amplitudes, *decay[length])
            pending = firsts[length : length + past + 1].copy()
            spikes[: pending[-1] - pending[0]] = spikes[pending[0] : pending[-1]]
            firsts[: past + 1] = pending - pending[0]
        return Trial(counts, *np.concatenate(recorded, axis=1))

    def poisson_trial(self, steps: int, rate: float, seed: int, number: int) -> Trial:
        """Run a trial whose events depend only on `seed` and `number`. Trial 0 is recorded."""
        chance = rate * self.neuron.time_step / 1000
        events = poisson_events(self.stimulated, chance, np.random.default_rng([seed, number]))
        return self.trial(steps, events, record=number == 0)

    def trials(self, count: int, steps: int, rate: float, seed: int) -> Iterator[Trial]:
        """Run seeded trials on every core, or on the cluster if there is one, in order."""
        work, mapper = partial(self.poisson_trial, steps, rate, seed), parallel.mapper.get()
        if mapper is not map:
            yield from mapper(work, range(count))
            return
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
            yield from pool.map(work, range(count))


def given_events(steps: np.ndarray, cells: np.ndarray) -> Events:
    """Events at known steps, which are in order."""

    def between(begin: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        part = slice(*np.searchsorted(steps, [begin, end]))
        return steps[part].astype(np.int64), cells[part].astype(np.int64)

    return between


def poisson_events(cells: np.ndarray, chance: float, random: np.random.Generator) -> Events:
    """In each step, each of `cells` has an event with this chance."""

    def between(begin: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        # The gaps between events, over all pairs of a step and a cell, are geometric.
        pairs, found = (end - begin) * len(cells), [np.array([-1])]
        while found[-1][-1] < pairs:
            gaps = random.geometric(chance, int(1.05 * chance * pairs) + 20).clip(max=pairs + 1)
            found.append(found[-1][-1] + gaps.cumsum())
        places = np.concatenate(found)[1:]
        step, cell = np.divmod(places[: places.searchsorted(pairs)], len(cells))
        return begin + step, cells[cell]

    return between


def _constants(neuron: Neuron) -> tuple[float, ...]:
    membrane, synapse = neuron.membrane_time, neuron.synapse_time
    lag = synapse / (membrane - synapse)
    peak = (synapse / membrane) ** (1 + lag)  # the most potential that one unit of g gives
    constants = neuron.threshold, neuron.synapse_weight, neuron.stimulus_weight, lag, peak
    return tuple(map(float, constants))


@inlined
def _may_spike(v: float, g: float, threshold: float, peak: float) -> bool:
    """Whether the threshold may be reached with no more input. `v` rises only while below `g`."""
    return (g > threshold) & (max(v, 0.0) + peak * g > threshold)


@kernel
def _run(
    wiring: tuple[np.ndarray, ...],
    roles: tuple[np.ndarray, ...],
    constants: tuple[float, ...],
    lags: tuple[int, ...],
    decay: np.ndarray,
    events: tuple[np.ndarray, ...],
    state: tuple[np.ndarray, ...],
    watching: int,
) -> int:
    """Take a step for each row of `decay`, and return the new length of the watchlist.

    Every cell that could spike with no more input is on the watchlist. A refractory cell's
    amplitudes are −∞, which swallows its input.
    """
    starts, post, effect = wiring
    driven, silent = roles
    threshold, synapse_weight, stimulus_weight, lag, peak = constants
    delay, refractory, past = lags
    event_steps, event_cells = events
    amplitudes, watched, watchlist, spikes, firsts, counts = state
    event = 0
    for step in range(len(decay)):
        now, slow, fast = past + step, decay[step, 0], decay[step, 1]

        # The refractory period ends.
        for cell in spikes[firsts[now - refractory] : firsts[now - refractory + 1]]:
            if not driven[cell]:
                amplitudes[cell, 0] = amplitudes[cell, 1] = 0.0

        # Watched cells spike, or stay on the list, or leave it.
        spiked, kept = firsts[now], 0
        for place in range(watching):
            cell = watchlist[place]
            g = amplitudes[cell, 1] * fast
            v = amplitudes[cell, 0] * slow - lag * g
            if v > threshold:
                spikes[spiked] = cell
                spiked += 1
                counts[cell] += 1
                amplitudes[cell, 0] = amplitudes[cell, 1] = -np.inf
                watched[cell] = False
            elif _may_spike(v, g, threshold, peak):
                watchlist[kept] = cell
                kept += 1
            else:
                watched[cell] = False
        watching, firsts[now + 1] = kept, spiked

        # Earlier spikes arrive.
        to_slow, to_fast = synapse_weight * lag / slow, synapse_weight / fast
        for sender in spikes[firsts[now - delay] : firsts[now - delay + 1]]:
            if silent[sender]:
                continue
            for each in range(starts[sender], starts[sender + 1]):
                cell = post[each]
                membrane = amplitudes[cell, 0] + effect[each] * to_slow
                synaptic = amplitudes[cell, 1] + effect[each] * to_fast
                amplitudes[cell, 0], amplitudes[cell, 1] = membrane, synaptic
                g = synaptic * fast
                if _may_spike(membrane * slow - lag * g, g, threshold, peak) & (not watched[cell]):
                    watched[cell], watchlist[watching] = True, cell
                    watching += 1

        # Poisson events arrive.
        while event < len(event_steps) and event_steps[event] == step:
            driven_cell = event_cells[event]
            event += 1
            amplitudes[driven_cell, 0] += stimulus_weight / slow
            if not watched[driven_cell]:
                watched[driven_cell], watchlist[watching] = True, driven_cell
                watching += 1

        # Stimulated cells are refractory only in the step of their spike.
        for cell in spikes[firsts[now] : spiked]:
            if driven[cell]:
                amplitudes[cell, 0] = amplitudes[cell, 1] = 0.0
    return watching


@kernel
def _rescale(amplitudes: np.ndarray, slow: float, fast: float) -> None:
    for cell in range(len(amplitudes)):
        amplitudes[cell, 0] *= slow
        amplitudes[cell, 1] *= fast
