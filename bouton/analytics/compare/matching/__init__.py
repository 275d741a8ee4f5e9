"""Which cells of different connectomes stand for each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bouton.analytics.compare.matching.names import mirror_images, muscle_spelling
from bouton.analytics.compare.matching.table import from_table, joined_sets
from bouton.analytics.compare.reconstruction import OTHER_TYPES, Reconstruction
from bouton.errors import InputError

SHARED_NAMES = 0.25
"""Two connectomes go by the same names if this share of the smaller one's is in both."""


@dataclass(frozen=True)
class Matching:
    """Groups of cells that correspond: a cell and its namesakes, or all the cells of a type."""

    by: str
    """`name`, `type` or `table`."""
    names: pd.Index
    """The groups' names, sorted."""
    groups: list[np.ndarray]
    """For each connectome, the group of each of its cells, or -1."""

    def cell_counts(self, place: int, among: np.ndarray | None = None) -> np.ndarray:
        """The number of cells that one connectome has in each group, or of those in a mask."""
        group = self.groups[place] if among is None else self.groups[place][among]
        return np.bincount(group[group >= 0], minlength=len(self.names))

    def without(self, dropped: Sequence[np.ndarray]) -> Matching:
        """The same, less the cells in a mask for each connectome."""
        groups = [np.where(out, -1, group) for out, group in zip(dropped, self.groups, strict=True)]
        return Matching(self.by, self.names, groups)


def match(
    connectomes: Sequence[Reconstruction], by: str | None, table: pd.DataFrame | None = None
) -> Matching:
    """Group the cells that have connections, by name, by type or by a table of equivalents.

    The table has a column for each connectome, which holds names or types. Cells that it does not
    cover are matched only if `by` is given too.
    """
    if table is None:
        _require_one_species(connectomes)
        by = by or ("name" if _share_names(connectomes) else "type")
    if by == "type":
        labels = _types(connectomes)
    elif by == "name":
        labels = _names(connectomes)
    else:
        labels = [each.text("name").where(np.zeros(len(each.cells), bool)) for each in connectomes]
    if table is not None:
        labels = from_table(connectomes, table, labels)
    wired = [label.where(each.wired) for label, each in zip(labels, connectomes, strict=True)]
    matching = _numbered("table" if table is not None else str(by), wired)
    return _on_common_sides(matching, connectomes) if by == "type" else matching


def match_sides(
    connectome: Reconstruction, by: str | None, table: pd.DataFrame | None = None
) -> tuple[Matching, np.ndarray]:
    """Group cells with their mirror images. Also return each cell's side, as `sides` has it.

    The matching has the left and then the right. A cell on the midline is in both. A table has
    the left cells in its first column, and their partners in its second.
    """
    sides, names = connectome.sides.copy(), connectome.text("name")
    by = by or ("type" if connectome.text("type").notna().any() else "name")
    if table is not None:
        both = [replace(connectome, label=side) for side in ("left", "right")]
        halves = from_table(both, table, [names.where(sides > 1)] * 2)
        for side, half in enumerate(halves):
            sides[(half.notna() & halves[1 - side].isna()).to_numpy(bool)] = side
        labels, by = halves[0].fillna(halves[1]), "table"
    elif by == "type":
        labels = connectome.text("type")
    else:
        own = np.arange(len(names))
        twins = mirror_images(names.tolist())
        text = names.to_numpy(object)
        sides[twins != own] = (text > text[twins])[twins != own]  # L sorts before R
        labels = pd.Series(np.minimum(text, text[twins]), names.index, "string")
    if not {0, 1} <= set(np.unique(sides)):
        raise InputError(
            "This connectome does not have cells on both a left and a right side. Load a neuron "
            "table with the columns type and side, or pair the cells with --match."
        )
    return _numbered(by, [labels.where(sides != 1), labels.where(sides != 0)]), sides


def _require_one_species(connectomes: Sequence[Reconstruction]) -> None:
    own = connectomes[0]
    for other in connectomes[1:]:
        if own.species and other.species and own.species != other.species:
            raise InputError(
                f"{other.label} is of another species ({other.species}) than this connectome "
                f"({own.species}), so they have no cell or type in common. If you know which cells "
                "correspond, give a table of them with --match."
            )


def _names(connectomes: Sequence[Reconstruction]) -> list[pd.Series]:
    """The cells' names. A worm's muscles are spelled as the first connectome has them."""
    names = [each.text("name") for each in connectomes]
    if all(each.species != "worm" for each in connectomes):
        return names
    spelled = {muscle_spelling(name): name for each in names[::-1] for name in each}
    return [each.map(muscle_spelling).map(spelled).astype("string") for each in names]


def _share_names(connectomes: Sequence[Reconstruction]) -> bool:
    own, *others = (pd.Index(each.cells["name"][each.wired]) for each in connectomes)
    untyped = any(each.text("type").isna().all() for each in connectomes)
    return untyped or all(
        (own.get_indexer(other) >= 0).sum() >= SHARED_NAMES * min(len(own), len(other))
        for other in others
    )


def _types(connectomes: Sequence[Reconstruction]) -> list[pd.Series]:
    """The cells' types. Those that one dataset splits or renames are joined, as `A+B`."""
    types = [each.text("type") for each in connectomes]
    for each, own in zip(connectomes, types, strict=True):
        if own.isna().all():
            raise InputError(
                f"The cells of {each.label} have no types. Match by name, or give its neuron table "
                "too, as in edges.csv+neurons.csv."
            )
    known = [set(own.dropna().unique()) for own in types]
    everywhere = set().union(*known)
    synonyms = []
    for each, own, mine in zip(connectomes, types, known, strict=True):
        listed = pd.DataFrame({"type": own, "others": each.text(OTHER_TYPES)}).dropna()
        for name, others in listed.drop_duplicates().itertuples(index=False):
            words = map(str.strip, others.split(","))
            synonyms += [(name, word) for word in words if word in everywhere and word not in mine]
    joined = {name: "+".join(sorted(group)) for group in joined_sets(synonyms) for name in group}
    return [own.map(joined).astype("string").fillna(own) for own in types] if joined else types


def _numbered(by: str, labels: Sequence[pd.Series]) -> Matching:
    codes, names = pd.factorize(pd.concat(labels, ignore_index=True), sort=True)
    ends = np.cumsum([len(each) for each in labels])
    return Matching(by, pd.Index(names.tolist()), np.split(codes.astype(np.int32), ends[:-1]))


def _on_common_sides(matching: Matching, connectomes: Sequence[Reconstruction]) -> Matching:
    """Drop a type's cells on one side if another connectome has that type on the other side only.

    A hemisphere is then compared with the same hemisphere, and not with a whole brain.
    """
    lacking = np.zeros((3, len(matching.names) + 1), bool)  # the last row and column stand for -1
    for place, each in enumerate(connectomes):
        left, right = (matching.cell_counts(place, each.sides == side) for side in (0, 1))
        lacking[:2, :-1] |= np.array([(left == 0) & (right > 0), (right == 0) & (left > 0)])
    lacking[:2, lacking[0] & lacking[1]] = False  # opposite hemispheres stand for each other
    pairs = zip(connectomes, matching.groups, strict=True)
    return matching.without([lacking[each.sides, group] for each, group in pairs])
