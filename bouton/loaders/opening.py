"""Opening a file, an archive, a workbook or a Python value, as far as a table or a format."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import formats, recognise
from bouton.loaders.containers import archive, columnar, json_file
from bouton.loaders.containers.files import File, explaining
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import Table
from bouton.loaders.containers.workbook import Workbook
from bouton.loaders.edges import regions
from bouton.loaders.output import Output
from bouton.loaders.tidy import Kind, Options
from bouton.text import listing, quoted

SCRATCH = ".reading-"
"""How the name of a folder starts in which a source is unpacked and read."""


def read_object(source: Any, where: str, options: Options, out: Output) -> None:
    """Read a DataFrame, an Arrow table, a graph or a matrix."""
    if isinstance(source, pa.Table):
        recognise.read_table(Table.of(where, source), options, out)
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        recognise.read_table(columnar.frame(source), options, out)
    elif found := formats.claiming(source, options):
        found.read(source, options, out)
    else:
        raise InputError(
            f"{where} cannot be loaded. Give a path, a DataFrame, a NetworkX graph, "
            "or a matrix with its names as (matrix, names)."
        )


def read_file(file: File, options: Options, out: Output) -> None:
    """Read a file, or the files in it."""
    if found := formats.claiming(file, options):
        found.read(file, options, out)
    elif (file.members or file.is_tar) and not file.is_workbook:
        if "unpacked" in file.path.parts and any(p.startswith(SCRATCH) for p in file.path.parts):
            raise InputError(f"{file.where} is an archive within an archive. Unpack it first.")
        with archive.opened(file) as opened:
            _read_archive(opened, options, out)
    elif isinstance(
        content := json_file.content(file) if json_file.is_json(file) else file.open(), Workbook
    ):
        _read_workbook(content, options, out)
    elif isinstance(content, Grid):
        recognise.read_grid(content, options, out)
    elif isinstance(content, Table):
        recognise.read_table(content, options, out)
    else:
        read_object(content, file.where, options, out)


def _read_workbook(book: Workbook, options: Options, out: Output) -> None:
    if found := formats.claiming(book, options):
        book.opened.clear()
        found.read(book, options, out)
        read = [sheet for sheet in book.sheets if sheet in book.opened]
    else:
        grid = _choose_sheet(book, options)
        recognise.read_grid(grid, options, out)
        read = [grid.name]
    if others := [repr(sheet) for sheet in book.sheets if sheet not in read]:
        sheets = f"sheet{'s' * (len(read) > 1)} {listing(map(repr, read))}"
        out.notes.append(f"Read the {sheets}, and not {listing(others, 30)}.")


def _choose_sheet(book: Workbook, options: Options) -> Grid:
    """The sheet that was named, or the only one that could be loaded."""
    if options.sheet or len(book.sheets) == 1:
        return book.grid(options.sheet or book.sheets[0])
    grids = [grid for grid in map(book.grid, book.sheets) if any(map(any, grid.head))]
    if not grids:
        raise InputError(f"{book.where} has only empty sheets.")
    # A sheet of notes has no row with several cells, or only a few.
    tables = [grid for grid in grids if recognise.may_be_table(grid, options)] or grids
    if len(tables) > 1:
        raise InputError(
            f"{book.where} has several sheets, {listing((repr(g.name) for g in tables), 30)}. "
            f"Name one with --sheet, as in --sheet {quoted(tables[0].name)}."
        )
    return tables[0]


def _read_archive(opened: archive.Archive, options: Options, out: Output) -> None:
    names = opened.matching(options.sheet) if options.sheet else opened.names
    if len(opened.names) == 1 and not names:
        names = opened.names  # --sheet is then for the workbook inside.
    elif len(names) == 1:
        options = replace(options, sheet=None)
    if len(names) == 1:
        read_file(opened.unpack(names[0], out.scratch / "unpacked"), options, out)
        if others := [name for name in opened.names if name not in names]:
            out.notes.append(f"Read {names[0]}, and not {listing(others)}.")
    elif options.sheet or not names or not _read_together(opened, options, out):
        if not opened.names:
            raise InputError(f"{opened.where} holds no files to load.")
        raise InputError(
            f"{opened.where} holds {listing(opened.names, 30)}. "
            f"Name one with --sheet, as in --sheet {quoted(opened.names[0])}."
        )


def _read_together(opened: archive.Archive, options: Options, out: Output) -> bool:
    """Read all files, if they are different tables of one connectome. Say whether they are."""
    tables: dict[Kind, Path] = {}
    for number, name in enumerate(opened.names):
        scratch = out.scratch / str(number)
        try:
            file = opened.unpack(name, scratch / "unpacked")
            with Output(scratch, options.species) as part, explaining(file.where):
                read_file(file, options, part)
        except InputError:
            return False
        reading = part.reading
        out.identify("archive of several tables", reading.species, reading.dataset)
        if reading.species not in (None, out.reading.species):
            return False
        out.notes.append(f"Read {name} as {reading.format}.")
        out.notes += reading.notes
        out.explain({f"{Path(name).name}: {c}": role for c, role in reading.roles.items()})
        for kind, path in reading.tables.items():
            if kind not in tables:
                tables[kind] = path
            elif kind == "connections" and regions.join(tables[kind], path):
                out.notes.append(
                    "Two files give the same synapses, in total and by region. They count once."
                )
            else:
                return False
    out.reading.tables |= tables
    return True
