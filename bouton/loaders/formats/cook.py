"""Cook et al. 2019's matrices: chemical and gap junction sheets for each sex."""

import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import matrices
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.workbook import Workbook
from bouton.loaders.output import Output
from bouton.loaders.table import key, listing
from bouton.loaders.tidy import Kind, Options

READS = Workbook

_SEXES = ("hermaphrodite", "male")
_NAMES_ROW = _NAMES_COLUMN = 2


def claims(book: Workbook, options: Options) -> bool:
    return all(book.has(f"{sex} chemical") for sex in _SEXES)


def read(book: Workbook, options: Options, out: Output) -> None:
    offered = [sheet for sheet in book.sheets if key(sheet).startswith(("herm", "male"))]
    wanted = key(options.sheet or "")
    if wanted in _SEXES:
        sheets = [s for s in offered if key(s) in (f"{wanted}chemical", f"{wanted}gapjnsymmetric")]
    elif not (sheets := [sheet for sheet in offered if key(sheet) == wanted]):
        raise InputError(
            f"{book.where} holds the connectomes of two sexes. Give --sheet hermaphrodite or "
            "--sheet male for one's chemical synapses and gap junctions, or name one sheet: "
            f"{listing(map(repr, offered))}."
        )
    sex = "male" if wanted.startswith("male") else "hermaphrodite"
    out.identify("Cook 2019 matrices", "worm", f"Cook 2019 {sex}")
    out.notes.append("Weights count serial sections of contact, and not synapses.")
    for sheet in sheets:
        _read_sheet(book, sheet, "gap_junctions" if "gap" in key(sheet) else "connections", out)


def _read_sheet(book: Workbook, sheet: str, kind: Kind, out: Output) -> None:
    rows, where = book.rows(sheet), book.place(sheet)
    # The names are repeated below the last row and after the last column, where they label nothing.
    header = rows[_NAMES_ROW]
    named = [row if row[_NAMES_COLUMN] or row is header else [""] * len(row) for row in rows]
    table = Grid.of(where, sheet, named).table(_NAMES_ROW, _NAMES_COLUMN)
    label, columns = table.header[0], [c for c in table.header if c not in table.unnamed]
    listed, found = matrices.entries(table, label, columns, "weight")
    pre = matrices.names(where, listed[label], out, "row", listed.rows)
    post = matrices.names(where, pa.array(columns), out, "column")
    matrices.connections(where, pre, post, found, kind, out)
