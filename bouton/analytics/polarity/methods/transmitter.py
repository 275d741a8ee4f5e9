"""A sign for all of a cell's outputs from its transmitter, where receptors are not known.

Each cell's transmitter is taken from the best evidence that there is for it: see `NT_BASES`.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bouton.analytics.polarity.evidence import Evidence, Masks, Predictions
from bouton.subgraph import Wiring

_MAMMAL = {"Glu": 1, "GABA": -1, "glycine": -1}
SPECIES_RULES: dict[str, dict[str, int]] = {
    "fly": {"ACh": 1, "GABA": -1, "Glu": -1, "histamine": -1},
    "worm": {"ACh": 1, "GABA": -1},
    "mouse": _MAMMAL,
    "rat": _MAMMAL,
    "human": _MAMMAL,
}
"""The usual sign of each fast transmitter. Any other transmitter, or species, has none."""

FAST = ("ACh", "GABA", "Glu", "glycine", "histamine")
MODULATORS = ("betaine", "dopamine", "octopamine", "serotonin", "tyramine")

FLY_CLASSES = {
    # Kenyon cells (Barnstedt et al. 2016), which the classifier takes for dopaminergic.
    "ACh": r"KC([-_ ].*|ab.*|a'b'.*|ap.*|g.*)?|Kenyon[_ ][Cc]ell",
    # Photoreceptors (Hardie 1989). FlyWire's classifier has no class for histamine.
    "histamine": r"R1-R?6|R[78]([pyd]|_.*|R8.*)?|ocellar_retinula_cell",
}
"""The types whose transmitter is established. R1 to R6 alone are also names of ring neurons."""

NT_BASES = ("manual", "known", "class", "consensus", "type", "prediction")
"""What a cell's transmitter can rest on, the best first."""

OUTCOMES = (
    "signed",
    "no transmitter",
    "no sign for the transmitter",
    "transmitters that differ in sign",
    "prediction known to be wrong",
    "weak prediction",
    "near-tied prediction",
)

_ROUNDING = 1e-6  # 0.45 - 0.35, or a confidence kept in single precision, falls just short


@dataclass(frozen=True)
class CellSigns:
    """Each cell's transmitter, and the sign that the species' rule gives it."""

    rule: Mapping[str, int]
    releases: pd.DataFrame
    """Cells × transmitters: true for those that decide the cell's sign."""
    transmitter: np.ndarray
    """Their names, as in `ACh + histamine`, or None."""
    basis: np.ndarray
    """A position in `NT_BASES`, or -1."""
    confidence: np.ndarray
    """That of the type's or the cell's prediction, where one of those is the basis, or NaN."""
    sign: np.ndarray
    outcome: np.ndarray
    """A position in `OUTCOMES`."""


def transmitter_rule(
    rule: Mapping[str, int],
    evidence: Evidence,
    *,
    min_confidence: float = 0.5,
    min_margin: float = 0.1,
) -> CellSigns:
    """Assign each cell its transmitter from the best evidence, and sign the cell by it.

    Parameters
    ----------
    rule
        The sign of each transmitter, such as `SPECIES_RULES["fly"]`.
    evidence
        What cells are known to release, their annotations, and their predicted transmitters.
    min_confidence, min_margin
        The least probability, and the least lead over the next best, at which a type's or a
        cell's prediction is taken.

    Returns
    -------
    CellSigns
        The transmitter, its basis and its sign, for each cell.

    Examples
    --------
    The second cell's weak prediction gives way to the consensus of its type.

    >>> from bouton.analytics.polarity import Annotations
    >>> wiring = Wiring(2, np.array([0, 1]), np.array([1, 0]), np.array([90, 10]))
    >>> predicted = Predictions(np.array(["GABA", "ACh"]), np.array([0.9, 0.4]), np.full(2, np.nan))
    >>> types = Annotations(types=np.array(["LN1", "LN1"]))
    >>> evidence = Evidence(wiring, ["a", "b"], predictions=predicted, annotations=types)
    >>> transmitter_rule(SPECIES_RULES["fly"], evidence).sign.tolist()
    [-1, -1]
    """
    size, annotations, expression = evidence.wiring.size, evidence.annotations, evidence.expression
    missing = np.full(size, np.nan)
    predictions = evidence.predictions or Predictions(missing, missing, missing)
    predicted = _one_hot(predictions.transmitter)
    released = (
        dict(zip(expression.transmitters, expression.releases.T > 0, strict=True))
        if expression
        else {}
    )
    of_type = predictions.pooled
    if of_type is None:
        of_type = pool(predictions, annotations.types, evidence.wiring)
    names = sorted({*FAST, *MODULATORS, *rule, *predicted, *predictions.probabilities, *of_type})
    signs = np.array([rule.get(name, 0) for name in names], np.int8)
    fast = np.isin(names, FAST)

    def matrix(masks: Masks) -> np.ndarray:
        """Cells × `names`. Peptides and nitric oxide have no column, so they decide nothing."""
        columns = np.zeros((size, len(names)), bool)
        for column, name in enumerate(names):
            columns[:, column] = masks.get(name, False)
        return columns

    possible, own = ~matrix(annotations.absent), matrix(predicted)
    known = matrix(released) | matrix(annotations.known)
    has_chances = np.any([np.zeros(size), *_chances(predictions).values()], axis=0)
    pooled = np.column_stack([of_type.get(name, np.zeros(size)) for name in names])
    types, type_names = _type_codes(annotations.types, size)
    consensus = matrix(annotations.consensus)
    established = np.zeros_like(known)
    if evidence.species == "fly" and any(map(np.any, (known, consensus, has_chances, pooled))):
        classes = {
            name: np.append(type_names.str.fullmatch(pattern), False)[types]
            for name, pattern in FLY_CLASSES.items()
        }
        established = matrix(classes) & possible & ~known[:, fast].any(axis=1, keepdims=True)

    likeliest, type_confidence, lead = _likeliest(pooled * possible, signs, fast)
    agreed = (type_confidence >= min_confidence - _ROUNDING) & (lead >= min_margin - _ROUNDING)
    weak = predictions.confidence < min_confidence - _ROUNDING
    near_tied = predictions.margin < min_margin - _ROUNDING
    candidates = {
        "manual": matrix(annotations.corrected),
        "known": known & ~established.any(axis=1, keepdims=True),
        "class": established,
        "consensus": consensus & possible,
        "type": likeliest & agreed[:, None],
        "prediction": own & possible & ~(weak | near_tied)[:, None],
    }
    releases, basis = np.zeros_like(known), np.full(size, -1, np.int8)
    for position, name in enumerate(NT_BASES):
        chosen = (basis < 0) & candidates[name].any(axis=1)
        if name == "manual":  # also where a person says that it has none of these
            chosen |= np.any([chosen, *annotations.corrected.values()], axis=0)
        releases[chosen], basis[chosen] = candidates[name][chosen], position
    # A monoamine counts only in a cell that has no fast transmitter.
    releases &= fast | ~releases[:, fast].any(axis=1, keepdims=True)

    excites, inhibits, neither = (releases[:, signs == sign].any(axis=1) for sign in (1, -1, 0))
    mixed = np.sum([excites, inhibits, neither], axis=0) > 1
    sign = (excites.view(np.int8) - inhibits) * ~mixed
    outcomes = {
        "signed": sign != 0,
        "transmitters that differ in sign": mixed,
        "no sign for the transmitter": basis >= 0,
        "prediction known to be wrong": (own & ~possible).any(axis=1),
        "weak prediction": np.where(own.any(axis=1), weak, has_chances),
        "near-tied prediction": own.any(axis=1),
    }
    outcome = np.select(
        [*outcomes.values()], [*map(OUTCOMES.index, outcomes)], OUTCOMES.index("no transmitter")
    )
    confidence = np.select(
        [basis == NT_BASES.index("type"), basis == NT_BASES.index("prediction")],
        [type_confidence.round(2), predictions.confidence],
        np.nan,
    )
    table = pd.DataFrame(releases, columns=names)
    return CellSigns(rule, table, _joined(releases, names), basis, confidence, sign, outcome)


