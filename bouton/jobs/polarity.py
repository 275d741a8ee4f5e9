"""Infer which connections excite and which inhibit.

Signs that you set or measured come first, then the rules between transmitters and receptors, then
one method for what those leave open. The method suits the data unless you name one. A connection
without enough evidence gets no sign. Each run replaces the earlier inference.

Example: bouton polarity --method scm --validate
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
import pandas as pd

from bouton.analytics.polarity import Evidence, Options, Polarity, Wiring, infer
from bouton.analytics.polarity.cascade import sign_cells
from bouton.cypher import statement
from bouton.errors import InputError
from bouton.graph.elements import Element, Links, OnCells, OnConnections
from bouton.graph.read.scan import property_keys
from bouton.jobs._shared import cell_evidence, sign_inputs
from bouton.loaders.vocabulary.transmitters import canonical, known
from bouton.selector import Selector

if TYPE_CHECKING:
    from bouton.graph.client import Graph

PAPER = (
    "Harris, Wytock and Kovács 2022, Computational Inference of Synaptic Polarities in Neuronal "
    "Networks."
)
EXAMPLE = """
>>> result = worm.polarity(method="scm")
>>> result.summary()["signed"]
2255
"""
NOT_STORED = ("against",)

_ON_CELLS = ("assignedNt", "assignedNtBasis", "assignedNtConfidence", "assignedNtOutcome")


@dataclass(frozen=True, kw_only=True)
class Parameters(Selector, Options):
    ligands: Literal["auto", "known", "any"] = "auto"
    """Whether learned rules keep to receptors' known ligands. auto does with a transcriptome."""
    against: str | None = None
    """Score the signs on this table of pre, post, and a sign or response. It is not kept."""

    # Only chemical connections have signs, and signs cannot select what they are inferred from.
    sign: ClassVar[None] = None  # type: ignore[misc]
    connections: ClassVar[str] = "chemical"  # type: ignore[misc]

    def overrides(self) -> dict[str, int]:
        return {canonical(name): sign for name, sign in super().overrides().items()}


@dataclass(frozen=True)
class Inputs:
    evidence: Evidence
    outside: pd.DataFrame | None = None
    """For a selection, the manual and measured signs outside it."""
    corrections: pd.DataFrame | None = None
    """The `name`, `property` and `transmitter` of each correction of a cell's transmitter."""


def reads(parameters: Parameters) -> set[str]:
    return parameters.reads() | sign_inputs.READS


def writes(parameters: Parameters) -> set[str]:
    endings = ("", "Basis", "Class", "Score", "Precision", "PrecisionAgainst", "Z")
    return {
        "LearnedRule",
        *(f"ConnectsTo.sign{ending}" for ending in endings),
        *(f"Segment.{key}" for key in _ON_CELLS),
    }


def pull(graph: Graph, parameters: Parameters) -> Inputs:
    in_use = property_keys(graph)
    keys = [key for key in sign_inputs.CELL_PROPERTIES if key in in_use]
    part = graph.subgraph(
        parameters, cell_properties=keys, properties=("measuredSign", "manualSign")
    )
    measured, manual = (
        np.nan_to_num(part.properties[key]) for key in ("measuredSign", "manualSign")
    )
    corrections = graph.frame(statement("polarity/corrected-transmitters"))
    cells = cell_evidence.cells_of(part, corrections)
    predictions = cell_evidence.predictions(cells)
    selection = any(getattr(parameters, field.name) != field.default for field in fields(Selector))
    if selection and "type" in cells and {*keys} & {*sign_inputs.PREDICTIONS}:
        # A cell's transmitter must not depend on which others of its type are selected.
        whole = graph.subgraph(cell_properties=keys)
        predictions = replace(
            predictions, pooled=cell_evidence.pooled(whole, corrections, cells["name"])
        )
    evidence = Evidence(
        Wiring(len(cells), part.pre, part.post, part.weight),
        part.names,
        cell_evidence.expression(
            graph, cells["name"], learning=bool(measured.any()), ligands=parameters.ligands
        ),
        measured if measured.any() else None,
        predictions,
        graph.meta()["species"],
        manual if manual.any() else None,
        cell_evidence.annotated(graph, cells, corrections),
    )
    outside = None
    if selection:
        everywhere = graph.frame(statement("polarity/given-signs"))
        names, inside = np.array(part.names, object), (measured != 0) | (manual != 0)
        pairs = pd.MultiIndex.from_arrays([names[part.pre[inside]], names[part.post[inside]]])
        beyond = ~pd.MultiIndex.from_frame(everywhere[["pre", "post"]]).isin(pairs)
        outside = everywhere[beyond].reset_index(drop=True)
    return Inputs(evidence, outside, corrections if len(corrections) else None)


def compute(inputs: Inputs, parameters: Parameters) -> Polarity:
    evidence = inputs.evidence
    if mistyped := {name for name in parameters.overrides() if not known(name)}:
        mistyped -= set(evidence.expression.transmitters if evidence.expression else ())
        mistyped -= set(evidence.predictions.transmitter if evidence.predictions else ())
        mistyped -= {*evidence.annotations.known, *evidence.annotations.corrected}
    if mistyped:
        raise InputError(f"transmitter_signs names {min(mistyped)}, which no cell releases.")
    result = infer(evidence, parameters)
    return replace(result, outside=inputs.outside, overruled=_overruled(inputs, parameters))


def _overruled(inputs: Inputs, parameters: Parameters) -> dict[str, str | None]:
    """What each `assignedNt` that a person set would be without them.

    If the analysis repeated their value, it would pass for its own, and be lost at the next run.
    """
    if inputs.corrections is None:
        return {}
    evidence, by_hand = inputs.evidence, inputs.corrections["property"] == "assignedNt"
    others = cell_evidence.corrected(evidence.names, inputs.corrections[~by_hand])
    evidence = replace(evidence, annotations=replace(evidence.annotations, corrected=others))
    assigned = dict(zip(evidence.names, sign_cells(evidence, parameters).transmitter, strict=True))
    return {
        name: assigned[name] for name in inputs.corrections["name"][by_hand] if name in assigned
    }


def afterwards(result: Polarity, against: str) -> Polarity:
    """Score the signs on a file of measured responses."""
    from bouton.loaders import responses

    cells = pd.DataFrame({"name": result.names, "type": result.types})
    matched, unmatched = responses.read(against, cells, result.table[["pre", "post"]])
    return replace(result, responses=matched, unconnected_responses=unmatched)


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
    cells = result.transmitters.rename(columns={"outcome": "assignedNtOutcome"})
    cells = cells.loc[cells["assignedNtOutcome"] != "no transmitter", ["name", *_ON_CELLS]]
    overruled = cells["name"].isin(result.overruled)
    cells.loc[overruled, "assignedNt"] = [
        result.overruled[name] for name in cells["name"][overruled]
    ]
    return [*signs, *([OnCells(cells)] if len(cells) else []), *(links if len(rules) else [])]


def slot(parameters: Parameters) -> str:
    return "signs"
