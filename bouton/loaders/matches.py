"""A table of the cells or types that correspond between connectomes."""

from pathlib import Path

import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders.columns import values
from bouton.loaders.containers.files import File, explaining
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.workbook import Workbook


def read(path: Path) -> pa.Table:
    """The named columns of a file's first table, as text. The first row is the header."""
    where = path.name
    with explaining(where):
        opened = File.at(path, where).open()
        if isinstance(opened, Workbook):
            opened = opened.grid(opened.sheets[0])
        table = opened.table(0) if isinstance(opened, Grid) else opened
        columns = [column for column in table.header if column not in table.unnamed]
        parts = [
            pa.table({column: values.text(batch, column) for column in columns})
            for batch in table.batches(columns)
        ]
    if not parts:
        raise InputError(f"{where} has no rows below its header.")
    return pa.concat_tables(parts)
