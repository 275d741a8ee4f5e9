"""From a source to the format that claims it, and from there to tidy tables."""

import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import pyarrow as pa
import pyarrow.parquet as pq

from bouton.errors import InputError
from bouton.loaders import formats, recordings
from bouton.loaders.columns import values
from bouton.loaders.containers import archive, columnar
from bouton.loaders.containers.files import File, explaining
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import Table, key, listing
from bouton.loaders.containers.workbook import Workbook
from bouton.loaders.output import MARK, Output
from bouton.loaders.tidy import COLUMNS, Kind, Options, Reading

_KINDS = {
    **{key(kind): kind for kind in COLUMNS},
    **{key(kind).removesuffix("s"): kind for kind in COLUMNS},
    "edges": "connections",
    "matrix": "matrix",
}
_WIRING = {"connections": "chemical connection", "gap_junctions": "gap junction"}
_OTHER_WIRING: dict[str | None, tuple[Kind, ...]] = {
    "connections": ("gap_junctions",),
    "gap_junctions": ("connections", "synapses", "signs"),
}
_SPECIES = {"celegans": "worm", "drosophila": "fly", "dmelanogaster": "fly"}


def read(source: Any, options: Options, into: Path) -> Reading:
    """See `bouton.loaders.read`."""
    options = _checked(options)
    into.mkdir(parents=True, exist_ok=True)
    stored = None
    if isinstance(source, str | os.PathLike):
        source = Path(source)
        if not source.is_file():
            problem = "is a folder. Name the files in it" if source.is_dir() else "does not exist"
            raise InputError(f"{source} {problem}.")
        with explaining(source.name):
            if recordings.claims(source, options):
                return recordings.read(source, options, into)
    elif options.kind == "recordings":
        raise InputError("A recording is loaded from a file. Save it as CSV or .npz first.")
    where = source.name if isinstance(source, Path) else f"The {type(source).__name__}"

    with tempfile.TemporaryDirectory(prefix=".reading-", dir=into) as scratch:
        with Output(Path(scratch), options.species) as out:
            if isinstance(source, Path):
                with explaining(where):
                    file = File.at(source, where)
                    stored = _stored_kind(file, options)
                    _read_file(file, replace(options, synapses=True) if stored else options, out)
            else:
                _read_object(source, where, options, out)
        reading = out.reading
        _keep_one_wiring(reading, options.kind, where)
        tables = {k: path for k, path in reading.tables.items() if stored in (None, k)}
        if not tables:
            raise InputError(" ".join([f"{where} holds nothing to load.", *reading.notes]))
        reading.tables = {
            k: tables[k].replace(into / tables[k].name) for k in COLUMNS if k in tables
        }
    if options.synapses and "connections" in tables and "synapses" not in tables:
        reading.notes.append(
            "No synapse nodes were made: the rows are not synapses with positions."
        )
    return reading


def _checked(options: Options) -> Options:
    if options.kind and key(options.kind) not in _KINDS:
        kinds = listing(dict.fromkeys(_KINDS.values()))
        raise InputError(f"--as {options.kind} is not a kind of file. Use one of {kinds}.")
    species = options.species and _SPECIES.get(key(options.species), options.species.lower())
    return replace(options, kind=options.kind and _KINDS[key(options.kind)], species=species)


def _keep_one_wiring(reading: Reading, kind: str | None, where: str) -> None:
    """A source says itself which rows are chemical and which electrical. --as takes one sort."""
    others = _OTHER_WIRING.get(kind, ())
    if not others or others[0] not in reading.tables:
        return
    count = pq.read_metadata(reading.tables[others[0]]).num_rows
    found = f"{count:,} {_WIRING[others[0]]}{'s' * (count > 1)}"
    if kind not in reading.tables:
        raise InputError(f"{where} holds {found}, and none for --as {kind}. Nothing was loaded.")
    reading.tables = {k: path for k, path in reading.tables.items() if k not in others}
    reading.notes.append(
        f"Left out {found}. For both kinds, remove this file's `kind` in bouton.toml and refresh."
    )


