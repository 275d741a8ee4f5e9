"""Matching by the user's table of the cells or types that correspond."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from bouton.analytics.compare.reconstruction import Reconstruction
from bouton.errors import InputError


def from_table(
    connectomes: Sequence[Reconstruction], table: pd.DataFrame, others: Sequence[pd.Series]
) -> list[pd.Series]:
    """Label each connectome's cells by their rows of `table`, and the rest by `others`."""
    table = _arranged(table, connectomes)
    links = []
    for row in table.itertuples(index=False):
        words = [(place, word) for place, word in enumerate(row) if word is not pd.NA]
        links += [(words[0], word) for word in words[1:]]
    named: list[dict[str, str]] = [{} for _ in connectomes]
    for group in joined_sets(links):
        first = min(place for place, _ in group)
        label = "+".join(sorted(word for place, word in group if place == first))
        for place, word in group:
            named[place][word] = label
    labels = []
    for each, label_of, column, rest in zip(connectomes, named, table.columns, others, strict=True):
        by_name, by_type = (
            each.text(key).map(label_of).astype("string") for key in ("name", "type")
        )
        if by_name.isna().all() and by_type.isna().all():
            raise InputError(
                f"The column {column} of the table of matches has no name or type of {each.label}. "
                "Its columns go in the order of the connectomes."
            )
        # A cell does not join its namesake, if the table has given that one another partner.
        labels.append(by_name.fillna(by_type).fillna(rest.mask(rest.isin(list(label_of.values())))))
    return labels


def _arranged(table: pd.DataFrame, connectomes: Sequence[Reconstruction]) -> pd.DataFrame:
    """A column of text for each connectome, in their order.

    Columns that bear the connectomes' labels are taken by those. A header of cells is a row.
    """
    header = [str(column) for column in table.columns]
    labels = [each.label.casefold() for each in connectomes]
    folded = [word.casefold() for word in header]
    if set(labels) <= set(folded):
        return table.iloc[:, [folded.index(label) for label in labels]].astype("string")
    if len(header) != len(connectomes):
        raise InputError(
            f"The table of matches has the columns {', '.join(header)}. It needs just one for each "
            f"connectome, in order, or columns named {' and '.join(labels)}."
        )
    rows = table.astype("string").to_numpy(object).tolist()
    if any(
        each.text(key).isin([word]).any()
        for word, each in zip(header, connectomes, strict=True)
        for key in ("name", "type")
    ):
        rows.insert(0, header)
    return pd.DataFrame(rows, columns=header, dtype="string")


def joined_sets(links: list[tuple[Any, Any]]) -> list[set]:
    """The sets of things that these pairs join, directly or through others."""
    if not links:
        return []
    import networkx as nx

    return list(nx.connected_components(nx.Graph(links)))
