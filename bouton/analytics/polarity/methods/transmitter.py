"""A sign for all of a cell's outputs from its transmitter, where receptors are not known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bouton.analytics.polarity.expression import Expression
from bouton.errors import InputError

_MAMMAL = {"Glu": 1, "GABA": -1, "glycine": -1}
SPECIES_RULES: dict[str, dict[str, int]] = {
    "fly": {"ACh": 1, "GABA": -1, "Glu": -1, "histamine": -1},
    "worm": {"ACh": 1, "GABA": -1},
    "mouse": _MAMMAL,
    "rat": _MAMMAL,
    "human": _MAMMAL,
}
"""The usual sign of each fast transmitter. Any other transmitter, or species, has none."""

_ROUNDING = 1e-6  # 0.45 - 0.35, or a confidence kept in single precision, falls just short


@dataclass(frozen=True)
class Predictions:
    """A predicted transmitter for each cell. Any value may be missing."""

    transmitter: np.ndarray
    confidence: np.ndarray
    margin: np.ndarray
    """The lead in confidence over the next most likely transmitter."""

    def __post_init__(self) -> None:
        for name, values in ("confidence", self.confidence), ("margin", self.margin):
            if len(values) != len(self.transmitter):
                raise InputError(f"Predictions need a {name} for each cell, or NaN.")
            if len(wrong := values[(values < 0) | (values > 1 + _ROUNDING)]):
                raise InputError(
                    f"A predicted transmitter's {name} is {wrong[0]:g}. Give it from 0 to 1."
                )


@dataclass(frozen=True)
class CellSigns:
    """What the transmitter rule says of each cell."""

    rule: Mapping[str, int]
    sign: np.ndarray
    confidence: np.ndarray
    """The prediction's confidence, or NaN."""
    outcome: np.ndarray
    """A position in `OUTCOMES`."""
    transmitter: np.ndarray


OUTCOMES = (
    "signed",
    "no transmitter",
    "no sign for the transmitter",
    "weak prediction",
    "near-tied prediction",
)


def transmitter_rule(
    rule: Mapping[str, int],
    predictions: Predictions,
    expression: Expression | None = None,
    *,
    min_confidence: float = 0.5,
    min_margin: float = 0.1,
) -> CellSigns:
    """Sign each cell. What it is known to release outranks a prediction, and must all agree."""
    names = pd.Series(predictions.transmitter, dtype=object)
    sign = names.map(dict(rule)).fillna(0).to_numpy(np.int8, copy=True)
    confidence, margin = predictions.confidence.astype(float), predictions.margin.astype(float)
    if expression is not None and len(cells := np.flatnonzero(expression.senders)):
        patterns, pattern = np.unique(expression.releases[cells] > 0, axis=0, return_inverse=True)
        released = [np.array(expression.transmitters)[row] for row in patterns]
        votes = [{rule.get(name, 0) for name in group} for group in released]
        sign[cells] = np.array([vote.pop() if len(vote) == 1 else 0 for vote in votes])[pattern]
        names = names.copy()
        names.iloc[cells] = np.array([" + ".join(group) for group in released], object)[pattern]
        confidence[cells] = margin[cells] = np.nan
    reasons = [
        names.isna().to_numpy(),
        sign == 0,
        confidence < min_confidence - _ROUNDING,
        margin < min_margin - _ROUNDING,
    ]
    outcome = np.select(reasons, range(1, len(OUTCOMES)))
    return CellSigns(rule, sign * (outcome == 0), confidence, outcome, names.to_numpy())
