"""What a scientist has, and the signs that follow from it without a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bouton.analytics.polarity.expression import (
    COMPLEX,
    KNOWN,
    LEFT_OUT,
    Expression,
    connectome_model,
)
from bouton.analytics.polarity.methods.transmitter import Predictions
from bouton.analytics.polarity.wiring import Wiring
from bouton.errors import InputError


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

    def __post_init__(self) -> None:
        cells = {len(self.names)}
        if self.expression:
            cells.add(len(self.expression.releases))
        if self.predictions:
            cells.add(len(self.predictions.transmitter))
        if cells != {self.wiring.size}:
            raise InputError(f"Names and cell tables must each have {self.wiring.size:,} rows.")
        for kind, signs in ("Measured", self.measured), ("Manual", self.manual):
            if signs is not None and (
                len(signs) != len(self.wiring) or ((signs != 0) & (np.abs(signs) != 1)).any()
            ):
                raise InputError(f"{kind} signs must be 1, -1 or 0, one for each connection.")


class KnownSigns:
    """The measured signs and the rules' signs, on which models are trained and calibrated."""

    def __init__(self, evidence: Evidence) -> None:
        self.wiring = wiring = evidence.wiring
        nothing = np.zeros(len(wiring), np.int8)
        self.measured = nothing if evidence.measured is None else evidence.measured.astype(np.int8)
        self.expression = evidence.expression
        if self.expression:
            self.expression = self.expression.informative(wiring.select(self.measured != 0))
        self.votes: np.ndarray = nothing
        """The CM's scores."""
        self.classes = np.full(len(wiring), LEFT_OUT, np.int8)
        self.has_rules = bool(self.expression and self.expression.rules.any())
        if self.expression and self.has_rules:
            self.votes, self.classes = connectome_model(wiring, self.expression)
        self.by_rules = (self.votes > 0).view(np.int8) - (self.votes < 0)
        """The CM's signs."""
        self.signs = np.where(self.measured, self.measured, self.by_rules * (self.classes == KNOWN))
        """The signs that models learn from."""
        self.unsigned = (self.measured == 0) & (self.by_rules == 0)
        """The connections that are left for a model to sign."""

    @cached_property
    def covered(self) -> np.ndarray:
        """The connections that have a transmitter and a receptor."""
        if self.expression and not self.has_rules:
            return self.expression.covers(self.wiring)
        return self.classes != LEFT_OUT

    @cached_property
    def majority(self) -> np.ndarray:
        """The unmeasured complex connections that the CM resolves."""
        return (self.classes == COMPLEX) & (self.by_rules != 0) & (self.measured == 0)
