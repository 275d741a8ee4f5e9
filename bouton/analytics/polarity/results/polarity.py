"""The outcome of a polarity run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bouton.analytics.polarity.calibration import responses
from bouton.analytics.polarity.calibration.thresholds import Calibration
from bouton.analytics.polarity.calibration.validation import Validation
from bouton.analytics.polarity.expression import CLASSES
from bouton.analytics.polarity.known import BASES, KnownSigns
from bouton.analytics.polarity.methods.learning import moment
from bouton.analytics.polarity.methods.models import Model
from bouton.analytics.polarity.methods.transmitter import NT_BASES, OUTCOMES, CellSigns
from bouton.analytics.polarity.options import Options
from bouton.analytics.polarity.results.balance import cell_balance
from bouton.analytics.polarity.results.summary import summarise
from bouton.analytics.polarity.results.wording import describe
from bouton.errors import InputError
from bouton.notebook import Shown


@dataclass(frozen=True)
class Fit:
    """A trained model and its threshold."""

    model: Model
    rules: np.ndarray | None
    """Ô, if the model learns rules."""
    calibration: Calibration | None
    threshold: float | None
    problem: str | None
    """Why no precision can be claimed, if none can."""


@dataclass(frozen=True, repr=False, eq=False)
class Polarity(Shown):
    """Signs with what each rests on. The arrays have one value a connection of `known.wiring`."""

    method: str
    reason: str
    options: Options
    names: Sequence[str]
    known: KnownSigns
    cell_signs: CellSigns
    signs: np.ndarray
    """1, -1, or 0 for none."""
    basis: np.ndarray
    """A position in `BASES`, or -1."""
    scores: np.ndarray
    z: np.ndarray | None = None
    fit: Fit | None = None
    types: np.ndarray | None = None
    """Each cell's type, or None."""
    outside: pd.DataFrame | None = None
    """For a selection, the signs given beyond it: `pre`, `post`, `sign` and `signBasis`."""
    overruled: dict[str, str | None] = field(default_factory=dict)
    """For each cell whose `assignedNt` a person set, what it would be otherwise."""
    responses: pd.DataFrame | None = None
    """Measured responses to score the signs on: `pre`, `post` and `sign`."""
    unconnected_responses: int = 0
    """How many more were given, between cells that have no connection here."""

    @property
    def table(self) -> pd.DataFrame:
        """A row a connection, with the properties that the graph gets."""
        return self.rows(slice(None))

    def rows(self, chosen: slice | np.ndarray) -> pd.DataFrame:
        """Some rows of the table. It has only the columns that apply to the run."""
        wiring, names = self.known.wiring, pd.CategoricalDtype(pd.Index(self.names))
        signs, basis, scores = self.signs[chosen], self.basis[chosen], self.scores[chosen]
        columns = {
            "pre": pd.Categorical.from_codes(wiring.pre[chosen], dtype=names),
            "post": pd.Categorical.from_codes(wiring.post[chosen], dtype=names),
            "weight": wiring.weight[chosen],
            "sign": pd.arrays.IntegerArray(signs.astype(np.int64), signs == 0),
            "signBasis": pd.Categorical.from_codes(basis, BASES),
            "signScore": scores,
        }
        if self.known.has_rules:
            columns["signClass"] = pd.Categorical.from_codes(self.known.classes[chosen], CLASSES)
        calibration = self.fit.calibration if self.fit else None
        if calibration and not (calibration.problem or calibration.biased):
            inferred = basis >= BASES.index("model")
            columns["signPrecision"] = precision = np.full(len(signs), np.nan)
            precision[inferred] = calibration.curve.precision_of(scores[inferred])
            columns["signPrecisionAgainst"] = pd.Categorical.from_codes(
                -np.isnan(precision).view(np.int8), [calibration.reference.against]
            )
        if self.z is not None:
            columns["signZ"] = self.z[chosen]
        return pd.DataFrame(columns)

    @cached_property
    def rules(self) -> pd.DataFrame:
        """Learned rules beside curated ones, with how many known connections have both ends."""
        columns = ["transmitter", "receptor", "curated", "learned", "connections"]
        if not (expression := self.known.expression):
            return pd.DataFrame(columns=columns)
        present = expression.releases > 0, expression.expresses > 0
        support = moment(self.known.wiring, self.known.signs != 0, *present).ravel().astype(int)
        learned = np.full(len(support), np.nan)
        learnable = (support > 0) & (
            True if expression.ligands is None else expression.ligands.ravel()
        )
        if self.fit and self.fit.rules is not None:
            learned = np.where(learnable, self.fit.rules.ravel().round(12), np.nan)
        curated = expression.rules.ravel().astype(np.int64)
        values = (
            np.repeat(expression.transmitters, len(expression.receptors)),
            np.tile(expression.receptors, len(expression.transmitters)),
            pd.arrays.IntegerArray(curated, curated == 0),
            learned,
            support,
        )
        return pd.DataFrame(dict(zip(columns, values, strict=True)))

    @property
    def transmitters(self) -> pd.DataFrame:
        """A row a cell: its transmitter, what that rests on, and its sign or why it has none."""
        cells = self.cell_signs
        return pd.DataFrame(
            {
                "name": self.names,
                "assignedNt": cells.transmitter,
                "assignedNtBasis": pd.Categorical.from_codes(cells.basis, NT_BASES),
                "assignedNtConfidence": cells.confidence,
                "sign": pd.arrays.IntegerArray(cells.sign.astype(np.int64), cells.sign == 0),
                "outcome": pd.Categorical.from_codes(cells.outcome, OUTCOMES),
            }
        )

    @cached_property
    def against(self) -> pd.DataFrame | None:
        """How the signs of each basis fare on the `responses`, beside the commoner response."""
        if self.responses is None:
            return None
        return responses.score(self.table, self.responses, BASES)

    @property
    def balance(self) -> pd.DataFrame:
        """Excitation and inhibition among each cell's inputs and among its outputs."""
        return cell_balance(self.known.wiring, self.signs, self.names)

    @cached_property
    def validation(self) -> Validation:
        return Validation(self.known, self.fit.model if self.fit else None, self.options)

    def explain(self, pre: str, post: str) -> pd.DataFrame:
        """A connection's row, repeated for each transmitter and receptor that bears on it.

        The column `vote` adds up to the rules' score, and `contribution` to the model's.
        """
        wiring, expression = self.known.wiring, self.known.expression
        sender, target = pd.Index(self.names).get_indexer([pre, post])
        found = np.flatnonzero((wiring.pre == sender) & (wiring.post == target))
        if not len(found):
            raise InputError(f"There is no connection from {pre} to {post} in this result.")
        row = self.rows(found)
        if self.method == "transmitter":
            row["cellTransmitter"] = self.cell_signs.transmitter[sender]
            row["transmitterBasis"] = self.transmitters["assignedNtBasis"][sender]
            row["outcome"] = OUTCOMES[self.cell_signs.outcome[sender]]
        if not expression:
            return row
        levels = np.outer(expression.releases[sender], expression.expresses[target]).ravel()
        terms = self.rules.drop(columns="connections").assign(level=levels)[levels > 0]
        terms["vote"] = terms["level"] * terms["curated"].astype(float)
        terms["contribution"] = terms["level"] * terms["learned"]
        terms = terms[(terms[["vote", "contribution"]].fillna(0) != 0).any(axis=1)]
        return row.merge(terms, how="cross") if len(terms) else row

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"signs": self.table, "balance": self.balance}
        if len(self.rules):
            tables["rules"] = self.rules
        if (self.cell_signs.basis >= 0).any():
            tables["transmitters"] = self.transmitters
        if self.against is not None:
            tables["against"] = self.against
        if self.fit and self.fit.calibration:
            curve = self.fit.calibration.curve
            columns = {"rank": curve.rank, "score": curve.score, "precision": curve.precision}
            tables["precision"] = pd.DataFrame(columns)
        return tables | (self.validation.tables() if self.options.validate else {})

    def summary(self) -> dict[str, Any]:
        """The counts and the calibration, as `--json` prints them."""
        return summarise(self)

    def __str__(self) -> str:
        return describe(self.summary())