def pool(
    predictions: Predictions, types: np.ndarray | None, wiring: Wiring
) -> dict[str, np.ndarray]:
    """For each transmitter, its mean probability in each cell's type, or 0 for an untyped cell.

    The mean is over the cells that have a prediction, weighted by their output synapses plus one.
    """
    chances, group = _chances(predictions), _type_codes(types, wiring.size)[0] + 1
    counted = np.any([np.zeros(wiring.size), *chances.values()], axis=0) & (group > 0)
    weights = (np.bincount(wiring.pre, wiring.weight, wiring.size) + 1) * counted
    totals = np.maximum(np.bincount(group, weights), 1)
    return {
        name: (np.bincount(group, weights * each) / totals)[group] for name, each in chances.items()
    }


def _one_hot(transmitters: np.ndarray) -> Masks:
    codes, names = pd.factorize(transmitters)
    return {str(name): codes == code for code, name in enumerate(names)}


def _type_codes(types: np.ndarray | None, size: int) -> tuple[np.ndarray, pd.Index]:
    """Each cell's position among the distinct types, or -1, and those types."""
    codes, names = pd.factorize(np.full(size, None) if types is None else types)
    return codes, pd.Index(names, dtype=object)


def _chances(predictions: Predictions) -> dict[str, np.ndarray]:
    """For each transmitter, the classifier's probabilities, or else its choice's confidence."""
    confidence = np.nan_to_num(predictions.confidence, nan=1.0)
    chosen = _one_hot(predictions.transmitter)
    chances = {name: cells * confidence for name, cells in chosen.items()}
    for name, given in predictions.probabilities.items():
        chances[name] = np.where(np.isnan(given), chances.get(name, 0.0), given)
    return chances


def _likeliest(
    chances: np.ndarray, signs: np.ndarray, fast: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's likeliest transmitter (one-hot), its confidence, and its lead over the next.

    Transmitters of one sign count together, since a classifier that wavers between GABA and
    glutamate is sure of the sign. To outvote a likelier transmitter of the opposite sign, they
    need half of all the probability. A monoamine can win or narrow the lead, but as it may be a
    co-transmitter, its probability is left out of another winner's confidence.
    """
    groups = [signs == 1, signs == -1, *np.eye(len(signs), dtype=bool)[signs == 0]]
    members = np.array(groups)
    totals = chances @ members.T
    winners = members[totals.argmax(axis=1)]
    second, best = np.sort(totals, axis=1)[:, -2:].T
    aside = (chances * (~winners & ~fast & (signs == 0))).sum(axis=1)
    confidence = best / np.maximum(1 - aside, np.maximum(best, _ROUNDING))
    likeliest = np.eye(len(signs), dtype=bool)[(chances * winners).argmax(axis=1)]
    opposed = (chances[likeliest] < (chances * (signs != 0)).max(axis=1)) & (best < 0.5)
    return likeliest & ((best > second) & ~opposed)[:, None], confidence, best - second


def _joined(releases: np.ndarray, names: list[str]) -> np.ndarray:
    joined = np.full(len(releases), None)
    for name, cells in zip(names, releases.T, strict=True):
        joined[cells] = [f"{other} + {name}" if other else name for other in joined[cells]]
    return joined
