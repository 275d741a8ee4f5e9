"""What `polarity` reads from the graph about cells: their transmitters and their receptors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bouton.analytics.polarity import Annotations, Expression, Predictions
from bouton.analytics.polarity.methods.transmitter import FAST, pool
from bouton.cypher import statement
from bouton.errors import InputError
from bouton.loaders.vocabulary import transmitters

if TYPE_CHECKING:
    from bouton.graph.client import Graph
    from bouton.subgraph import Subgraph

Masks = dict[str, np.ndarray]


def cells_of(part: Subgraph, corrections: pd.DataFrame) -> pd.DataFrame:
    """The cells' properties, with each `predictedNt` that a person corrected as the source gave it.

    A correction is for that cell alone, so its type's consensus still has the source's word.
    """
    cells = part.cells.dropna(axis=1, how="all") if len(part.cells) else part.cells
    replaced = corrections[corrections["property"] == "predictedNt"].set_index("name")
    if len(replaced) and "predictedNt" in cells:
        original = cells["name"].map(replaced["sourceValue"]).astype(object)
        cells = cells.assign(
            predictedNt=original.where(cells["name"].isin(replaced.index), cells["predictedNt"])
        )
    return cells


def pooled(whole: Subgraph, corrections: pd.DataFrame, names: pd.Series) -> Masks:
    """The predictions for the named cells' types, pooled over the whole connectome."""
    cells = cells_of(whole, corrections)
    rows = pd.Index(cells["name"]).get_indexer(pd.Index(names))
    return {nt: each[rows] for nt, each in pool(predictions(cells), types(cells), whole).items()}


def predictions(cells: pd.DataFrame) -> Predictions:
    """The classifier's choice for each cell, and its probabilities where the source gave them."""

    def numbers(key: str) -> np.ndarray:
        if key not in cells:
            return np.full(len(cells), np.nan)
        try:
            return pd.to_numeric(cells[key]).to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(f"A cell's {key} is not a number: {error}") from error

    codes, texts = _distinct(cells, "predictedNt")
    probabilities: Masks = {}
    for key, name in transmitters.PROBABILITY_PROPERTIES.items():
        if key in cells:
            probabilities[name] = np.fmax(probabilities.get(name, np.nan), numbers(key))
    return Predictions(
        np.array([*map(_predicted, texts), None], object)[codes],
        numbers("predictedNtConfidence"),
        numbers("predictedNtMargin"),
        probabilities,
    )


def _predicted(text: str) -> str | None:
    """The transmitter that a prediction names. Of several, the fast ones count."""
    names = [name for name, is_present in transmitters.listed(text).items() if is_present]
    return " + ".join([name for name in names if name in FAST] or names) or None


def annotated(graph: Graph, cells: pd.DataFrame, corrections: pd.DataFrame) -> Annotations:
    """`corrections` has the `name` and `transmitter` of each cell that a person corrected."""
    known: Masks = {}
    absent = {
        name: cells["name"].isin(names).to_numpy()
        for name, names in graph.rows(statement("polarity/does-not-release"))
    }
    for key in transmitters.KNOWN_PROPERTIES:
        _mark(known, absent, *_distinct(cells, key))
    consensus: Masks = {}
    decided = np.zeros(len(cells), bool)
    for key in transmitters.CONSENSUS_PROPERTIES:
        codes, texts = _distinct(cells, key)
        _mark(consensus, {}, np.where(decided, -1, codes), texts)
        decided = np.any([decided, *consensus.values()], axis=0)
    return Annotations(
        types=types(cells),
        corrected=corrected(cells["name"], corrections),
        known=known,
        absent=absent,
        consensus=consensus,
    )


def types(cells: pd.DataFrame) -> np.ndarray:
    """Each cell's type, or None where it is missing or a word such as `unknown`."""
    codes, names = _distinct(cells, "type")
    return np.array([None if transmitters.is_blank(each) else each for each in (*names, "")])[codes]


def corrected(names: Iterable[str], corrections: pd.DataFrame) -> Masks:
    """The transmitters that people gave cells. A later row of a cell replaces an earlier one."""
    latest = corrections.drop_duplicates("name", keep="last").set_index("name")
    codes, texts = _distinct(latest.reindex(names), "transmitter")
    masks = {"unknown": codes >= 0} if texts else {}  # a correction may name no transmitter
    _mark(masks, {}, codes, texts)
    return masks


def _distinct(cells: pd.DataFrame, key: str) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among a property's distinct values, or -1, and those values as text."""
    if key not in cells:
        return np.full(len(cells), -1), []
    values = cells[key]
    if values.dtype == object:  # a person may set a list
        values = values.map(lambda v: ", ".join(map(str, v)) if isinstance(v, list) else v)
    codes, distinct = pd.factorize(values)
    return codes, [str(each) for each in distinct]


def _mark(present: Masks, absent: Masks, codes: np.ndarray, texts: list[str]) -> None:
    """Add the transmitters that each cell's text lists, and those that it calls negative."""
    listed = [transmitters.listed(text) for text in texts]
    for name, is_present in sorted({item for each in listed for item in each.items()}):
        masks = present if is_present else absent
        marked = np.array([each.get(name) is is_present for each in (*listed, {})])[codes]
        masks[name] = masks.get(name, False) | marked


def expression(
    graph: Graph, names: pd.Series, *, learning: bool, ligands: str
) -> Expression | None:
    """The levels of transmitters and receptors, and the rules between them.

    Receptors with no rule are read only if there are measured signs for `learning` about them.
    """

    def levels(query: str) -> dict[str, pd.Series]:
        rows = graph.rows(statement(query), learning=learning)
        return {name: pd.Series(values, cells) for name, cells, values in rows}

    releases, expresses = levels("polarity/releases"), levels("polarity/expresses")
    if not (releases or expresses):
        return None
    rules = graph.frame(statement("polarity/rules"))
    if len(twice := rules[rules.duplicated(["transmitter", "receptor"])]):
        transmitter, receptor, _ = twice.iloc[0]
        raise InputError(f"{transmitter} has two different rules for {receptor}. Remove one.")
    known, transcriptome = graph.rows(statement("polarity/ligands"))[0]
    ligands_of = {receptor: text.split(", ") for receptor, text in known if receptor in expresses}
    respected = ligands == "known" or (ligands == "auto" and transcriptome)
    acting = {name for each in ligands_of.values() for name in each if respected}
    released, receptors = sorted({*releases, *rules["transmitter"], *acting}), sorted(expresses)
    cells = pd.Index(names)

    def matrix(levels: dict[str, pd.Series], columns: list[str]) -> np.ndarray:
        result = np.zeros((len(cells), len(columns)))
        for column, name in enumerate(columns):
            if name in levels:
                rows = cells.get_indexer(levels[name].index)
                np.maximum.at(result[:, column], rows[rows >= 0], levels[name].array[rows >= 0])
        return result

    signs = rules.pivot(index="transmitter", columns="receptor", values="sign")
    acts = None
    if respected:
        acts = np.array([[t in ligands_of.get(r, ()) for r in receptors] for t in released], bool)
        acts = acts.reshape(len(released), len(receptors))
    return Expression(
        matrix(releases, released),
        matrix(expresses, receptors),
        signs.reindex(index=released, columns=receptors).to_numpy(float, na_value=0),
        tuple(released),
        tuple(receptors),
        acts,
    )
