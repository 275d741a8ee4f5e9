"""Reading one source: its options are checked, and its tables appear whole or not at all."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import pyarrow.parquet as pq

from bouton.errors import InputError
from bouton.loaders import questions, recordings
from bouton.loaders.containers.files import File, explaining
from bouton.loaders.containers.table import key
from bouton.loaders.opening import SCRATCH, read_file, read_object
from bouton.loaders.output import MARK, Output
from bouton.loaders.tidy import COLUMNS, Kind, Options, Reading
from bouton.text import listing, plural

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
    try:
        return _read(source, options, into)
    except InputError as error:
        is_file = isinstance(source, str | os.PathLike) and Path(source).is_file()
        if not is_file or Path(source).stat().st_size > questions.MOST_BYTES:
            raise
        refusal = error
    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=into) as trial:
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

    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=into) as scratch:
        with Output(Path(scratch), options.species) as out:
            if isinstance(source, Path):
                with explaining(where):
                    file = File.at(source, where)
                    stored = _stored_kind(file, options)
                    read_file(file, _as_stored(options) if stored else options, out)
            else:
                read_object(source, where, options, out)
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
    found = plural(count, _WIRING[others[0]])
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
