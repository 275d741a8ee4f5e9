"""Which cells make each group, and which partners are of a group's own family."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bouton.analytics.strengths.settings import Settings
from bouton.errors import InputError


@dataclass(frozen=True)
class Groups:
    table: pd.DataFrame
    """A row a group, in order: `group` (its type, or other value as text), `side` and `cells`."""
    of_cell: np.ndarray
    """Each cell's row of `table`, or −1."""


def make_groups(cells: pd.DataFrame, settings: Settings) -> Groups:
    """Group the selected cells that have a value of `settings.by`. No side is a side of its own."""
    value = text(cells, settings.by)
    member = value.notna().to_numpy() & flag(cells, "selected")
    if not member.any():
        raise InputError(
            f"No selected cell has a {settings.by}. Load a table of neurons with that column, "
            "or group by another property: with --by name, each cell is a group."
        )
    labels = pd.DataFrame({"group": value, "side": text(cells, "side")})[member]
    if settings.pool_sides:
        sides = labels.groupby("group")["side"]
        labels["side"] = labels["side"].mask(sides.transform("nunique", dropna=False) > 1, "both")
    grouped = labels.groupby(["group", "side"], dropna=False)
    of_cell = np.full(len(cells), -1, np.int32)
    of_cell[member] = grouped.ngroup()
    return Groups(grouped.size().reset_index(name="cells"), of_cell)


def family_types(cells: pd.DataFrame, settings: Settings) -> list[str] | None:
    """The types that the pattern of lateral partners matches, if there is one."""
    pattern = settings.family_pattern()
    if pattern is None:
        return None
    return sorted(filter(pattern.match, _types(cells, settings).dropna().unique()))


def are_lateral(
    cells: pd.DataFrame, groups: Groups, group: np.ndarray, partner: np.ndarray, settings: Settings
) -> np.ndarray:
    """Whether each partner matches the pattern, or else has the family or type of a member."""
    types = _types(cells, settings)
    if (matched := family_types(cells, settings)) is not None:
        return types.isin(matched).to_numpy()[partner]
    lateral = np.zeros(len(partner), bool)
    for kin in (types, text(cells, "family")):
        codes, kinds = pd.factorize(kin)
        known = (groups.of_cell >= 0) & (codes >= 0)
        if known.any():
            # A code of −1 comes to the one number a group that no member has.
            width = np.int64(len(kinds) + 1)
            own = np.unique(groups.of_cell[known] * width + codes[known])
            lateral |= pd.Series(group * width + codes[partner], copy=False).isin(own).to_numpy()
    return lateral


def _types(cells: pd.DataFrame, settings: Settings) -> pd.Series:
    return text(cells, "type").fillna(text(cells, settings.by))


def text(cells: pd.DataFrame, column: str) -> pd.Series:
    """A property as text, missing where it is absent. Bin 3 is "3", though gaps made it a float."""
    if column not in cells:
        return pd.Series(index=cells.index, dtype="str")
    values = cells[column]
    return (values if values.dtype == "str" else values.convert_dtypes()).astype("str")


def flag(cells: pd.DataFrame, column: str) -> np.ndarray:
    """A column of booleans that is true throughout if it is absent."""
    if column not in cells:
        return np.ones(len(cells), bool)
    if cells[column].isna().any() or not pd.api.types.is_bool_dtype(cells[column].infer_objects()):
        raise InputError(f"The cells' column {column} must be true or false in every row.")
    return cells[column].to_numpy(bool)
