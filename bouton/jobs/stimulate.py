"""Stimulate and silence cells in a spiking model, and give each cell's firing rate.

Every cell is a leaky integrate-and-fire neuron, and a spike adds to its targets' input in
proportion to the signed number of synapses. The sources get Poisson events. The default constants
are the adult fly's.

Example: bouton stimulate --source LC4 LPLC2 --rate 100 --silence PVLP010
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from bouton.analytics.circuits.cell_types import by_type
from bouton.analytics.circuits.neuron import Neuron
from bouton.errors import InputError, TooLargeError
from bouton.graph.elements import Element
from bouton.jobs._shared import question, signed_wiring
from bouton.jobs._shared.question import slot as slot
from bouton.jobs._shared.signed_wiring import FromSources, Inputs, described, printed, records
from bouton.jobs._shared.signed_wiring import reads as reads
from bouton.notebook import Shown
from bouton.options import Count, Positive, Range
from bouton.progress import track
from bouton.text import plural

if TYPE_CHECKING:
    from bouton.analytics.circuits.spiking import Trial
    from bouton.graph.client import Graph

PAPER = "Shiu et al. 2024, Nature 634: 210–219."
EXAMPLE = """
>>> rates = worm.stimulate(source="ASH", trials=3).table
>>> sorted(rates["name"][rates["stimulated"]])
['ASHL', 'ASHR']
"""
MOST_TRIALS, MOST_STEPS = 100_000, 1_000_000_000
"""The second limits the time steps of all trials together."""
SAVED = {"rate": "", "spread": "Spread", "rate_change": "Change"}
"""What follows the saved name in the property for each column."""


@dataclass(frozen=True, kw_only=True)
class Parameters(Neuron, FromSources):
    rate: Positive = 150.0
    """The rate of the Poisson events that each source gets, in Hz."""
    seconds: Positive = 1.0
    """The length of a trial."""
    trials: Annotated[int, Range(ge=1)] = 30
    """How many trials to run, each from rest and with events of its own."""
    silence: tuple[str, ...] = ()
    """Cells whose spikes have no effect. The change that this makes is given too."""
    unsigned: Literal[0, 1, -1] = 0
    """The sign with which a connection that has none acts. With 0 it has no effect."""
    seed: Count = 0
    """The seed of the Poisson events."""

    def __post_init__(self) -> None:
        FromSources.__post_init__(self)
        Neuron.__post_init__(self)
        if not self.source:
            raise InputError("stimulate needs --source, with one or more cells.")
        if self.rate * self.time_step > 1000:
            raise InputError(f"rate can be at most {1000 / self.time_step:g} Hz: an event a step.")
        steps = 1000 * self.seconds / self.time_step
        if self.trials > MOST_TRIALS or self.trials * steps > MOST_STEPS:
            raise TooLargeError(
                f"{self.trials:,} trials of {self.seconds:g} s are too many. The most is "
                f"{MOST_TRIALS:,} trials, and {MOST_STEPS:,} time steps in all."
            )
        if steps < 1:
            raise InputError(f"seconds must be at least one time step of {self.time_step:g} ms.")


@dataclass(frozen=True, repr=False)
class Stimulation(Shown):
    """The firing rate of each cell that spiked, highest first."""

    parameters: Parameters
    table: pd.DataFrame
    """`name`, `type`, `side`, `stimulated`, the mean `rate` in Hz, and its `spread`: the standard
    deviation over trials. With `silence`, also the `rate_change` that it makes."""
    types: pd.DataFrame
    """Each type's `name`, number of `cells`, and mean `rate` over all of those."""
    spikes: pd.DataFrame
    """The `name` and `time`, in seconds, of the first trial's spikes, up to a million."""
    counts: dict[str, int]
    """How many cells `source` and `silence` name."""
    unsigned_share: float | None
    """The share of the synapses that carried spikes that had no sign, counted once a spike."""
    species: str | None
    signs: str
    """Where the signs come from."""

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"rates": self.table, "types": self.types, "spikes": self.spikes}

    @property
    def responders(self) -> pd.DataFrame:
        """The rows of the cells that were not stimulated. With `silence`, most changed first."""
        rows = self.table[~self.table["stimulated"]].drop(columns="stimulated")
        if self.parameters.silence:
            return rows.sort_values("rate_change", key=abs, ascending=False, kind="stable")
        return rows

    @property
    def caution(self) -> str | None:
        """What to bear in mind if the connectome may not be a fly's."""
        if self.species == "fly":
            return None
        other = f"this connectome's species is {self.species or 'not known'}"
        worm = " Most of a worm's neurons do not spike." if self.species == "worm" else ""
        return f"The model's default constants are the adult fly's, and {other}.{worm}"

    def summary(self) -> dict[str, Any]:
        return {
            "sources": self.counts["source"],
            "silenced": self.counts["silence"],
            "trials": self.parameters.trials,
            "seconds": self.parameters.seconds,
            "signs": self.signs,
            "responding": int((self.responders["rate"] > 0).sum()),
            "unsigned_share": self.unsigned_share,
            "caution": self.caution,
            "responders": records(self.responders),
        }

    def __str__(self) -> str:
        asked, responding = self.parameters, self.summary()["responding"]
        title = (
            f"{described(asked.source, asked.source_side, self.counts['source'])} stimulated at "
            f"{asked.rate:g} Hz, in {plural(asked.trials, 'trial')} of "
            f"{asked.seconds:g} s"
        )
        if asked.silence:
            title += f", with {described(asked.silence, None, self.counts['silence'])} silenced"
        others = plural(responding, "other cell") if responding else "No other cell"
        blocks = [f"{title}. {others} spiked."]
        if len(self.responders):
            blocks = [f"{blocks[0]} Rates are in Hz:", printed(self.responders)]
        notes = [self.signs, self.caution]
        if self.unsigned_share is not None:
            effect = {0: "had no effect", 1: "excited", -1: "inhibited"}[asked.unsigned]
            share = f"{self.unsigned_share:.1%} of the synapses that carried spikes had no sign"
            notes.insert(0, f"{share}, and {effect}.")
        return "\n\n".join([*blocks, "\n".join(filter(None, notes))])


