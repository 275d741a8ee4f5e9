"""Arrays that were pulled from the graph, kept on disk for as long as it stays as it is.

They lie in a folder that is named for the graph's state: Neo4j's number of the last commit, and
the start of the server's process. The number alone would not do, since a restored or copied store
counts on from an earlier one. But a store is only ever exchanged while its server is stopped.
"""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import psutil

from bouton.errors import ServerError
from bouton.graph import commits
from bouton.graph.connection import Connection
from bouton.graph.element_types import overlap

T = TypeVar("T")
Arrays = dict[str, Any]
"""NumPy arrays and DataFrames, by name."""

SERVER_START = """
CALL dbms.queryJmx('java.lang:type=Runtime') YIELD attributes
RETURN attributes.StartTime.value, attributes.Name.value
"""
MOST_ENTRIES, MOST_BYTES = 100, 3 << 30
"""Beyond either, what was used longest ago is deleted."""
SPARE_BYTES = 1 << 30
"""Nothing is kept that would leave less of the disk than this, since a full one halts Neo4j."""


class Kept:
    """What was read from one graph. With no `folder`, it is kept only while this object lives."""

    def __init__(self, graph: Connection, folder: Path | None = None) -> None:
        self._graph, self._folder = graph, folder
        self._temporary: tempfile.TemporaryDirectory | None = None
        self._state: str | None = None
        """The graph's state when last checked, or None if the server does not tell it."""
        self._revision, self._server, self._depth = "", "", 0
        self._latest: tuple[object, Any] | None = None
        self._others: object = None
        """While bouton writes, what tells of others' commits since the last check."""
        self._declared, self._written = 0, set[str]()

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Check once whether the graph has changed, for all that is read within."""
        if not self._depth:
            self._check()
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def state(self) -> str | None:
        """Text that stays the same just as long as the graph does, if the server tells it."""
        with self.checked():
            return self._state

    def has(self, key: object) -> bool:
        """Whether `arrays` has something under this key."""
        with self.checked():
            return bool(self._state) and self._entry(key).exists()

    def arrays(self, key: object, reads: set[str], pull: Callable[[], Arrays]) -> Arrays:
        """What `pull` gives, from disk if it was kept under `key`. The caller may change it.

        `reads` names the labels, types and properties on which it depends, as a job's does.
        """
        with self.checked():
            if not (found := self.get(key)):
                self.put(key, reads, found := pull())
            return found

    def get(self, key: object) -> Arrays:
        """What was kept under `key`, or nothing."""
        with self.checked(), suppress(OSError, ValueError, EOFError):  # absent, or being deleted
            return _load(self._entry(key)) if self._state else {}
        return {}

    def is_current(self) -> bool:
        """Whether nobody has committed since the present `checked` began."""
        return bool(self._state) and self._graph.revision() == self._revision

    def put(self, key: object, reads: set[str], found: Arrays) -> None:
        """Keep arrays that were pulled within the present `checked`, if they are still current."""
        if self.is_current():
            with suppress(OSError):
                _save(self._entry(key), reads, found)
                _trim(self._entry(key))

    def in_memory(self, key: object, make: Callable[[], T]) -> T:
        """The latest thing made, until the key or the graph changes. It must not be changed."""
        with self.checked():
            if not (self._state and self._latest and self._latest[0] == (self._state, key)):
                self._latest = None
                self._latest = (self._state, key), make()
            return self._latest[1]

    @contextmanager
    def across_writes(self) -> Iterator[None]:
        """Within this, arrays outlast the commits that `writing` declares not to touch them."""
        self._others, self._state = object(), None
        self._check()
        try:
            yield
            with suppress(ServerError):  # the writes are done, whatever became of the server
                self._check()
        finally:
            self._others = None

    @contextmanager
    def writing(self, writes: Iterable[str] = ()) -> Iterator[None]:
        """Declare all that the commits within change beyond runs and locks, as a job does."""
        before, declared = self._graph.commits, self._declared
        yield
        self._written.update(writes)
        self._declared = declared + self._graph.commits - before

    def _check(self) -> None:
        earlier, server = self._state, self._server
        self._revision = self._graph.revision()
        try:
            self._server = repr([list(row) for row in self._graph.rows(SERVER_START)])
        except ServerError:  # not every server allows the question
            self._server = "[]"
        known = self._revision and self._server != "[]"
        self._state = _digest([self._revision, self._server, _installation()]) if known else None
        if self._others is None or self._state == earlier:
            return
        others = commits.by_others(self._graph)
        only_declared = others == self._others and self._declared == self._graph.commits
        if earlier and self._state and server == self._server and only_declared:
            with suppress(OSError):
                _carry(self._root / earlier, self._root / self._state, self._written)
        if self._graph.revision() != self._revision:
            others = object()  # it may count a commit that the state does not
        self._others, self._declared, self._written = others, self._graph.commits, set()

    @property
    def _root(self) -> Path:
        if self._folder and self._folder.parent.is_dir():
            return self._folder
        self._temporary = self._temporary or tempfile.TemporaryDirectory(
            prefix="bouton-", ignore_cleanup_errors=True
        )
        return Path(self._temporary.name)

    def _entry(self, key: object) -> Path:
        return self._root / str(self._state) / _digest(key)

    def close(self) -> None:
        """Let go of the memory, and of any temporary folder."""
        if self._temporary:
            self._temporary.cleanup()
        self._temporary = self._latest = None


def _digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=16).hexdigest()


@cache
def _installation() -> str:
    """Other code may pull or infer differently, and a power cut may leave a file incomplete."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"))
    return _digest([psutil.boot_time(), *(file.stat().st_mtime_ns for file in files)])


