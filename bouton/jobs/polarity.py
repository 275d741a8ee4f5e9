"""Infer which connections excite and which inhibit.

Measured signs come first, then the rules between transmitters and receptors, then one method for
what those leave open. The method suits the data unless you name one. A connection without enough
evidence gets no sign. Each run replaces the earlier inference.

Example: bouton polarity --method scm --validate
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from bouton.analytics.polarity import (
    Evidence,
    Expression,
    Options,
    Polarity,
    Predictions,
    Wiring,
    infer,
)
from bouton.cypher import statement
from bouton.errors import InputError
from bouton.graph.elements import Element, Links, OnConnections
from bouton.loaders.transmitters import canonical, known
from bouton.selector import Selector

if TYPE_CHECKING:
    from bouton.graph.client import Graph
    from bouton.subgraph import Subgraph

PREDICTION = ("predictedNt", "predictedNtConfidence", "predictedNtMargin")


@dataclass(frozen=True, kw_only=True)
class Parameters(Selector, Options):
    # Only chemical connections have signs, and signs cannot select what they are inferred from.
    sign: ClassVar[None] = None  # type: ignore[misc]
    connections: ClassVar[str] = "chemical"  # type: ignore[misc]

    def overrides(self) -> dict[str, int]:
        return {canonical(name): sign for name, sign in super().overrides().items()}


def reads(parameters: Parameters) -> set[str]:
    return parameters.reads() | {
        "ConnectsTo.manualSign",
        "ConnectsTo.measuredSign",
        "Releases",
        "Expresses",
        "Rule",
        "Transmitter",
        "Receptor",
        *(f"Segment.{key}" for key in PREDICTION),
    }


def writes(parameters: Parameters) -> set[str]:
    endings = ("", "Basis", "Class", "Score", "Precision", "PrecisionAgainst", "Z")
    return {"LearnedRule", *(f"ConnectsTo.sign{ending}" for ending in endings)}


def pull(graph: Graph, parameters: Parameters) -> tuple[Evidence, pd.DataFrame | None]:
    """The selection's evidence and, unless it is the whole graph, the signs given outside it."""
    by_transmitter = parameters.method in ("auto", "transmitter")
    part = graph.subgraph(
        parameters,
        cell_properties=PREDICTION if by_transmitter else (),
        properties=("measuredSign", "manualSign"),
    )
    measured, manual = (
        np.nan_to_num(part.properties[key]) for key in ("measuredSign", "manualSign")
    )
    evidence = Evidence(
        Wiring(len(part.cells), part.pre, part.post, part.weight),
        part.names,
        _expression(graph, part, learning=bool(measured.any())),
        measured if measured.any() else None,
        _predictions(part.cells) if by_transmitter else None,
        graph.meta()["species"] if by_transmitter else None,
        manual if manual.any() else None,
    )
    if all(getattr(parameters, field.name) == field.default for field in fields(Selector)):
        return evidence, None
    everywhere = graph.frame(statement("polarity/given-signs"))
    names, inside = np.array(part.names, object), (measured != 0) | (manual != 0)
    pairs = pd.MultiIndex.from_arrays([names[part.pre[inside]], names[part.post[inside]]])
    outside = everywhere[~pd.MultiIndex.from_frame(everywhere[["pre", "post"]]).isin(pairs)]
    return evidence, outside.reset_index(drop=True)


def _expression(graph: Graph, part: Subgraph, *, learning: bool) -> Expression | None:
    """Only measured signs can teach about a receptor with no rule, as most of an atlas's are."""

    def levels(query: str) -> dict[str, pd.Series]:
        rows = graph.rows(statement(query), learning=learning)
        return {name: pd.Series(values, cells) for name, cells, values in rows}

    releases, expresses = levels("polarity/releases"), levels("polarity/expresses")
    if not releases:
        return None
    rules = graph.frame(statement("polarity/rules"))
    if len(twice := rules[rules.duplicated(["transmitter", "receptor"])]):
        transmitter, receptor, _ = twice.iloc[0]
        raise InputError(f"{transmitter} has two different rules for {receptor}. Remove one.")
    transmitters, receptors = sorted({*releases, *rules["transmitter"]}), sorted(expresses)
    cells = pd.Index(part.cells["name"])

    def matrix(levels: dict[str, pd.Series], names: list[str]) -> np.ndarray:
        result = np.zeros((len(cells), len(names)))
        for column, name in enumerate(names):
            if name in levels:
                rows = cells.get_indexer(levels[name].index)
                np.maximum.at(result[:, column], rows[rows >= 0], levels[name].array[rows >= 0])
        return result

    signs = rules.pivot(index="transmitter", columns="receptor", values="sign")
    return Expression(
        matrix(releases, transmitters),
        matrix(expresses, receptors),
        signs.reindex(index=transmitters, columns=receptors).to_numpy(float, na_value=0),
        tuple(transmitters),
        tuple(receptors),
    )


def _predictions(cells: pd.DataFrame) -> Predictions:
    def numbers(key: str) -> np.ndarray:
        try:
            return pd.to_numeric(cells[key]).to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"A cell's {key} is not a number: {error}") from error

    names = cells[PREDICTION[0]].astype("str")
    names = names.map({name: canonical(name) for name in names.dropna().unique()})
    return Predictions(names.to_numpy(object), *map(numbers, PREDICTION[1:]))


def compute(inputs: tuple[Evidence, pd.DataFrame | None], parameters: Parameters) -> Polarity:
    evidence, outside = inputs
    if mistyped := {name for name in parameters.overrides() if not known(name)}:
        mistyped -= set(evidence.expression.transmitters if evidence.expression else ())
        mistyped -= set(evidence.predictions.transmitter if evidence.predictions else ())
    if mistyped:
        raise InputError(f"transmitter_signs names {min(mistyped)}, which no cell releases.")
    return replace(infer(evidence, parameters), outside=outside)


def elements(result: Polarity) -> list[Element]:
    says_something = (result.basis >= 0) | (result.known.classes >= 0) | ~np.isnan(result.scores)
    table = result.rows(np.flatnonzero(says_something)).drop(columns="weight")
    ends = {"pre": "start", "post": "end"}
    signs = [OnConnections(table.rename(columns=ends))]
    if result.outside is not None and len(result.outside):
        signs.append(OnConnections(result.outside.rename(columns=ends)))
    rules = result.rules[result.rules["learned"].fillna(0) != 0]
    learned = {
        "start": rules["transmitter"],
        "end": rules["receptor"],
        "weight": rules["learned"],
        "sign": np.where(rules["learned"] > 0, 1, -1),
        "connections": rules["connections"],
        "method": result.method,
    }
    links = [Links("LearnedRule", "Transmitter", "Receptor", pd.DataFrame(learned))]
    return [*signs, *(links if len(rules) else [])]


def slot(parameters: Parameters) -> str:
    return "signs"
