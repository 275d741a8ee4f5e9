"""What an analysis reads from outside its graph: other connectomes, and tables of matches.

A job's `OTHERS` names the options that hold them. Each is read as a source is, into Parquet tables
that need no server. A run records those tables with a checksum of their origin, so that a refresh
notices a change, a backup carries them, and they outlive the files from which they came.
"""

from __future__ import annotations

import dataclasses
import re
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bouton import jobs
from bouton.errors import InputError
from bouton.files import checksum, expanded
from bouton.graph import runs
from bouton.graph.element_types import CONNECTS_TO, GAP_JUNCTION, SEGMENT
from bouton.pipeline.load import sources
from bouton.pipeline.run import checksums
from bouton.pipeline.workspace import config, tables
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log

if TYPE_CHECKING:
    from bouton.datasets import Dataset
    from bouton.jobs._others import Other

KINDS = {"cells": SEGMENT, "connections": CONNECTS_TO, "gap_junctions": GAP_JUNCTION}


def located(workspace: Workspace, job: jobs.Job, parameters: Any) -> Any:
    """The parameters, with each other's files named as bouton.toml names those of sources."""
    changes: dict[str, Any] = {}
    for option in getattr(job, "OTHERS", {}):
        if given := getattr(parameters, option):
            words = tuple(_located(workspace, word) for word in _listed(given))
            changes[option] = words[0] if isinstance(given, str) else words
    return dataclasses.replace(parameters, **changes) if changes else parameters


def changed_other(workspace: Workspace, run: runs.Run) -> str | None:
    """One of a run's others that is no longer as it was read. One that is gone has not changed."""
    for word, record in (run.others or {}).items():
        if _checksum(workspace, word) not in (None, record["checksum"]):
            return word
    return None


def tables_of(run: runs.Run) -> set[str]:
    """The workspace's tables that a run's others need."""
    return {file for record in (run.others or {}).values() for file in record["tables"].values()}


class Others:
    """The others of one analysis, by the words that name them.

    New tables wait in a scratch folder until a run keeps them.
    """

    def __init__(self, workspace: Workspace, job: jobs.Job, parameters: Any) -> None:
        self.workspace, self._scratch = workspace, Path(tempfile.mkdtemp(prefix="bouton-"))
        weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        live = runs.live(workspace.graph)
        self._kept = [item for run in live[::-1] for item in (run.others or {}).items()]
        self._checksums: dict[str, str] = {}
        self.found: dict[str, Other] = {
            word: self._other(word, kind)
            for option, kind in getattr(job, "OTHERS", {}).items()
            for word in _listed(getattr(parameters, option))
        }

    def keep(self) -> dict[str, Any]:
        """Put the tables in the workspace, and return the record for a run."""
        record = {}
        for word, other in self.found.items():
            for file in other.tables.values():
                if not tables.is_intact(self.workspace.tables / file.name):
                    with sources.scratch(self.workspace) as folder:
                        tables.keep(shutil.copyfile(file, folder / "copy"), self.workspace.tables)
            record[word] = {
                "checksum": self._checksums[word],
                "species": other.species,
                "tables": {kind: file.name for kind, file in other.tables.items()},
            }
        return record

    def _other(self, word: str, kind: str) -> Other:
        from bouton.jobs._others import Other

        now = _checksum(self.workspace, word)
        for name, record in self._kept:
            kept = {key: self.workspace.tables / file for key, file in record["tables"].items()}
            same = name == word and now in (None, record["checksum"])
            if same and all(map(tables.is_intact, kept.values())):
                if now is None:
                    log.warning("%s is gone, so the tables that were kept of it are used", word)
                self._checksums[word] = record["checksum"]
                return Other(_label(word), record["species"], kept)
        if now is None:
            raise InputError(
                f"{word} is no file, workspace or dataset, or a file of it is missing. "
                "`bouton datasets` lists the datasets."
            )
        self._checksums[word], scratch = now, self._scratch
        if kind == "table":
            from bouton.loaders import matches

            table = matches.read(self.workspace.root / word)
            return Other(word, None, {"table": _saved(table, scratch)})
        return Other(_label(word), *_connectome(self.workspace, word, scratch))


