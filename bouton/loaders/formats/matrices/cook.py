"""Cook et al. 2019's matrices: chemical and gap junction sheets for each sex."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import matrices
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import key
from bouton.loaders.containers.workbook import Workbook
from bouton.loaders.output import Output
from bouton.loaders.tidy import Kind, Options
from bouton.text import listing

READS = Workbook

_SEXES = ("hermaphrodite", "male")


def claims(book: Workbook, options: Options) -> bool:
    sexes = sum(book.has(f"{sex} chemical") for sex in _SEXES)
    return sexes == 2 or (sexes == 1 and any("gapjn" in key(sheet) for sheet in book.sheets))


def read(book: Workbook, options: Options, out: Output) -> None:
    offered = [sheet for sheet in book.sheets if key(sheet).startswith(("herm", "male"))]
    wanted = key(options.sheet or "")
    if wanted in _SEXES:
        # As first published, the gap junctions' sheets have `herm` for `hermaphrodite`.
        own = [sheet for sheet in offered if key(sheet).startswith(wanted[:4])]
        sheets = [sheet for sheet in own if key(sheet).endswith(("chemical", "jnsymmetric"))]
        if len(sheets) == 1:
            sheets += [sheet for sheet in own if key(sheet).endswith("asymmetric")]
    else:
        sheets = [sheet for sheet in offered if key(sheet) == wanted]
    if not sheets:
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
    top, left = _first_with_names(rows), _first_with_names(zip(*rows, strict=True))
    if top is None or left is None:
        raise InputError(f"{where} has no row and column of cell names.")
    # The names are repeated below the last row and after the last column, where they label nothing.
    header = rows[top]
    named = [row if row[left] or row is header else [""] * len(row) for row in rows]
    table = Grid.of(where, sheet, named).table(top, left)
    label, columns = table.header[0], [c for c in table.header if c not in table.unnamed]
    listed, found = matrices.entries(table, label, columns, "weight")
    pre = matrices.names(where, listed[label], out, "row", listed.rows)
    post = matrices.names(where, pa.array(columns), out, "column")
    matrices.connections(where, pre, post, found, kind, out)


def _first_with_names(lines: Iterable[Sequence[str]]) -> int | None:
    """The first row or column that is mostly names. Those before it hold a few group headings."""
    for index, line in enumerate(lines):
        if 2 * sum(cell[:1].isalpha() for cell in line) > len(line):
            return index
    return None
