"""Which cells make each group, and which partners are lateral: of a group's own type or family."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bouton.analytics.strengths.settings import Settings
from bouton.errors import InputError
from bouton.frames import as_text


@dataclass(frozen=True)
class Groups:
    """The groups whose partners are measured, such as one for each type and side."""

    table: pd.DataFrame
    """A row a group, in order: `group` (its type, or other value as text), `side` and `cells`."""
    of_cell: np.ndarray
    """Each cell's row of `table`, or −1."""


def make_groups(cells: pd.DataFrame, settings: Settings) -> Groups:
    """Group the selected cells that have a value of `settings.by`. Sideless cells group apart."""
    value = text_column(cells, settings.by)
    member = value.notna().to_numpy() & boolean_column(cells, "selected")
    if not member.any():
        raise InputError(
            f"No selected cell has a {settings.by}. Load a table of neurons with that column, "
            "or group by another property: with --by name, each cell is a group."
        )
    labels = pd.DataFrame({"group": value, "side": text_column(cells, "side")})[member]
    if settings.pool_sides:
        sides = labels.groupby("group")["side"]
        labels["side"] = labels["side"].mask(sides.transform("nunique", dropna=False) > 1, "both")
    grouped = labels.groupby(["group", "side"], dropna=False)
    of_cell = np.full(len(cells), -1, np.int32)
    of_cell[member] = grouped.ngroup()
    return Groups(grouped.size().reset_index(name="cells"), of_cell)


def lateral_types(cells: pd.DataFrame, settings: Settings) -> list[str] | None:
    """The types that the pattern of lateral partners matches, if there is one."""
    pattern = settings.lateral_pattern()
    if pattern is None:
        return None
    return sorted(filter(pattern.match, _types(cells, settings).dropna().unique()))


def are_lateral(
    cells: pd.DataFrame, groups: Groups, group: np.ndarray, partner: np.ndarray, settings: Settings
) -> np.ndarray:
    """Whether each partner matches the pattern, or else has the family or type of a member."""
    types = _types(cells, settings)
    if (matched := lateral_types(cells, settings)) is not None:
        return types.isin(matched).to_numpy()[partner]
    lateral = np.zeros(len(partner), bool)
    for relation in (types, text_column(cells, "family")):
        codes, kinds = pd.factorize(relation)
        known = (groups.of_cell >= 0) & (codes >= 0)
        if known.any():
            # A code of −1 comes to the one number a group that no member has.
            width = np.int64(len(kinds) + 1)
            own = np.unique(groups.of_cell[known] * width + codes[known])
            lateral |= pd.Series(group * width + codes[partner], copy=False).isin(own).to_numpy()
    return lateral


def _types(cells: pd.DataFrame, settings: Settings) -> pd.Series:
    """Each cell's type or, if it has none, its value of the property that makes the groups."""
    types = text_column(cells, "type")
    return as_text(types.where(types.notna(), text_column(cells, settings.by)))


def text_column(cells: pd.DataFrame, column: str) -> pd.Series:
    """A property as text, missing where it is absent. Bin 3 is "3", though gaps made it a float."""
    if column not in cells:
        return as_text(pd.Series(None, cells.index, object))
    values = cells[column]
    return as_text(values if values.dtype == "str" else values.convert_dtypes())


def boolean_column(cells: pd.DataFrame, column: str) -> np.ndarray:
    """A column of booleans that is true throughout if it is absent."""
    if column not in cells:
        return np.ones(len(cells), bool)
    if cells[column].isna().any() or not pd.api.types.is_bool_dtype(cells[column].infer_objects()):
        raise InputError(f"The cells' column {column} must be true or false in every row.")
    return cells[column].to_numpy(bool)
