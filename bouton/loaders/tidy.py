"""What every loader is asked for, and what it gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Kind = Literal[
    "neurons",
    "cells",
    "connections",
    "gap_junctions",
    "synapses",
    "transmitters",
    "receptors",
    "rules",
    "signs",
    "recordings",
    "corrections",
]

COLUMNS: dict[Kind, tuple[str, ...]] = {
    # A table that lists the neurons. `neuron` is false for a listed fragment or other cell.
    "neurons": ("name", "neuron"),
    # What a file says of cells in passing. `neuron` is false where it marks one as something else.
    "cells": ("name", "neuron"),
    # One row an ordered pair. `roiInfo`, if present, is JSON: {"LH_R": {"post": 3}}.
    "connections": ("pre", "post", "weight"),
    # One row an unordered pair, with pre <= post.
    "gap_junctions": ("pre", "post", "weight"),
    # One row a synapse; positions are doubles. `confidence` and `region` are optional.
    "synapses": ("pre", "post", "preX", "preY", "preZ", "postX", "postY", "postZ"),
    # `cell` is a neuron's name, a type or a class. `level` is above 0, and 1 if none is given.
    # A transmitter such as `GABA-negative` is one that the cell was found not to have.
    "transmitters": ("cell", "transmitter", "level"),
    "receptors": ("cell", "receptor", "level"),
    "rules": ("transmitter", "receptor", "sign"),
    # Measured signs.
    "signs": ("pre", "post", "sign"),
    # One row a cell of a recording. `trace` is a list of floats, NaN in a gap. `rate` is in
    # frames a second, or null.
    "recordings": ("recording", "name", "trace", "rate", "simulated"),
    # As the query `corrections` gives them, all as text.
    "corrections": ("element", "name", "pre", "post", "change", "property", "value"),
}
"""The columns that each kind of tidy table must have.

Names are text. Any further column becomes a property, and holds text, 64-bit integers, doubles
or booleans.
"""


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to read a file, where its header does not tell."""

    kind: str | None = None
    """What the file holds, such as connections or neurons. The command line also calls it --as."""
    sheet: str | None = None
    """The sheet of a workbook, the file in an archive, or the variable in a MATLAB file."""
    columns: str | None = None
    """Read only these columns of a sheet, such as A:C, where tables stand side by side."""
    species: str | None = None
    """The animal: worm, fly, mouse, human, ..."""
    synapses: bool = False
    """Also keep each synapse of a synapse table as a node, with its position."""
    pre: str | None = None
    """The column of presynaptic cells. For a matrix, `rows` or `columns`."""
    post: str | None = None
    """The column of postsynaptic cells."""
    weight: str | None = None
    """The column of weights, or of expression levels."""
    id: str | None = None
    """The column that names the cells of a neuron or expression table."""
    receptors: str | None = None
    """More genes of a transcriptome to keep as receptors. Separate several with commas."""
    only: str | None = None
    """Read only the rows with a value, given as COLUMN=VALUE. Separate several with commas."""
    electrical: str | None = None
    """The rows that are gap junctions, given as COLUMN=VALUE. The others are chemical."""
    sum_over: str | None = None
    """Add up a pair's rows whatever these columns say. Separate several with commas."""
    repeats: Literal["once", "sum"] | None = None
    """Whether weighted rows that repeat exactly count once, or are added up."""
    signs: Literal["measured", "predicted"] | None = None
    """What the file's signs are. Predicted ones are kept apart, as predictedSign."""


@dataclass
class Reading:
    """The tidy tables of one source, as Parquet files, and what happened on the way."""

    format: str
    tables: dict[Kind, Path]
    species: str | None = None
    dataset: str | None = None
    """Set where the format or the ids identify the dataset, such as FlyWire."""
    notes: list[str] = field(default_factory=list)
    """What was read, merged and left out, and why: a sentence each."""
    roles: dict[str, str] = field(default_factory=dict)
    """What each column of the source was read as."""
