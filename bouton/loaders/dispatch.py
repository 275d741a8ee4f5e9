"""From a source to the format that claims it, and from there to tidy tables."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import pyarrow as pa
import pyarrow.parquet as pq

from bouton.errors import InputError
from bouton.loaders import formats, questions, recognise, recordings
from bouton.loaders.containers import archive, columnar, json_file
from bouton.loaders.containers.files import File, explaining
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import Table, key
from bouton.loaders.containers.workbook import Workbook
from bouton.loaders.edges import regions
from bouton.loaders.output import MARK, Output
from bouton.loaders.tidy import COLUMNS, Kind, Options, Reading
from bouton.text import listing, quoted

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
_SCRATCH = ".reading-"
_SPECIES = {"celegans": "worm", "drosophila": "fly", "dmelanogaster": "fly"}


def read(source: Any, options: Options, into: Path) -> Reading:
    """See `bouton.loaders.read`."""
    options = _checked(options)
    into.mkdir(parents=True, exist_ok=True)
    try:
        return _read(source, options, into)
    except InputError as error:
        is_file = isinstance(source, str | os.PathLike) and Path(source).is_file()
        if not is_file or Path(source).stat().st_size > questions.MOST_BYTES:
            raise
        refusal = error
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=into) as trial:
        raise questions.together(refusal, options, lambda o: _read(source, o, Path(trial)))


def _read(source: Any, options: Options, into: Path) -> Reading:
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

    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=into) as scratch:
        with Output(Path(scratch), options.species) as out:
            if isinstance(source, Path):
                with explaining(where):
                    file = File.at(source, where)
                    stored = _stored_kind(file, options)
                    _read_file(file, _as_stored(options) if stored else options, out)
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


def _as_stored(options: Options) -> Options:
    """A tidy table keeps its synapses, and its other columns raise no question again."""
    return replace(options, synapses=True, sum_over="*")


def _read_object(source: Any, where: str, options: Options, out: Output) -> None:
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


def _read_file(file: File, options: Options, out: Output) -> None:
    if found := formats.claiming(file, options):
        found.read(file, options, out)
    elif (file.members or file.is_tar) and not file.is_workbook:
        if "unpacked" in file.path.parts and any(p.startswith(_SCRATCH) for p in file.path.parts):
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
        _read_object(content, file.where, options, out)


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
        _read_file(opened.unpack(names[0], out.scratch / "unpacked"), options, out)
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
                _read_file(file, options, part)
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