def _stored_kind(file: File, options: Options) -> Kind | None:
    """The kind of a tidy table that is read again as what it is. It then gives itself alone."""
    if not (options.kind and file.start.startswith(b"PAR1")):
        return None
    mark = (pq.read_metadata(file.path).metadata or {}).get(MARK, b"").decode()
    return cast(Kind, mark) if mark == options.kind else None


def _read_object(source: Any, where: str, options: Options, out: Output) -> None:
    if isinstance(source, pa.Table):
        _read_table([Table.of(where, source)], options, out)
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        _read_table([columnar.frame(source)], options, out)
    elif found := formats.claiming(source, options):
        found.read(source, options, out)
    else:
        raise InputError(
            f"{where} cannot be loaded. Give a path, a DataFrame, a NetworkX graph, "
            "or a matrix with its names as (matrix, names)."
        )


def _read_file(file: File, options: Options, out: Output) -> None:
    if found := formats.claiming(file, options):
        found.read(file, options, out)
    elif (file.members or file.is_tar) and not file.is_workbook:
        if file.path.is_relative_to(out.scratch):
            raise InputError(f"{file.where} is an archive within an archive. Unpack it first.")
        unpack = archive.from_tar if file.is_tar else archive.from_zip
        path = unpack(file.path, file.where, options.sheet, out.scratch)
        _read_file(File.at(path, f"{path.name} in {file.where}"), replace(options, sheet=None), out)
    elif isinstance(content := file.open(), Workbook):
        _read_workbook(content, options, out)
    else:
        _read_table(
            [content] if isinstance(content, Table) else _tables(content, options), options, out
        )


def _read_workbook(book: Workbook, options: Options, out: Output) -> None:
    if found := formats.claiming(book, options):
        found.read(book, options, out)
        return
    sheets = [options.sheet] if options.sheet else book.sheets
    grids = [
        grid
        for sheet in sheets
        if any(map(any, (grid := book.grid(sheet)).head)) or len(sheets) == 1
    ]
    known = [g for g in grids if any(formats.claiming(t, options) for t in _tables(g, options))]
    if len(choices := known or grids) != 1:
        names = listing(repr(grid.name) for grid in choices) or "which are all empty"
        raise InputError(f"{book.where} has several sheets, {names}. Name one with --sheet.")
    if others := [repr(sheet) for sheet in sheets if book.find(sheet) != choices[0].name]:
        out.notes.append(f"Read the sheet {choices[0].name!r}, and not {listing(others)}.")
    _read_table(_tables(choices[0], options), options, out)


def _tables(grid: Grid, options: Options) -> list[Table]:
    """The ways to see a grid as a table. Naming both ends by number says it has no header."""
    tables = list(grid.tables())
    ends = (options.pre or "", options.post or "")
    if all(re.fullmatch(r"column\d+", end) for end in ends) and not tables[0].has(*ends):
        return [grid.table(None)]
    return tables


def _read_table(candidates: Iterable[Table], options: Options, out: Output) -> None:
    tables = list(candidates)
    for table in tables:
        if found := formats.claiming(table, options):
            found.read(table, options, out)
            return
    table = tables[0]
    for column in (options.pre, options.post, options.weight, options.id):
        if column:
            table.need(column)
    if any(map(values.is_number, table.header)):
        raise InputError(
            f"{table.where} seems to have no header: it starts with {listing(table.header, 4)}. "
            "Add one, or give --pre column1 --post column2 --weight column3. "
            "A matrix needs names in its first row and first column."
        )
    wanted = f"how to read {options.kind} from it" if options.kind else "what it holds"
    raise InputError(
        f"The header of {table.where} does not show {wanted}: {listing(table.header, 30)}. "
        "Name the columns of connections with --pre, --post and --weight, "
        "or the cells' column with --id, and the kind of table with --as."
    )
