"""Merging neighbouring rows that share a key."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table


class Groups:
    """Sorted rows, in groups that share their keys."""

    def __init__(self, *keys: np.ndarray) -> None:
        self.is_first = np.zeros(len(keys[0]), bool)
        self.is_first[:1] = True
        for column in keys:
            self.is_first[1:] |= column[1:] != column[:-1]
        self.starts = np.flatnonzero(self.is_first)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def of_row(self) -> np.ndarray:
        """The group that each row is in."""
        return np.cumsum(self.is_first) - 1

    def sum(self, column: np.ndarray) -> np.ndarray:
        """Each group's total."""
        return np.bincount(self.of_row, column, len(self))

    def first(self, where: np.ndarray) -> pa.Array:
        """Each group's first row at which `where` is true, or null."""
        size = len(where)
        found = np.minimum.reduceat(np.where(where, np.arange(size), size), self.starts)
        return pa.array(found, mask=found == size)

    def agreed(self, column: pa.Array) -> tuple[pa.Array, np.ndarray]:
        """The value that each group's rows agree on, blanks aside, and the rows that differ."""
        if len(self) == len(column):
            return column, np.zeros(len(column), bool)
        merged = column.take(self.first(values.mask(column.is_valid())))
        differs = values.mask(pc.not_equal(column, merged.take(self.of_row)))
        return values.blanked(merged, self.sum(differs) > 0), differs


def grouped(columns: Mapping[str, pa.Array], keys: Sequence[str]) -> tuple[np.ndarray, Groups]:
    """The order that sorts rows by their keys, and the groups in that order."""
    order = pc.sort_indices(
        pa.table({k: columns[k] for k in keys}), [(k, "ascending") for k in keys]
    )
    coded = [columns[k].take(order).dictionary_encode().indices.to_numpy() for k in keys]
    return order.to_numpy(), Groups(*coded)


def unique(
    columns: Mapping[str, pa.Array],
    keys: Sequence[str],
    table: Table,
    rows: np.ndarray,
    notes: list[str],
    hint: str = "Keep one of them.",
) -> pa.Table:
    """One row for each key, in order. Rows that share a key must not contradict each other."""
    order, groups = grouped(columns, keys)
    merged = {}
    for name, column in columns.items():
        column = column.take(order)
        merged[name], differs = groups.agreed(column)
        if differs.any():
            later = differs.argmax()
            earlier = groups.first(values.mask(column.is_valid()))[groups.of_row[later]].as_py()
            subject = " and ".join(str(columns[k][order[later]]) for k in keys)
            raise table.error(
                rows[order[later]],
                name,
                f"{subject} has {column[later]} here and {column[earlier]} "
                f"in {table.unit} {rows[order[earlier]]}. {hint}",
            )
    if repeats := len(order) - len(groups):
        notes.append(f"Merged {repeats:,} rows repeating an earlier {' and '.join(keys)}.")
    return pa.table(merged)
