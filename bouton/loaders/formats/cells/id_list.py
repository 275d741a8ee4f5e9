"""A list of neurons: bare ids or names, in a column or on one line, or as a table's index."""

import re

import pyarrow as pa

from bouton.loaders import neurons
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.loaders.vocabulary import worm

READS = Table
RANK = 8


def _are_cells(sample: list[str]) -> bool:
    """Whether these are long ids, or names of a worm's cells, and all differ."""
    ids = all(re.fullmatch(r"\d{5,}", cell) for cell in sample)
    return bool(sample) and len(set(sample)) == len(sample) and (ids or worm.recognised(sample))


def _is_one_line(table: Table) -> bool:
    return not table.has_header and len(table.head) == 1 and len(table.header) > 3


def _column(table: Table, options: Options) -> str | None:
    first, filled = table.header[0], [column for column in table.header if table.sample(column)]
    if table.has_header and first in table.unnamed:
        if _are_cells(table.sample(first)):
            return first
        filled = filled[1:]
    if len(filled) != 1 or (table.has_header and _are_cells(filled)):
        return None
    told = options.kind is not None and not table.has_header
    return filled[0] if told or _are_cells(table.sample(filled[0])) else None


def claims(table: Table, options: Options) -> bool:
    if options.kind not in (None, "neurons", "cells") or options.pre or options.post or options.id:
        return False
    if _is_one_line(table):
        return _are_cells([cell for cell in table.head[0] if cell])
    return _column(table, options) is not None


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("list of neurons")
    if _is_one_line(table):
        cells = pa.array([values.trimmed(cell) for cell in table.head[0] if cell])
        table, column = Table.of(table.where, {"id": cells}, unit="column"), "id"
    else:
        column = _column(table, options) or ""
    neurons.read(table, column, out, complete=options.kind != "cells")
