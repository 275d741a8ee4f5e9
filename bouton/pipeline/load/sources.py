"""From an entry of bouton.toml to a source's tidy tables."""

import dataclasses
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bouton import loaders
from bouton.errors import InputError
from bouton.files import checksum, expanded, move_durably, write_atomically
from bouton.pipeline.load import download
from bouton.pipeline.load.download import is_url
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.run import checksums
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.config import Entry
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.workspace.tables import keep
from bouton.progress import log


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


def file_of(workspace: Workspace, entry: Entry) -> Path:
    return workspace.root / expanded(entry["path"])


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
    with scratch(workspace) as folder:
        title = name(entry)
        if is_url(entry["path"]):
            file = download.download(entry["path"], folder)
        else:
            file = file_of(workspace, entry)
        if not file.is_file():
            problem = "is a folder; name its files" if file.is_dir() else "does not exist"
            raise InputError(f"{file} {problem}. Nothing was loaded.")
        content = checksum(file)
        key = checksums.of_data([title, content, options(entry), checksums.of_folder("loaders")])
        record = workspace.state / "readings" / f"{key[:32]}.json"
        if record.exists():
            source = Source(**json.loads(record.read_text(encoding="utf-8")))
            if at_hand(workspace, source):
                return source
        log.info("Reading %s", title)
        reading = loaders.read(file, _parse(entry), folder / "tidy")
        if checksum(file) != content:
            raise InputError(f"{file} changed while it was being read. Nothing was loaded.")
        source = _kept(workspace, reading, entry, content)
        write_atomically(record, json.dumps(dataclasses.asdict(source)))
        return source


def at_hand(workspace: Workspace, source: Source) -> bool:
    return all((workspace.tables / file).exists() for file in source.tables.values())


def save(workspace: Workspace, data: Any, given: Entry) -> tuple[list[Entry], list[str]]:
    """Make files of a DataFrame, array or graph, for refresh to read: their entries, and notes."""
    entries = []
    with scratch(workspace) as folder:
        reading = loaders.read(data, _parse(given | {"path": "The data"}), folder)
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


def _parse(entry: Entry) -> loaders.Options:
    given = options(entry)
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
        dataset=reading.dataset,
        tables={kind: keep(file, workspace.tables) for kind, file in reading.tables.items()},
        rows=rows,
        notes=reading.notes,
    )
