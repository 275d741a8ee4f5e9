"""From an entry of bouton.toml to a source's tidy tables."""

import dataclasses
import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bouton import loaders
from bouton.datasets.catalogue import suggestion
from bouton.errors import InputError
from bouton.files import checksum, expanded, move_durably, write_atomically
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.sources import download, named
from bouton.pipeline.load.sources.download import is_url
from bouton.pipeline.run import checksums
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.config import Entry
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.workspace.tables import keep
from bouton.progress import log

ONE_TABLE = re.compile(r"\.(csv|tsv|txt|parquet|feather)(\.(gz|bz2|zst))?$", re.IGNORECASE)


def location(workspace: Workspace, given: str | os.PathLike[str]) -> str:
    """How bouton.toml names a file: from the workspace if it is inside, so that both can move."""
    if is_url(str(given)):
        return str(given)
    path = expanded(given)
    if not path.exists() and (workspace.root / path).exists():
        path = workspace.root / path
    path = path.parent.resolve() / path.name  # a link such as latest.csv stays a link
    inside = path.is_relative_to(workspace.root)
    return (path.relative_to(workspace.root) if inside else path).as_posix()


def name(entry: Entry) -> str:
    """What the graph calls a source. A URL's password or token stays out of it."""
    place = entry.get("path")
    if not isinstance(place, str):
        raise InputError('Each [[sources]] of bouton.toml needs a line such as path = "edges.csv".')
    if is_url(place):
        place = download.name(place)
    return f"{place} [{entry['sheet']}]" if "sheet" in entry else place


def listed(workspace: Workspace) -> dict[str, Entry]:
    """The sources of bouton.toml, by name."""
    entries = config.read(workspace.config).get("sources", [])
    names = [name(entry) for entry in entries]
    if twice := [each for each in names if names.count(each) > 1]:
        raise InputError(f"{workspace.config} lists {twice[0]} twice.")
    return dict(zip(names, entries, strict=True))


def entries_for(
    workspace: Workspace, given: str | os.PathLike[str], options: Entry, *, alone: bool
) -> list[Entry]:
    """The entry for a file or a URL, or one for each file of a dataset."""
    dataset = named.find(workspace, given)
    found = named.entries(dataset) if dataset else [{"path": location(workspace, given)}]
    # --sheet is for another file than a plain table, and would be in this one's name.
    others = {key: value for key, value in options.items() if key != "sheet"}
    return [
        entry | (others if not alone and ONE_TABLE.search(entry["path"]) else options)
        for entry in found
    ]


def file_of(workspace: Workspace, entry: Entry) -> Path:
    return named.path(entry) if "dataset" in entry else workspace.root / expanded(entry["path"])


def is_large(workspace: Workspace, entry: Entry) -> bool:
    """Whether reading it takes a second or more."""
    file = file_of(workspace, entry)
    return not is_url(entry["path"]) and file.is_file() and file.stat().st_size > 10e6


def is_gone(workspace: Workspace, entry: Entry | None) -> bool:
    return bool(entry and not is_url(entry["path"]) and not file_of(workspace, entry).exists())


def options(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if key != "path"}


@contextmanager
def scratch(workspace: Workspace) -> Iterator[Path]:
    (workspace.state / "scratch").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=workspace.state / "scratch") as folder:
        yield Path(folder)


def read(workspace: Workspace, entry: Entry) -> Source:
    """The source as it is now. Content that was read before, in the same way, is not read again."""
    title = name(entry)
    if {"dataset", "sha256"} <= entry.keys() and (
        source := _read_before(workspace, entry, entry["sha256"])
    ):
        return source  # A dataset's file is then not needed, and so not downloaded.
    with scratch(workspace) as folder:
        if "dataset" in entry:
            file = named.fetch(entry)
        elif is_url(entry["path"]):
            file = download.download(entry["path"], folder)
        else:
            file = file_of(workspace, entry)
        if not file.is_file():
            problem = "is a folder; name its files" if file.is_dir() else "does not exist"
            raise InputError(f"{file} {problem}.{suggestion(file.name)} Nothing was loaded.")
        content = checksum(file)
        if source := _read_before(workspace, entry, content):
            return source
        log.info("Reading %s", title)
        reading = loaders.read(file, how_to_read(entry), folder / "tidy")
        if checksum(file) != content:
            raise InputError(f"{file} changed while it was being read. Nothing was loaded.")
        source = _kept(workspace, reading, entry, content)
        write_atomically(_record(workspace, entry, content), json.dumps(dataclasses.asdict(source)))
        return source


def _record(workspace: Workspace, entry: Entry, content: str) -> Path:
    """The file that remembers how this content was read, with these options and this code."""
    key = checksums.of_data([name(entry), content, options(entry), checksums.of_folder("loaders")])
    return workspace.state / "readings" / f"{key[:32]}.json"


def _read_before(workspace: Workspace, entry: Entry, content: str) -> Source | None:
    if not (record := _record(workspace, entry, content)).exists():
        return None
    source = Source(**json.loads(record.read_text(encoding="utf-8")))
    return source if at_hand(workspace, source) else None


def at_hand(workspace: Workspace, source: Source) -> bool:
    return all((workspace.tables / file).exists() for file in source.tables.values())


def save(workspace: Workspace, data: Any, given: Entry) -> tuple[list[Entry], list[str]]:
    """Make files of a DataFrame, array or graph, for refresh to read: their entries, and notes."""
    entries = []
    with scratch(workspace) as folder:
        reading = loaders.read(data, how_to_read(given | {"path": "The data"}), folder)
        shared: Entry = {key: given[key] for key in ("add", "prefer", "synapses") if key in given}
        if reading.species:
            shared["species"] = reading.species
        for kind, file in reading.tables.items():
            path = workspace.saved / f"{kind}-{checksum(file)[:12]}.parquet"
            workspace.saved.mkdir(exist_ok=True)
            move_durably(file, path)
            entries.append({"path": location(workspace, path), "kind": kind, **shared})
    return entries, reading.notes


def discard_unlisted(workspace: Workspace, files: set[Path]) -> None:
    """Delete the files that `save` made for a load that did not take them."""
    for file in files - {file_of(workspace, entry) for entry in listed(workspace).values()}:
        file.unlink()


def how_to_read(entry: Entry) -> loaders.Options:
    """The options with which an entry's file is read."""
    given = options(entry)
    if "dataset" in entry:
        given = {key: value for key, value in given.items() if key not in named.KEYS}
        given.setdefault("species", named.listed(entry)[0].species)
    for flag in ("add", "prefer"):
        if not isinstance(given.pop(flag, False), bool):
            raise InputError(f"{name(entry)}: {flag} is true or false.")
    return config.parse(loaders.Options, given, name(entry))


def _kept(workspace: Workspace, reading: loaders.Reading, entry: Entry, content: str) -> Source:
    import pyarrow.parquet as pq

    rows = {str(kind): pq.read_metadata(file).num_rows for kind, file in reading.tables.items()}
    return Source(
        name=name(entry),
        options=options(entry),
        checksum=content,
        format=reading.format,
        species=reading.species,
        dataset=("dataset" in entry and named.listed(entry)[0].connectome) or reading.dataset,
        tables={kind: keep(file, workspace.tables) for kind, file in reading.tables.items()},
        rows=rows,
        notes=reading.notes,
    )
