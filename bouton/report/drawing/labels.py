"""Cells' names in figures. A numeric id says nothing, so it comes with its type and side."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from bouton.analytics.circuits.cell_types import shown

LAST_DIGITS = 6


def described(names: Iterable[str], cells: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each name, with the `type` and `side` that `cells` gives it, if any."""
    table = pd.DataFrame({"name": list(names)}, dtype=object)
    if cells is not None:
        facts = cells.reindex(columns=["name", "type", "side"])
        facts = facts[facts["name"].isin(table["name"])].drop_duplicates("name")
        table = table.merge(facts.astype(object), how="left")
    return table.reindex(columns=["name", "type", "side"])


def full_labels(names: Iterable[str], cells: pd.DataFrame | None) -> list[str]:
    """Each name whole, with an id's type and side after it."""
    return shown(described(names, cells))


def short_labels(names: Iterable[str], cells: pd.DataFrame | None) -> list[str]:
    """For where there is little room: an id's type and side, and then its last digits.

    Examples
    --------
    >>> cells = pd.DataFrame({"name": ["720575940602398473"], "type": "DA1_lPN", "side": "left"})
    >>> short_labels(["720575940602398473", "720575940600000001", "AVAL"], cells)
    ['DA1_lPN left …398473', '…000001', 'AVAL']
    """
    rows = described(names, cells).to_numpy(object).tolist()
    endings = Counter(name[-LAST_DIGITS:] for name in {name for name, *_ in rows})
    labels = []
    for name, *facts in rows:
        shorten = len(name) > LAST_DIGITS + 2 and endings[name[-LAST_DIGITS:]] == 1
        words = [str(fact) for fact in facts if pd.notna(fact)]
        words.append(f"…{name[-LAST_DIGITS:]}" if shorten else name)
        labels.append(" ".join(words) if name.isdigit() else name)
    return labels
