"""Which connections a connectome could have shown. Outside those, none found means nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bouton.analytics.compare.matching import Matching
from bouton.analytics.compare.reconstruction import Reconstruction

WHOLE_NEURONS = 2 / 3
"""In a whole connectome, at least this share of the listed neurons has inputs and outputs."""
UNSEEN_WEIGHT = 0.05
"""Nor do its cells with no inputs, or no outputs, carry more than this share of another's."""
FETCHED_CELLS = 0.8
"""A partial download covers a type's inputs or outputs if it has some for this share of cells."""
FETCHED_INPUTS = 0.5
"""It must also hold this share of the input synapses that its source counts for the type."""
ONE_WAY = 0.5
"""A download is of some cells' outputs if over this share of its weight ends on cells with none."""


@dataclass(frozen=True)
class Coverage:
    """For each group of a matching, whether one connectome has it, its outputs and its inputs."""

    present: np.ndarray
    outputs: np.ndarray
    inputs: np.ndarray
    partial: bool


def coverages(
    connectomes: Sequence[Reconstruction], matching: Matching, *, growing: bool = False
) -> list[Coverage]:
    """Tell partial downloads from whole connectomes, and find the groups that each covers.

    In a `growing` series, cells of the young may have no inputs or outputs yet.
    """
    present = np.array([matching.cell_counts(place) > 0 for place in range(len(connectomes))])
    totals = np.array(
        [
            [_sums(matching, place, each.outputs), _sums(matching, place, each.inputs)]
            for place, each in enumerate(connectomes)
        ]
    )
    found = []
    for place, each in enumerate(connectomes):
        others = totals[1:].sum(axis=0) if place == 0 else totals[0]
        others = others * present[place]
        unseen = (others * (totals[place] == 0)).sum(axis=1) > UNSEEN_WEIGHT * others.sum(axis=1)
        if (unseen.any() and not growing) or _lists_more_than_it_wires(each):
            found.append(_fetched(each, matching, place))
        else:
            found.append(Coverage(present[place], present[place], present[place], partial=False))
    return found


def _lists_more_than_it_wires(connectome: Reconstruction) -> bool:
    whole = (connectome.inputs > 0) & (connectome.outputs > 0)
    neurons = connectome.neurons
    return bool(whole[neurons].sum() < WHOLE_NEURONS * neurons.sum())


def _fetched(connectome: Reconstruction, matching: Matching, place: int) -> Coverage:
    cells = matching.cell_counts(place)
    listed = cells + _unwired_of_the_same_types(connectome, matching, place)
    outputs, inputs = (
        (cells > 0) & (matching.cell_counts(place, weights > 0) >= FETCHED_CELLS * listed)
        for weights in (connectome.outputs, connectome.inputs)
    )
    if "post" in connectome.cells:
        counted = pd.to_numeric(connectome.cells["post"], errors="coerce")
        expected = _sums(matching, place, counted.to_numpy(float, na_value=0))
        inputs &= _sums(matching, place, connectome.inputs) >= FETCHED_INPUTS * expected
    total = connectome.outputs.sum()
    to_ends = connectome.inputs[connectome.outputs == 0].sum() / total
    from_starts = connectome.outputs[connectome.inputs == 0].sum() / total
    if to_ends > ONE_WAY and from_starts < UNSEEN_WEIGHT:  # so it has every target of those cells
        inputs = cells > 0
    elif from_starts > ONE_WAY and to_ends < UNSEEN_WEIGHT:
        outputs = cells > 0
    return Coverage(cells > 0, outputs, inputs, partial=True)


def _unwired_of_the_same_types(
    connectome: Reconstruction, matching: Matching, place: int
) -> np.ndarray:
    """For each group, the cells of its types and sides that are listed and have no connection."""
    if matching.by != "type":
        return np.zeros(len(matching.names))
    group = matching.groups[place]
    kind = (pd.factorize(connectome.text("type"))[0] + 1) * 3 + connectome.sides + 1
    group_of_kind = np.full(kind.max() + 1, -1)
    group_of_kind[kind[group >= 0]] = group[group >= 0]
    unwired = group_of_kind[kind[~connectome.wired & (group < 0)]]
    return np.bincount(unwired[unwired >= 0], minlength=len(matching.names))


def _sums(matching: Matching, place: int, values: np.ndarray) -> np.ndarray:
    return np.bincount(matching.groups[place] + 1, values, len(matching.names) + 1)[1:]
