"""What an analysis reads from outside its graph: other connectomes, and tables of matches.

A job's `OTHERS` names the options that hold them. Each is read as a source is, into Parquet tables
that need no server. A run records those tables with a checksum of their origin, so that a refresh
notices a change, a backup carries them, and they outlive the files from which they came.
"""

from __future__ import annotations

import dataclasses
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bouton import datasets, jobs
from bouton.errors import InputError
from bouton.files import checksum, expanded
from bouton.graph import runs
from bouton.pipeline.load import sources
from bouton.pipeline.run import checksums
from bouton.pipeline.run.others import words
from bouton.pipeline.run.others.workspaces import OtherWorkspace
from bouton.pipeline.workspace import tables
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log

if TYPE_CHECKING:
    from bouton.jobs._shared.reconstructions import Other

GONE = "%s is gone, so its kept tables are used. If it has moved, correct its path in bouton.toml"


def as_words(job: jobs.Job, given: dict[str, Any]) -> dict[str, Any]:
    """The keywords of a call from Python, with each open connectome as the path of its folder."""

    def word(other: Any) -> Any:
        if isinstance(other, list | tuple | set):
            return list(map(word, other))
        if isinstance(getattr(other, "workspace", None), Workspace):
            return other.workspace.root
        if getattr(other, "ndim", 0) > 1:
            raise InputError(
                f"A {type(other).__name__} cannot be followed by refresh. Save it, as with "
                "to_parquet(), and give the name of that file."
            )
        return other

    return given | {key: word(given[key]) for key in getattr(job, "OTHERS", {}) if key in given}


def located(workspace: Workspace, job: jobs.Job, parameters: Any) -> Any:
    """The parameters, with each other's files named as bouton.toml names those of sources."""
    changes: dict[str, Any] = {}
    for option in getattr(job, "OTHERS", {}):
        if given := getattr(parameters, option):
            found = tuple(words.located(workspace, word) for word in _listed(given))
            if "." in found:
                raise InputError(f"{workspace.root} is this very workspace. Name another one.")
            changes[option] = found[0] if isinstance(given, str) else found
    return dataclasses.replace(parameters, **changes) if changes else parameters


def changed_other(workspace: Workspace, run: runs.Run) -> str | None:
    """One of a run's others that is no longer as it was read. One that is gone has not changed."""
    for word, record in (run.others or {}).items():
        if _checksum(workspace, word) not in (None, record["checksum"]):
            return word
    return None


def warn_of_gone(workspace: Workspace, live: list[runs.Run]) -> None:
    """Name the others that can no longer be followed."""
    for word in dict.fromkeys(word for run in live for word in run.others or {}):
        if _is_gone(workspace, word):
            log.warning(GONE, word)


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
        from bouton.jobs._shared.reconstructions import Other

        now = _checksum(self.workspace, word)
        for name, record in self._kept:
            kept = {key: self.workspace.tables / file for key, file in record["tables"].items()}
            same = name == word and now in (None, record["checksum"])
            if same and all(map(tables.is_intact, kept.values())):
                if now is None:
                    log.warning(GONE, word)
                self._checksums[word] = record["checksum"]
                return Other(record["species"], kept)
        if now is None and kind == "table":
            raise InputError(f"The table of matches {word} does not exist.")
        if now is None:
            raise InputError(
                f"{word} is no file, workspace or dataset, or a file of it is missing. "
                "`bouton datasets` lists the datasets."
            )
        from bouton.pipeline.run.others import reading  # with the loaders and DuckDB

        self._checksums[word] = now
        read = reading.table if kind == "table" else reading.connectome
        return read(self.workspace.root, word, self._scratch)


def _listed(given: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else given or ()


def _is_gone(workspace: Workspace, word: str) -> bool:
    for file, _ in words.parts(word, workspace.root):
        path = workspace.root / expanded(file)
        is_dataset = not path.exists() and datasets.find(file)
        if not (path.is_file() or (path / "bouton.toml").is_file() or is_dataset):
            return True
    return False


def _checksum(workspace: Workspace, word: str) -> str | None:
    """Of all that the other's tables are made from, or None if a file of it is gone."""
    if _is_gone(workspace, word):
        return None
    origins: list[Any] = [checksums.of_folder("loaders"), checksums.of_folder("pipeline/load")]
    for file, sheet in words.parts(word, workspace.root):
        path = workspace.root / expanded(file)
        if path.is_file():
            origins += [checksum(path), sheet]
        elif path.is_dir():
            origins += OtherWorkspace(path).origin()
        elif dataset := datasets.find(file):
            origins.append(repr(dataset.files))
    return checksums.of_data(origins)
