"""A table of the cells or types that correspond between connectomes."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders.columns import ids, names, values
from bouton.loaders.containers.files import File, explaining
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import Batch
from bouton.loaders.vocabulary import worm

NO_PARTNER = {"", "-", "\u2013", "\u2014", "?", *values.MISSING}
"""Taken as names, these would join all the rows that have them into one group."""


def read(path: Path) -> pa.Table:
    """The named columns of a file's table, with cells spelled as a load spells them."""
    where = path.name
    with explaining(where):
        opened = File.at(path, where).only_table()
        table = next(opened.tables()) if isinstance(opened, Grid) else opened
        columns = [column for column in table.header if column not in table.unnamed]
        if len(set(columns)) < len(columns):
            raise InputError(f"{where} needs a header that gives each column a name of its own.")
        parts = [
            pa.table({column: _names(batch, column) for column in columns})
            for batch in table.batches(columns)
        ]
    if not parts:
        raise InputError(f"{where} has no rows below its header.")
    return pa.concat_tables(parts)


def _names(batch: Batch, column: str) -> pa.Array:
    def name(cell: str) -> str | None:
        return None if cell in NO_PARTNER else worm.spelling(ids.exact(names.checked(cell)))

    found = values.labels(batch, column, name)
    is_id = values.matches(found, r"\d{1,18}")
    numbers = found.filter(is_id).cast(pa.int64()).to_numpy()
    if (index := ids.rounded(numbers)) is not None:
        raise batch.error(np.flatnonzero(is_id)[index], column, ids.lost(numbers[index]))
    return found
