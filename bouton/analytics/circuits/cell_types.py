"""Cells gathered by their types, and cells' names as they are shown."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def by_type(cells: pd.DataFrame, apart: Sequence[np.ndarray] = ()) -> tuple[np.ndarray, pd.Series]:
    """Number the types of some cells. A cell that has no type stands alone, under its name.

    Parameters
    ----------
    cells
        A row a cell, with `name`, `type` and `side`.
    apart
        Sets of rows that must not be gathered with others. A part of a type is named for its
        side, or its one cell, or its size.

    Returns
    -------
    Each cell's number, and the name for each number.

    Examples
    --------
    >>> cells = pd.DataFrame({"name": [*"abcd"], "type": [*"TTT", None], "side": [*"LLRL"]})
    >>> number, names = by_type(cells, apart=[np.array([0, 1])])
    >>> names[number].tolist()
    ['T (L)', 'T (L)', 'c', 'd']
    """
    kind, types = pd.factorize(cells["type"], sort=True)
    untyped = kind < 0
    kind[untyped] = len(types) + np.arange(untyped.sum())
    labels = pd.concat([pd.Series(types).astype("str"), cells["name"][untyped]], ignore_index=True)
    code = kind.copy()
    for rows in apart:
        code *= 2
        code[rows] += 1
    _, first, number = np.unique(code, return_index=True, return_inverse=True)
    labels = labels[kind[first]].reset_index(drop=True)
    for part in np.flatnonzero(np.bincount(number) < np.bincount(kind)[kind[first]]):
        whole = np.flatnonzero(kind == kind[first[part]])
        labels[part] = _part_name(labels[part], cells.iloc[whole], number[whole] == part)
    return number, labels


def _part_name(cell_type: str, whole: pd.DataFrame, inside: np.ndarray) -> str:
    name, side = whole[["name", "side"]].iloc[inside.argmax()]
    on_side = whole["side"].isin([side]).to_numpy() & (not pd.isna(side))
    if inside.sum() == 1 and not name.isdigit():
        return name
    if np.array_equal(on_side, inside):
        return f"{cell_type} ({side})"
    return f"{cell_type} ({name if inside.sum() == 1 else f'{inside.sum()} of {len(whole)}'})"


def shown(cells: pd.DataFrame) -> list[str]:
    """Each cell's name. A numeric id says nothing, so its type and side follow it."""
    labels = []
    for name, *facts in cells.reindex(columns=["name", "type", "side"]).to_numpy(object).tolist():
        known = ", ".join(str(fact) for fact in facts if not pd.isna(fact))
        labels.append(f"{name} ({known})" if known and name.isdigit() else name)
    return labels
