"""What a scientist knows of a connectome's cells and signs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from bouton.analytics.polarity.expression import Expression
from bouton.errors import InputError
from bouton.subgraph import Wiring

Masks = Mapping[str, np.ndarray]
"""For each transmitter, a boolean for each cell."""


@dataclass(frozen=True)
class Predictions:
    """A predicted transmitter for each cell. Any value may be missing."""

    transmitter: np.ndarray
    confidence: np.ndarray
    margin: np.ndarray
    """The lead in confidence over the next most likely transmitter."""
    probabilities: Mapping[str, np.ndarray] = field(default_factory=dict)
    """For each transmitter, its probability in each cell, if the classifier gives them all."""
    pooled: Mapping[str, np.ndarray] | None = None
    """The same for each cell's type, if these cells are only part of a connectome."""

    def __post_init__(self) -> None:
        numbers = {"confidence": self.confidence, "margin": self.margin}
        numbers |= {f"probability of {name}": each for name, each in self.probabilities.items()}
        for name, values in numbers.items():
            if len(values) != len(self.transmitter):
                raise InputError(f"Predictions need a {name} for each cell, or NaN.")
            least = -1 if name == "margin" else 0  # a source may overrule its likeliest transmitter
            if len(wrong := values[(values < least) | (values > 1 + 1e-6)]):
                raise InputError(
                    f"A predicted transmitter's {name} is {wrong[0]:g}. Give it from 0 to 1."
                )


@dataclass(frozen=True, kw_only=True)
class Annotations:
    """What people and sources say of cells' transmitters, beyond each cell's own prediction."""

    types: np.ndarray | None = None
    """Each cell's type, or None. The predictions of a type's cells are pooled."""
    corrected: Masks = field(default_factory=dict)
    """What a person says that cells release."""
    known: Masks = field(default_factory=dict)
    """What experiments show that they release."""
    absent: Masks = field(default_factory=dict)
    """What experiments show that they do not."""
    consensus: Masks = field(default_factory=dict)
    """What the source itself concludes for their types."""


@dataclass(frozen=True)
class Evidence:
    """A connectome, with whatever is known of its signs and its cells."""

    wiring: Wiring
    names: Sequence[str]
    expression: Expression | None = None
    measured: np.ndarray | None = None
    """Each connection's measured sign: 1, -1, or 0 for none."""
    predictions: Predictions | None = None
    species: str | None = None
    manual: np.ndarray | None = None
    """Each connection's sign as a person set it, or 0. It outranks all else, and trains nothing."""
    annotations: Annotations = field(default_factory=Annotations)

    def __post_init__(self) -> None:
        cells = {len(self.names)}
        if self.expression:
            cells.add(len(self.expression.releases))
        if self.predictions:
            cells.add(len(self.predictions.transmitter))
        if self.annotations.types is not None:
            cells.add(len(self.annotations.types))
        if cells != {self.wiring.size}:
            raise InputError(f"Names and cell tables must each have {self.wiring.size:,} rows.")
        for kind, signs in ("Measured", self.measured), ("Manual", self.manual):
            if signs is not None and (
                len(signs) != len(self.wiring) or ((signs != 0) & (np.abs(signs) != 1)).any()
            ):
                raise InputError(f"{kind} signs must be 1, -1 or 0, one for each connection.")
