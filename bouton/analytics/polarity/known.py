"""The signs that follow from measurements and rules, with no model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bouton.analytics.polarity.evidence import Evidence
from bouton.analytics.polarity.expression import (
    COMPLEX,
    KNOWN,
    LEFT_OUT,
    Expression,
    connectome_model,
)
from bouton.analytics.polarity.methods.ligands import learnable
from bouton.subgraph import Wiring

BASES = (
    "manual",
    "measured",
    "rule",
    "majority",
    "weighted vote",
    "model",
    "transmitter",
    "network",
)
"""What a sign can rest on. The earlier outranks the later."""


@dataclass(frozen=True, eq=False)
class KnownSigns:
    """The measured signs and the rules' signs, on which models are trained and calibrated.

    Each array has one value a connection of `wiring`. A sign of 0 is none.
    """

    wiring: Wiring
    expression: Expression | None
    """Only the receptors that have a rule, or that a measured sign can teach about."""
    measured: np.ndarray
    votes: np.ndarray
    """The sum of the matching rules: the connectome model's score."""
    classes: np.ndarray
    """A position in `CLASSES`, or -1 without a transmitter or a receptor."""

    @classmethod
    def of(cls, evidence: Evidence) -> "KnownSigns":
        """Apply the rules of the evidence to its connections."""
        wiring, expression = evidence.wiring, evidence.expression
        votes = np.zeros(len(wiring), np.int8)
        measured = votes if evidence.measured is None else evidence.measured.astype(np.int8)
        classes = np.full(len(wiring), LEFT_OUT, np.int8)
        if expression:
            tested = measured != 0
            expression = expression.informative(wiring.select(tested))
            if expression.rules.any():
                votes, classes = connectome_model(wiring, expression)
            if expression.ligands is not None:
                unexplained = measured[tested] - np.sign(votes[tested])
                allowed = learnable(expression, wiring.select(tested), unexplained)
                expression = replace(expression, ligands=allowed)
        return cls(wiring, expression, measured, votes, classes)

    @property
    def has_rules(self) -> bool:
        return bool(self.expression and self.expression.rules.any())

    @cached_property
    def by_rules(self) -> np.ndarray:
        """The signs of the `votes`."""
        return (self.votes > 0).view(np.int8) - (self.votes < 0)

    @cached_property
    def signs(self) -> np.ndarray:
        """The signs that models learn from: measured, or given by all the matching rules."""
        return np.where(self.measured, self.measured, self.by_rules * (self.classes == KNOWN))

    @cached_property
    def unsigned(self) -> np.ndarray:
        """The connections that are left for a model to sign."""
        return (self.measured == 0) & (self.by_rules == 0)

    @cached_property
    def covered(self) -> np.ndarray:
        """The connections that have a transmitter and a receptor."""
        if self.expression and not self.has_rules:
            return self.expression.covers(self.wiring)
        return self.classes != LEFT_OUT

    @cached_property
    def majority(self) -> np.ndarray:
        """The unmeasured connections with rules of both signs, of which one wins the vote."""
        return (self.classes == COMPLEX) & (self.by_rules != 0) & (self.measured == 0)

    @cached_property
    def vote(self) -> str:
        """What to call that vote: it is a majority only if every level of expression is 1."""
        levels = (self.expression.releases, self.expression.expresses) if self.expression else ()
        counted = all(((each == 0) | (each == 1)).all() for each in levels)
        return "majority" if counted else "weighted vote"
