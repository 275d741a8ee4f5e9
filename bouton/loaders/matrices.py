"""Matrices with labelled rows and columns."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import edges
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table, concatenated
from bouton.loaders.edges import kinds
from bouton.loaders.output import Output
from bouton.loaders.tidy import Kind, Options
from bouton.loaders.vocabulary import worm

MOST_MEASURED = 20
"""A matrix that signs more connections than this is likelier a prediction, so bouton asks."""


@dataclass
class Entries:
    """The entries of a matrix that are not 0, by the places of their row and column."""

    row: np.ndarray
    column: np.ndarray
    value: np.ndarray

    def where(self, keep: np.ndarray) -> "Entries":
        """The entries for which `keep` is true."""
        return Entries(self.row[keep], self.column[keep], self.value[keep])

    def transposed(self) -> "Entries":
        """The entries with rows and columns exchanged."""
        return Entries(self.column, self.row, self.value)


def entries(
    table: Table, label: str, columns: list[str], what: str, *, signed: bool = False
) -> tuple[Batch, Entries]:
    """The column of labels and the entries of a table of numbers, where a blank is 0."""
    if not columns:
        raise InputError(f"{table.where} is no matrix: it has only the column {label}.")
    labels, rows, found, start = [], [], [], 0
    for batch in table.batches([label, *columns]):
        cells = numbers(batch, columns, what, signed)
        column, row = np.nonzero(cells)
        found.append((row + start, column, cells[column, row]))
        labels.append(batch.data.select([label]))
        rows.append(batch.rows)
        start += len(batch)
    listed = Batch(table, concatenated(labels), np.concatenate(rows))
    return listed, Entries(*map(np.concatenate, zip(*found, strict=True)))


def numbers(batch: Batch, columns: list[str], what: str, signed: bool) -> np.ndarray:
    """Columns by rows. They are parsed as one, and apart only to find a bad cell."""
    amounts = partial(values.amounts, what=what, blank_is_zero=True, signed=signed)
    arrays = batch.data.select(columns).columns
    if len({array.type for array in arrays}) == 1:
        joined = pa.record_batch({"all": pa.concat_arrays(arrays)})
        try:
            as_one = Batch(batch.table, joined, np.tile(batch.rows, len(columns)))
            return amounts(as_one, "all").reshape(len(columns), -1)
        except InputError:
            pass
    return np.stack([amounts(batch, column) for column in columns])


def names(where: str, labels: Any, out: Output, unit: str, rows: Any = None) -> pa.Array:
    """The labels of a matrix's rows or columns, which must differ from each other."""
    table = Table.of(where, {"label": labels}, rows, unit=unit)
    listed = np.arange(1, len(labels) + 1) if rows is None else rows
    found = out.names.read(Batch(table, pa.record_batch({"label": labels}), listed), "label")
    first: dict[str, Any] = {}
    for name, place in zip(found.to_pylist(), listed, strict=True):
        if first.setdefault(name, place) != place:
            raise InputError(
                f"{where}: {name} labels both {unit} {first[name]} and {unit} {place}."
            )
    return found


def read(
    where: str,
    name: str,
    labels: tuple[pa.Array, pa.Array],
    found: Entries,
    options: Options,
    out: Output,
) -> None:
    """Write a matrix of which only its `name` and its numbers tell what it holds.

    `labels` names its rows and its columns.
    """
    if options.pre not in (None, "rows", "columns"):
        raise InputError(f"{where} is a matrix, so give --pre rows or --pre columns.")
    pre, post = labels
    side = options.pre or "rows"
    out.notes.append(f"Read a {len(pre):,} by {len(post):,} matrix, its {side} as presynaptic.")
    if side == "columns":
        pre, post, found = post, pre, found.transposed()
    place = {cell: index for index, cell in enumerate(pre.to_pylist())}
    as_row = np.array([place.get(cell, -1) for cell in post.to_pylist()], np.int64)
    found = _without_diagonal_marks(found, as_row, out)
    if kinds.all_electrical(where, name, options):
        connections(where, pre, post, found, "gap_junctions", out)
        return
    if options.kind != "connections" and _is_symmetric(found, as_row):
        raise kinds.symmetric(where)
    if not options.pre and out.reading.species == "worm":
        senders, receivers = (_muscles(cells) for cells in (pre, post))
        if senders[found.row].sum() > 2 * receivers[found.column].sum():
            raise which_side(where, "has muscles among its rows that would be presynaptic")
    if not (found.value < 0).any():
        options = replace(options, signs=None)
    elif not options.signs:
        if len(found.value) > MOST_MEASURED or re.search("predict|infer", name.lower()):
            raise InputError(
                f"{where} has negative entries. To read them as signs, {values.ASK_SIGNS}"
            )
        options = replace(options, signs="measured")
    connections(where, pre, post, found, "connections", out, options)


def which_side(where: str, reason: str) -> InputError:
    """The error that asks whether a matrix's rows or its columns are presynaptic."""
    return InputError(
        f"{where} {reason}. Give --pre columns if its columns are presynaptic, or --pre rows."
    )


def _muscles(cells: pa.Array) -> np.ndarray:
    return np.array([worm.other_cell(cell) == "muscle" for cell in cells.to_pylist()])


def _without_diagonal_marks(found: Entries, as_row: np.ndarray, out: Output) -> Entries:
    """Drop a diagonal that is filled with one negative number. Tell of any other such number."""
    diagonal = found.row == as_row[found.column]
    filled = np.unique(found.value[diagonal])
    if len(filled) != 1 or not 1 < diagonal.sum() == (as_row >= 0).sum():
        return found
    if filled[0] < 0 and not (found.value[~diagonal] < 0).any():
        out.notes.append(f"Left out the diagonal, which is marked with {filled[0]:g}.")
        return found.where(~diagonal)
    out.notes.append(f"The diagonal is all {filled[0]:g}, so each cell connects to itself.")
    return found


def _is_symmetric(found: Entries, as_row: np.ndarray) -> bool:
    """Whether four in five entries off the diagonal, and several, equal their mirror image."""
    off = found.where(found.row != as_row[found.column])
    if len(off.row) < 4:
        return False
    size = max(off.row.max(), as_row.max()) + 2
    row, column = off.row.astype(np.int64) + 1, as_row[off.column] + 1
    _, one, other = np.intersect1d(row * size + column, column * size + row, return_indices=True)
    return bool(np.sum(off.value[one] == off.value[other]) >= 0.8 * len(row))


def connections(
    where: str,
    pre: pa.Array,
    post: pa.Array,
    found: Entries,
    kind: Kind,
    out: Output,
    options: Options | None = None,
) -> None:
    """Write a matrix whose rows are presynaptic. Cells with no connection are kept too."""
    out.describe({"name": pa.concat_arrays([pre, post])})
    if not len(found.row):
        raise InputError(f"{where} holds no connection: every entry is 0.")
    if not (options and options.signs) and (negative := found.value < 0).any():
        entry = found.where(negative)
        raise InputError(
            f"{where}, row {pre[entry.row[0]]}, column {post[entry.column[0]]}: "
            f"the weight {entry.value[0]:g} is negative."
        )
    columns = {"pre": pre.take(found.row), "post": post.take(found.column), "weight": found.value}
    layout = edges.Layout(kind=kind, pre="pre", post="post", weight="weight")
    layout.options = Options(signs=options.signs if options else None, repeats="sum")
    edges.read(Table.of(where, columns, found.row + 1), layout, out, explain=False)