def _listed(given: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else given or ()


def _parts(word: str, *folders: Path) -> Iterator[tuple[str, str | None]]:
    """Split `edges.xlsx#male+neurons.csv` into files and their sheets. A real name is not split."""

    def exists(name: str) -> bool:
        with suppress(OSError):  # such as a name that is too long
            return any((folder / expanded(name)).exists() for folder in folders)
        return False

    pieces = word.split("+")
    while pieces:
        joined = ["+".join(pieces[:count]) for count in range(len(pieces), 0, -1)]
        part = next((j for j in joined if exists(j) or _is_sheet(j, exists)), joined[-1])
        pieces = pieces[part.count("+") + 1 :]
        file, _, sheet = (part, "", "") if exists(part) or "#" not in part else part.rpartition("#")
        yield file, sheet or None


def _is_sheet(text: str, exists: Any) -> bool:
    file, _, sheet = text.rpartition("#")
    return bool(file) and "+" not in sheet and exists(file)


def _located(workspace: Workspace, word: str) -> str:
    if sources.is_url(word):
        raise InputError("An address cannot be compared with. Download its file, and name that.")
    parts = []
    for file, sheet in _parts(word, Path(), workspace.root):
        there = expanded(file).exists() or (workspace.root / file).exists()
        if there or not _dataset(file):
            whole = expanded(file).resolve() if Path(file).name in ("", "..") else file
            file = sources.location(workspace, whole)
        parts.append(f"{file}#{sheet}" if sheet else file)
    return "+".join(parts)


def _label(word: str) -> str:
    """The sheet, or else the first file's name without its extensions."""
    file, _, sheet = word.partition("+")[0].partition("#")
    return sheet or re.sub(r"(\.[A-Za-z]\w*)+$", "", Path(file).name) or "other"


def _dataset(name: str) -> Dataset | None:
    from bouton import datasets

    return datasets.find(name)


def _checksum(workspace: Workspace, word: str) -> str | None:
    """Of all that the other's tables are made from, or None if a file of it is gone."""
    origins: list[Any] = [checksums.of_folder("loaders"), checksums.of_folder("pipeline/load")]
    for file, sheet in _parts(word, workspace.root):
        path = workspace.root / expanded(file)
        if path.is_file():
            origins += [checksum(path), sheet]
        elif (path / "bouton.toml").is_file():
            other = Workspace(path, "managed", read_only=True)
            for entry in sources.listed(other).values():
                if sources.is_gone(other, entry):
                    return None
                local = sources.file_of(other, entry)
                origins += [entry, checksum(local) if local.is_file() else None]
            origins += [result.name for result in _polarity_results(other)]
        elif not path.exists() and (dataset := _dataset(file)):
            origins.append(repr(dataset.files))
        else:
            return None
    return checksums.of_data(origins)


def _polarity_results(other: Workspace) -> list[Path]:
    """The file in which a workspace keeps the signs that its graph has, if there is one."""
    if "polarity" not in config.read(other.config):
        return []
    found = []
    for file in other.result("").parent.glob("*.zip"):
        with zipfile.ZipFile(file) as archive, archive.open("result.json") as described:
            if b"bouton.analytics.polarity.result" in described.read(200):
                found.append(file)
    return sorted(found, key=lambda file: file.stat().st_mtime)[-1:]


def _connectome(
    workspace: Workspace, word: str, scratch: Path
) -> tuple[str | None, dict[str, Path]]:
    """Read and merge an other's sources as a load would. Return its species and its tables."""
    from bouton import datasets
    from bouton.pipeline.load import conflicts, tidy
    from bouton.pipeline.load.compose import compose
    from bouton.pipeline.run import stored

    read, found = [], {}
    for file, sheet in _parts(word, workspace.root):
        path = workspace.root / expanded(file)
        reader = Workspace(path if path.is_dir() else workspace.root, "managed", read_only=True)
        reader.state, reader.tables = scratch, scratch / "tables"
        entries: list[config.Entry] = [{"path": file, **({"sheet": sheet} if sheet else {})}]
        if path.is_dir():
            entries = list(sources.listed(reader).values())
            for result in _polarity_results(Workspace(path, "managed", read_only=True)):
                found["signs"] = _saved(stored.load(result).table[["pre", "post", "sign"]], scratch)
        elif not path.exists():
            entries = [
                {"path": str(local), **config.entry(options)}
                for local, options in datasets.files(file)
            ]
        try:
            read += [sources.read(reader, entry) for entry in entries]
        except InputError as error:
            message = str(error).replace("--sheet ", f"{path.name}#")
            if re.search(r" --\w", message):
                message += " To give such options, load it into a workspace and compare with that."
            raise InputError(message.replace(" Nothing was loaded.", "")) from error
    with tidy.opened(reader, read) as opened:
        conflicts.check(opened, read)
        manifest = compose(opened, [])
    for kind, element in KINDS.items():
        if str(element) in manifest.tables:
            found[kind] = reader.tables / manifest.tables[str(element)]
    if "connections" not in found:
        raise InputError(
            f"{word} holds no chemical connections. Join the files of one connectome with a +, as "
            "in edges.csv+neurons.csv."
        )
    return manifest.as_meta()["species"], found


def _saved(table: Any, scratch: Path) -> Path:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table(table), scratch / "table.parquet")
    return scratch / "tables" / tables.keep(scratch / "table.parquet", scratch / "tables")