def writes(parameters: Parameters) -> set[str]:
    return {f"Segment.{parameters.save}{ending}" for ending in SAVED.values()}


def pull(graph: Graph, parameters: Parameters) -> Inputs:
    return signed_wiring.pull(graph, parameters, "source", "silence")


def compute(inputs: Inputs, parameters: Parameters) -> Stimulation:
    from bouton.analytics.circuits.spiking import Network  # which loads numba

    circuit, cells = inputs.circuit, inputs.cells
    sources, silenced = inputs.named["source"], inputs.named["silence"]
    steps = parameters.steps(1000 * parameters.seconds)
    seconds = steps * parameters.time_step / 1000

    def run(silence: np.ndarray) -> tuple[np.ndarray, np.ndarray, Trial]:
        network = Network.of(circuit, parameters, sources, silence, parameters.unsigned)
        trials = network.trials(parameters.trials, steps, parameters.rate, parameters.seed)
        return _rates(track(trials, "Trials", parameters.trials), seconds)

    rate, spread, first = run(silenced)
    stimulated = np.isin(np.arange(circuit.size), sources)
    table, active = cells.assign(stimulated=stimulated, rate=rate, spread=spread), rate > 0
    if parameters.silence:
        table["rate_change"] = change = rate - run(silenced[:0])[0]
        active |= change != 0
    number, names = by_type(cells)
    sizes = np.bincount(number)
    types = pd.DataFrame({"name": names, "cells": sizes, "rate": np.bincount(number, rate) / sizes})
    spiking, place = np.unique(first.cells, return_inverse=True)
    spikes = {
        "name": pd.Categorical.from_codes(place, pd.Index(cells["name"].array[spiking])),
        "time": (first.steps * parameters.time_step / 1000).round(12),
    }
    sending = rate.copy()
    sending[silenced] = 0
    carried = sending[circuit.pre] * circuit.weight
    return Stimulation(
        parameters,
        _highest_first(table[active]),
        _highest_first(types[types["rate"] > 0]),
        pd.DataFrame(spikes),
        {role: len(rows) for role, rows in inputs.named.items()},
        float(carried[circuit.sign == 0].sum() / carried.sum()) if carried.any() else None,
        inputs.species,
        inputs.signs,
    )


def _rates(trials: Iterable[Trial], seconds: float) -> tuple[np.ndarray, np.ndarray, Trial]:
    """Each cell's mean rate and its standard deviation, and the first trial."""
    first = next(trials := iter(trials))
    count, sums, squares = 1, first.counts.astype(float), first.counts**2.0
    for trial in trials:
        count, sums, squares = count + 1, sums + trial.counts, squares + trial.counts**2.0
    deviation = np.sqrt(np.maximum(count * squares - sums**2, 0)) / count
    return sums / count / seconds, deviation / seconds, first


def _highest_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("rate", ascending=False, kind="stable", ignore_index=True)


def elements(result: Stimulation) -> list[Element]:
    return question.on_cells(result.table, result.parameters, SAVED)
