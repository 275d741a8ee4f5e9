"""Infer which connections excite and which inhibit.

Example: bouton polarity --method scm
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from bouton.analytics.polarity.calibration import precision_curve
from bouton.analytics.polarity.expression import (
    CLASSES,
    COMPLEX,
    KNOWN,
    Expression,
    connectome_model,
)
from bouton.analytics.polarity.learning import PAPER_ALPHA, ridge_rules
from bouton.analytics.polarity.wiring import Wiring
from bouton.cypher import statement
from bouton.graph.elements import Element, OnConnections
from bouton.selector import Selector

if TYPE_CHECKING:
    from bouton.graph.client import Graph
    from bouton.graph.subgraph import Subgraph


@dataclass(frozen=True, kw_only=True)
class Parameters(Selector):
    method: Literal["scm"] = "scm"
    """How to sign the connections that the rules leave open."""
    alpha: float = PAPER_ALPHA
    """The ridge penalty."""
    precision: float = 0.95
    """The precision that a model's threshold must reach."""


@dataclass(frozen=True)
class Polarity:
    table: pd.DataFrame
    reach: int

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"signs": self.table}

    def summary(self) -> dict[str, Any]:
        return {"reach": self.reach, "signed": int(self.table["sign"].count())}

    def __str__(self) -> str:
        return f"Signed {self.table['sign'].count():,} of {len(self.table):,} connections."


def pull(graph: Graph, parameters: Parameters) -> tuple[Subgraph, Expression]:
    part = graph.subgraph(parameters)
    releases, expresses, rules = (
        graph.frame(statement(f"polarity/{name}")) for name in ("releases", "expresses", "rules")
    )
    transmitters = sorted(set(releases["name"]))
    receptors = sorted(set(expresses["name"]) & set(rules["receptor"]))

    def matrix(table: pd.DataFrame, rows: list[str], columns: list[str]) -> np.ndarray:
        wide = table.pivot(index=table.columns[0], columns=table.columns[1]).droplevel(0, axis=1)
        return wide.reindex(index=rows, columns=columns).fillna(0).to_numpy(float)

    return part, Expression(
        matrix(releases, part.names, transmitters),
        matrix(expresses, part.names, receptors),
        matrix(rules, transmitters, receptors),
        tuple(transmitters),
        tuple(receptors),
    )


def compute(inputs: tuple[Subgraph, Expression], parameters: Parameters) -> Polarity:
    part, expression = inputs
    wiring = Wiring(len(part.cells), part.pre, part.post, part.weight)
    votes, classes = connectome_model(wiring, expression)
    known, majority = classes == KNOWN, (classes == COMPLEX) & (votes != 0)
    rules = ridge_rules(
        wiring, np.sign(votes) * known, expression.releases, expression.expresses, parameters.alpha
    )
    scores = expression.score(wiring, rules)
    curve = precision_curve(scores[majority], np.sign(votes[majority]))
    passes = np.abs(scores) >= (curve.threshold(parameters.precision) or np.inf)
    basis = np.select([known, majority, passes], [0, 1, 2], -1)
    score = np.where(votes != 0, votes, scores)
    table = part.to_frame().assign(
        sign=pd.arrays.IntegerArray(np.sign(score).astype(np.int8), basis < 0),
        signBasis=pd.Categorical.from_codes(basis, ["rule", "majority", "model"]),
        signScore=np.where(classes >= 0, score, np.nan),
        signClass=pd.Categorical.from_codes(classes, CLASSES),
        signPrecision=np.where(basis == 2, curve.precision_of(scores), np.nan),
    )
    return Polarity(table, curve.reach(parameters.precision))


def elements(result: Polarity) -> list[Element]:
    table = result.table.drop(columns="weight").rename(columns={"pre": "start", "post": "end"})
    return [OnConnections(table[table["signScore"].notna()])]


def slot(parameters: Parameters) -> str:
    return "signs"