def _load(entry: Path) -> Arrays:
    import numpy as np
    from pyarrow import feather

    found = {}
    for file in map(entry.joinpath, json.loads((entry / "index.json").read_bytes())["files"]):
        if file.suffix == ".npy":
            found[file.stem] = np.asarray(np.load(file, mmap_mode="c"))  # copied when written to
        else:
            found[file.stem] = feather.read_feather(file).copy()
    with suppress(OSError):
        os.utime(entry)
    return found


def _save(entry: Path, reads: set[str], found: Arrays) -> None:
    import numpy as np
    from pyarrow import feather

    tables = [each for each in found.values() if not isinstance(each, np.ndarray)]
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    size = sum(getattr(each, "nbytes", 0) for each in found.values())
    if not all(map(_is_plain, tables)) or shutil.disk_usage(entry.parent).free < size + SPARE_BYTES:
        return
    (draft := entry.with_name(f"draft-{secrets.token_hex(8)}")).mkdir()
    try:
        for name, value in found.items():
            if isinstance(value, np.ndarray):
                np.save(draft / f"{name}.npy", value)
            else:
                feather.write_feather(value, draft / f"{name}.arrow", compression="uncompressed")
        index = {"files": [file.name for file in draft.iterdir()], "reads": sorted(reads)}
        (draft / "index.json").write_text(json.dumps(index))
        shutil.rmtree(entry, ignore_errors=True)
        draft.rename(entry)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _is_plain(table: Any) -> bool:
    """Whether Arrow gives the table back just as it is, which it does not with mixed values."""
    mixed = [column.dropna() for _, column in table.items() if column.dtype == object]
    return all(set(map(type, column)) in ({str}, {bool}, set()) for column in mixed)


def _trim(newest: Path) -> None:
    """Delete what belongs to other states of the graph, and what is beyond the limits."""
    for state in newest.parent.parent.iterdir():
        if state != newest.parent:
            shutil.rmtree(state, ignore_errors=True)
    size = 0
    entries = sorted(newest.parent.iterdir(), key=lambda entry: -entry.stat().st_mtime)
    for place, entry in enumerate(entries):
        size += sum(file.stat().st_size for file in entry.iterdir())
        if entry != newest and (place >= MOST_ENTRIES or size > MOST_BYTES):
            shutil.rmtree(entry, ignore_errors=True)


def _carry(old: Path, new: Path, written: set[str]) -> None:
    """Move on the entries that read nothing of what was written."""
    entries = list(old.iterdir())
    new.mkdir(mode=0o700, exist_ok=True)
    for entry in entries:
        with suppress(OSError, ValueError):
            reads = json.loads((entry / "index.json").read_bytes())["reads"]
            if not overlap(reads, written):
                entry.rename(new / entry.name)
    shutil.rmtree(old, ignore_errors=True)
