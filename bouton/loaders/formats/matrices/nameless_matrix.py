"""A square table of numbers with no column of names: bare, or with names in its header alone."""

import re

import numpy as np
import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import matrices
from bouton.loaders.columns import values
from bouton.loaders.containers.grid import HEAD_ROWS
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table
RANK = 7

_WIDEST_EDGE_LIST = 6


def claims(table: Table, options: Options) -> bool:
    if options.kind not in (None, "matrix", "connections", "gap_junctions") or options.id:
        return False
    if options.post or options.weight or options.pre not in (None, "rows", "columns"):
        return False
    width, rows = len(_columns(table)), len(table.head)
    cells = [cell for row in table.head[:10] for cell in row[:200] if cell]
    if width < 2 or not cells or not all(map(values.is_number, cells)):
        return False
    if table.has_header and any(map(values.is_number, table.header)) and not table.typed:
        return False  # The first row is data, and the table is offered again without a header.
    if not (rows in (width, width + 1) or HEAD_ROWS / 2 <= rows < width):
        return False
    # So few rows and columns could be an edge list, unless the diagonal is empty.
    hollow = not any(
        re.match("[^eE]*[1-9]", row[i]) for i, row in enumerate(table.head[-width:]) if row[i:]
    )
    symmetric = table.head == [list(column) for column in zip(*table.head, strict=False)]
    told = options.kind == "matrix" or bool(options.pre) or (symmetric and bool(options.kind))
    return told or width > _WIDEST_EDGE_LIST or (width > 3 and rows == width and hollow)


def _columns(table: Table) -> list[str]:
    """The columns, without the empty one that a separator at the end of each row makes."""
    last = table.header[-1]
    return table.header[:-1] if last in table.unnamed and not table.sample(last) else table.header


def _are_labels(across: pa.Array, down: pa.Array) -> bool:
    """Whether the first row and the first column hold the same ids, and not weights."""
    ids = across.to_pylist()
    return ids == down.to_pylist() and len(set(ids)) == len(ids) > 2 and all(map(str.isdigit, ids))


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("adjacency matrix")
    columns, batch = _columns(table), table.whole()
    size, names = len(columns), pa.array(columns) if table.has_header else None
    first_row = pa.concat_arrays([values.as_text(batch[column][:1]) for column in columns])
    rest = np.arange(len(batch)) > 0
    if names is None and len(batch) == size + 1:
        names, batch = first_row, batch.only(rest)
    elif names is None and _are_labels(first_row[1:], values.as_text(batch[columns[0]])[1:]):
        names, batch, columns = first_row[1:], batch.only(rest), columns[1:]
    if len(batch) != len(columns):
        raise InputError(
            f"{table.where} has {len(batch):,} rows of {len(columns):,} numbers. A matrix that is "
            "not square needs names in its first row and first column."
        )
    if names is None:
        names = pa.array(np.arange(size))
        out.notes.append("The matrix has no names, so its cells are numbered from 0.")
    else:
        out.notes.append("The first row names the cells, and the rows are taken in its order.")
    cells = matrices.numbers(batch, columns, "weight", signed=True)
    column, row = np.nonzero(cells)
    labels = matrices.names(table.where, names, out, "column")
    out.explain(dict.fromkeys(columns, "column of the matrix"))
    found = matrices.Entries(row, column, cells[column, row])
    matrices.read(table.where, table.name, (labels, labels), found, options, out)
