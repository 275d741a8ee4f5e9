"""Matrices with labelled rows and columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import edges
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Kind


@dataclass
class Entries:
    """The entries of a matrix that are not 0, by the places of their row and column."""

    row: np.ndarray
    column: np.ndarray
    value: np.ndarray


def entries(table: Table, label: str, columns: list[str], what: str) -> tuple[Batch, Entries]:
    """The column of labels and the entries of a table of numbers, where a blank is 0."""
    if not columns:
        raise InputError(f"{table.where} is no matrix: it has only the column {label}.")
    labels, rows, found, start = [], [], [], 0
    for batch in table.batches([label, *columns]):
        cells = _numbers(batch, columns, what)
        column, row = np.nonzero(cells)
        found.append((row + start, column, cells[column, row]))
        labels.append(batch.data.select([label]))
        rows.append(batch.rows)
        start += len(batch)
    listed = Batch(table, pa.concat_batches(labels), np.concatenate(rows))
    return listed, Entries(*map(np.concatenate, zip(*found, strict=True)))


def _numbers(batch: Batch, columns: list[str], what: str) -> np.ndarray:
    """Columns by rows. They are parsed as one, and apart only to find a bad cell."""
    arrays = batch.data.select(columns).columns
    if len({array.type for array in arrays}) == 1:
        joined = pa.record_batch({"all": pa.concat_arrays(arrays)})
        try:
            as_one = Batch(batch.table, joined, np.tile(batch.rows, len(columns)))
            return values.amounts(as_one, "all", what, True).reshape(len(columns), -1)
        except InputError:
            pass
    return np.stack([values.amounts(batch, column, what, True) for column in columns])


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


def connections(
    where: str, pre: pa.Array, post: pa.Array, found: Entries, kind: Kind, out: Output
) -> None:
    """Write a matrix whose rows are presynaptic. Cells with no connection are kept too."""
    out.describe({"name": pa.concat_arrays([pre, post])})
    if not len(found.row):
        raise InputError(f"{where} holds no connection: every entry is 0.")
    columns = {"pre": pre.take(found.row), "post": post.take(found.column), "weight": found.value}
    layout = edges.Layout(kind=kind, pre="pre", post="post", weight="weight")
    edges.read(Table.of(where, columns, found.row + 1), layout, out)
