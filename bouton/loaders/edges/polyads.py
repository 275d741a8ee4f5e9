"""Rows that each list several postsynaptic cells, as a polyadic synapse has."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table
from bouton.loaders.vocabulary import worm


def _partners(cell: str) -> list[str]:
    parts = re.split(r"[,;]|(?<=[\d'\"])\s+(?=[\d'\"])", cell.strip("[]"))
    return [name for part in parts if (name := part.strip(" '\""))]


def _is_list(cell: str) -> bool:
    """A type's name may hold a comma, so a list has brackets, ids or worm cells."""
    if cell.startswith("[") and cell.endswith("]"):
        return re.match(r"\[\s*['\"\d]", cell) is not None
    parts = _partners(cell)
    known = (re.fullmatch(r"\d{4,}", p) or worm.neuron(p) or worm.other_cell(p) for p in parts)
    return len(parts) > 1 and all(known)


def one_partner_a_row(table: Table, post: str, notes: list[str]) -> Table:
    """The table with a row for each partner, if its first rows show lists in the column `post`."""
    if not any(map(_is_list, table.sample(post))):
        return table
    notes.append(f"A row with several cells in {post} counts in full for each of them.")

    def scan(wanted: list[str]) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
        for data, rows in table.scan(wanted):
            parsed, indices = values.each(
                Batch(table, data, rows), post, lambda c: _partners(c) or [""]
            )
            lists = pa.array(parsed, pa.list_(pa.string())).take(indices)
            source = lists.value_parent_indices().to_numpy()
            yield (
                data.take(source).set_column(wanted.index(post), post, lists.flatten()),
                rows[source],
            )

    return replace(table, scan=scan)
