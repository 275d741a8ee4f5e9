"""Recover connectivity from the loaded recordings, and set it beside the anatomy.

Pools recordings that each saw a part of one circuit. Always gives undirected
coupling, and writes the reliable pairs as :Coupled. Writes directed :Drives
only if they beat controls. Says which neurons to record next.
Conditions on cells choose among the recorded neurons. Those on connections
choose the anatomy to compare with.

Example: bouton recover --signed --prior soft
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bouton.analytics.recovery import Method, Recording, Recovery, recover
from bouton.analytics.recovery.animals import likely_animals
from bouton.cypher import statement
from bouton.errors import InputError
from bouton.graph.elements import Element, Links, Nodes
from bouton.selector import Selector
from bouton.subgraph import Subgraph

if TYPE_CHECKING:
    from pathlib import Path

    from bouton.graph.client import Graph

KEY = "recovery"
PROPERTIES = {"pre": "start", "post": "end", "standard_error": "standardError", "q_value": "qValue"}
"""What the tables' columns are called in the graph, where that differs."""


PAPER = """Simeon, Recovering Sparse Neural Connectivity from Partial Measurements
(arXiv:2603.18497)."""
EXAMPLE = """
>>> worm.load(["animal1.csv", "animal2.csv"])  # doctest: +SKIP
>>> worm.recover().coupling  # doctest: +SKIP
"""


@dataclass(frozen=True, kw_only=True)
class Parameters(Selector, Method):
    """Which recordings and neurons to pool, and how."""

    recordings: tuple[str, ...] = ()
    """Only recordings with these names, in which * stands for any text."""
    animals: tuple[str, ...] = ()
    """For each animal that has several recordings, a name for them all, such as `worm3-*`."""
    separate_animals: bool = False
    """Count each recording as an animal. By default, those that name the same neurons are one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.animals and self.separate_animals:
            raise InputError("Give --animals or --separate-animals, not both.")


@dataclass(frozen=True)
class Inputs:
    """The traces, and the anatomy among the recorded cells."""

    recordings: list[Recording]
    wiring: Subgraph
    gap_junctions: Subgraph | None
    """Among the same cells, if `wiring` is of chemical connections alone."""
    wired: list[str]
    """The recorded cells that have any connection, to a recorded cell or another."""
    has_anatomy: bool


def reads(parameters: Parameters) -> set[str]:
    return parameters.reads() | {"Recording", "Saw", "ConnectsTo.weight", "GapJunction"}


def writes(parameters: Parameters) -> set[str]:
    return {"Recovery", "Pooled", "Coupled", "Drives"}


def pull(graph: Graph, parameters: Parameters) -> Inputs:
    """Read the chosen recordings' traces, and the wiring among their neurons."""
    tables = _chosen(dict(graph.rows(statement("recover/recordings"))), parameters.recordings)
    seen: dict[str, bool] = dict(graph.rows(statement("recover/seen"), recordings=list(tables)))
    selection = replace(parameters, names=parameters.names or tuple(seen))
    wiring, gap_junctions = graph.subgraph(selection), None
    if selection.connections == "chemical" and selection.sign is None and selection.region is None:
        gap_junctions = graph.subgraph(replace(selection, connections="gap"))
    names = seen.keys() & wiring.names
    if len(names) < 2:
        raise InputError(f"The selection holds {len(names)} of the recorded neurons. It needs two.")
    titles: dict[str, dict[str, str]] = defaultdict(dict)
    for name, table in tables.items():
        titles[table][_bare(name)] = name
    read = [
        each for table in titles for each in _read(graph.tidy_file(table), titles[table], names)
    ]
    recordings = _with_animals(sorted(read, key=lambda each: each[0].name), parameters)
    wired = sorted(name for name in names if seen[name])
    [[has_anatomy]] = graph.rows(statement("recover/has-anatomy"))
    return Inputs(recordings, wiring, gap_junctions, wired, has_anatomy)


def _with_animals(
    read: list[tuple[Recording, list[str]]], parameters: Parameters
) -> list[Recording]:
    """Give each recording its animal, from the options or else from all the neurons it names."""
    names = [recording.name for recording, _ in read]
    animals = {name: name for name in names}
    is_told = parameters.animals or parameters.separate_animals
    if not is_told and not any(recording.simulated for recording, _ in read):
        firsts = likely_animals([neurons for _, neurons in read])
        animals = {name: names[first] for name, first in zip(names, firsts, strict=True)}
    matched: set[str] = set()
    for pattern in parameters.animals:
        found = _matching(names, pattern)
        if twice := found & matched:
            raise InputError(f"Recording {min(twice)} matches more than one of --animals.")
        matched |= found
        animals |= dict.fromkeys(found, min(found))
    return [replace(recording, animal=animals[recording.name]) for recording, _ in read]


def _bare(name: str) -> str:
    """A recording's name in its own table: without the folders that tell it from a namesake."""
    return name.rpartition("/")[2]


def _chosen(tables: dict[str, str], patterns: tuple[str, ...]) -> dict[str, str]:
    """The recordings that the patterns name, each with its table. No pattern means all."""
    if not tables:
        raise InputError(
            "No recordings are loaded. Load some with `bouton load`; `bouton simulate` makes some."
        )
    chosen = {name for pattern in patterns for name in _matching(tables, pattern)}
    return {name: table for name, table in tables.items() if name in chosen or not patterns}


def _matching(names: Collection[str], pattern: str) -> set[str]:
    found = {
        name
        for name in names
        if any(form == pattern or fnmatchcase(form, pattern) for form in (name, _bare(name)))
    }
    if not found:
        raise InputError(f"No recording is named {pattern}. One is named {min(names)}.")
    return found


def _read(
    file: Path, titles: dict[str, str], neurons: set[str]
) -> Iterator[tuple[Recording, list[str]]]:
    """The recordings in a table that `titles` gives full names to, with only these neurons.

    Each comes with all the neurons that it names.
    """
    import pyarrow.parquet as pq

    traces: dict[tuple[str, float | None, bool], dict[str, np.ndarray]] = defaultdict(dict)
    named: dict[str, list[str]] = defaultdict(list)
    with pq.ParquetFile(file) as table:
        for batch in table.iter_batches(batch_size=200, use_threads=False):
            cells = batch.drop_columns("trace").to_pylist()
            for cell, trace in zip(cells, batch["trace"], strict=True):
                named[cell["recording"]].append(cell["name"])
                if cell["recording"] in titles and cell["name"] in neurons:
                    recording = titles[cell["recording"]], cell["rate"], cell["simulated"]
                    traces[recording][cell["name"]] = np.array(trace.values, np.float32)
    while traces:
        (name, rate, simulated), columns = traces.popitem()
        names = sorted(columns)
        values = np.column_stack([columns[each] for each in names])
        yield Recording(name, names, values, rate, simulated), named[_bare(name)]


def compute(inputs: Inputs, parameters: Parameters) -> Recovery:
    """Recover connectivity, and compare it with the anatomy of the cells that have any."""
    rows = np.flatnonzero(inputs.wiring.cells["name"].isin(inputs.wired))
    names = [inputs.wiring.names[row] for row in rows]
    anatomy = Subgraph.from_matrix(inputs.wiring.matrix[rows][:, rows], names)
    known = anatomy if inputs.has_anatomy else None
    return recover(inputs.recordings, parameters, known, inputs.gap_junctions)


def elements(result: Recovery) -> list[Element]:
    """The :Recovery with the recordings it pooled, reliable :Coupled pairs, and any :Drives."""
    found = result.identifiability
    recovery = {
        "key": KEY,
        "method": result.method,
        "simulated": result.simulated,
        "animals": result.undirected.animals,
        "verdict": found.verdict,
        "reason": found.reason,
        "heldOutGain": found.held_out_gain,
        "withheld": result.withheld,
        "mirrorWeight": result.undirected.settings.mirror_weight,
        "unseenPairs": found.unseen_pairs,
        "recordNext": found.record_next,
    }
    pooled = pd.DataFrame(result.uses, columns=["end", "neurons", "leftOut"]).assign(start=KEY)
    drives = result.table.rename(columns=PROPERTIES).drop(columns="anatomy")
    coupled = (
        result.coupling.query("reliable")
        .drop(columns=["reliable", "anatomy"])
        .rename(columns=PROPERTIES)
    )
    return [
        Nodes("Recovery", pd.DataFrame([recovery])),
        Links("Pooled", "Recovery", "Recording", pooled),
        Links("Coupled", "Segment", "Segment", coupled.assign(simulated=result.simulated)),
        Links("Drives", "Segment", "Segment", drives.assign(simulated=result.simulated)),
    ]


def slot(parameters: Parameters) -> str:
    return ""
