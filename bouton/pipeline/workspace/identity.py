"""Which database is a workspace's, and refusing any other.

The workspace and its database hold the same random identity: in .bouton/identity.json, and on
:Meta. They get it at the workspace's first write. The managed server's store lies in the
workspace, so it is always the right one; it is a user's own server that has to be checked.
"""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from bouton.errors import InputError, RefusedError
from bouton.files import write_atomically
from bouton.graph.address import MANAGED, Address
from bouton.graph.connection import Connection
from bouton.server.process import Server
from bouton.server.watch import folder_id

FILE = ".bouton/identity.json"
TABLE = re.compile(r"[0-9a-f]{32}\.parquet")
LEFTOVER = (
    "If NEO4J_URI is left over from other work, unset or correct it. To use that server from this "
    "workspace, run `bouton db attach`. Nothing was changed."
)


def _random() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Record:
    """What identity.json holds."""

    folder: str
    """Where the workspace was. If one with the same `workspace` is still there, this is a copy."""
    workspace: str = field(default_factory=_random)
    """Tells an open connectome that another workspace has taken its folder's name."""
    identity: str | None = None
    """The same as on :Meta. None before the first write."""
    server: str | None = None
    """Where the database was at the last write: "managed", or host, port and database."""

    @classmethod
    def read(cls, root: Path) -> "Record | None":
        try:
            stored = json.loads((root / FILE).read_bytes())
            return cls(**{key: stored[key] for key in cls.__match_args__})
        except (OSError, ValueError, TypeError, KeyError):
            return None


class Identity:
    """The checks between one workspace and the server that was chosen for it.

    The file is read for each check, so another process's `db attach` takes effect at once.
    """

    def __init__(self, root: Path, external: Address | None, managed: Server) -> None:
        self._root, self._external, self._managed = root, external, managed
        self._opened: str | None = None
        self._attaching = False
        self._runs: list[str] = []

    def create(self) -> None:
        """Give the workspace its file, and note if it has moved.

        One with tables but no file or store is from before identities, and used a server of the
        user's own. It gets its file once that has been recognised.
        """
        record = self._record()
        if record is None and (self._has_store() or not self._has_tables()):
            first = Record(str(self._root), server=MANAGED if self._has_store() else None)
            with suppress(FileExistsError), (self._root / FILE).open("x", encoding="utf-8") as file:
                json.dump(asdict(first), file)
        elif record and record.folder != str(self._root) and not self._is_copy(record):
            self._write(record)

    def require_server(self) -> None:
        """Refuse what can be told to be the wrong server without asking it."""
        record = self._record()
        if self._attaching:
            return
        if self._external is None:
            last = record and record.server
            unknown = not record and self._has_tables() and not self._managed.home.exists()
            if unknown or last not in (None, MANAGED):
                raise RefusedError(
                    f"The database of {self._root} is on a server of your own"
                    f"{f', last at {last}' if last else ''}. Set NEO4J_URI, or run `bouton db "
                    "attach` without it to move to a managed server. Nothing was changed."
                )
        elif not self.is_managed():
            if self.uses_managed():
                raise RefusedError(
                    f"{self._root} has a managed server of its own, but was told to use "
                    f"{self._external.uri}. {LEFTOVER}"
                )
            if record and record.server and self._is_copy(record):
                raise RefusedError(
                    f"{self._root} is a copy of {record.folder}, whose database it would change. "
                    "To share that database, run `bouton db attach`. To give the copy its own, do "
                    "so with another NEO4J_URI or none. Nothing was changed."
                )

    def uses_managed(self) -> bool:
        """Whether the workspace's database is the store in its own folder."""
        record = self._record()
        return record.server == MANAGED if record else self._has_store()

    def has_database(self) -> bool:
        """Whether the workspace has ever written to one."""
        record = self._record()
        return bool(record.server) if record else self._has_tables()

    def connected(self, graph: Connection) -> None:
        """Have `graph` make these checks whenever it reads :Meta."""
        graph.owner = self
        if self._external and self._record() is None and self._results():
            [[self._runs]] = graph.rows("MATCH (run:Run) RETURN collect(run.id)")

    def check(self, meta: dict[str, Any], *, unfinished: bool) -> None:
        """A folder that is no workspace yet may read any database."""
        if self.has_database() or (self._root / "bouton.toml").exists():
            self._require_ours(meta, unfinished)

    def claim(self, meta: dict[str, Any], *, unfinished: bool) -> str:
        self._require_ours(meta, unfinished)
        if self.is_managed():
            return self.claim_managed(_identity(meta))
        record = self._record() or Record(str(self._root))
        identity = _identity(meta) or (not self._attaching and record.identity) or _random()
        self._write(replace(record, identity=identity, server=self._place()))
        return identity

    def claim_managed(self, stored: str | None = None) -> str:
        """Make the managed server the workspace's, and return the identity for its :Meta."""
        record = self._record() or Record(str(self._root))
        if self._is_copy(record) or record.server not in (None, MANAGED):
            identity = _random()
        else:
            identity = record.identity or stored or _random()
        self._write(replace(record, identity=identity, server=MANAGED))
        return identity

    @contextmanager
    def attaching(self) -> Iterator[None]:
        """Accept whichever server was chosen, so that a write makes it the workspace's."""
        self._attaching, self._opened = True, None
        try:
            yield
        finally:
            self._attaching = False

    def _require_ours(self, meta: dict[str, Any], unfinished: bool) -> None:
        self.require_server()
        if self._attaching or self.is_managed():
            return
        record, theirs = self._record(), _identity(meta)
        is_empty = not (theirs or unfinished or "manifest" in meta)
        if record is None:  # from before identities, or with nothing in it yet
            ours = self._loaded(meta) if self._has_tables() else is_empty
        elif record.server is None:
            ours = is_empty
        elif theirs:
            ours = theirs == record.identity
        else:  # emptied, or the workspace's first write was cut short
            ours = record.server == self._place() and (is_empty or self._loaded(meta))
        if not ours:
            assert self._external
            holds = f" ({meta['dataset']})" if "dataset" in meta else ""
            what = "is empty, and is not" if is_empty else f"is another workspace's{holds}, and not"
            last = f", which was last at {record.server}" if record and record.server else ""
            raise RefusedError(
                f"The database at {self._external.uri} {what} that of {self._root}{last}. "
                f"{LEFTOVER}"
            )

    def _loaded(self, meta: dict[str, Any]) -> bool:
        """Whether the database was loaded from this workspace, to judge without an identity.

        Tables are named by their content, so two workspaces may have the same. Runs never are.
        """
        tables = TABLE.findall(str(meta.get("manifest", "")))
        here = all((self._root / ".bouton/tables" / name).exists() for name in tables)
        results = self._results() if self._record() is None else []
        return bool(tables) and here and (not results or any(r in self._runs for r in results))

    def _results(self) -> list[str]:
        return [file.stem for file in self._root.glob(".bouton/results/*.pickle")]

    def _record(self) -> Record | None:
        """A folder that was deleted may be begun anew, but another workspace there is refused."""
        record = Record.read(self._root)
        if record and self._opened not in (None, record.workspace):
            raise InputError(
                f"The workspace that was opened at {self._root} has been replaced by another. "
                "Open the one that you mean again."
            )
        self._opened = record.workspace if record else None
        return record

    def _write(self, record: Record) -> None:
        record = replace(record, folder=str(self._root))
        if record != Record.read(self._root):
            write_atomically(self._root / FILE, json.dumps(asdict(record)))

    def _is_copy(self, record: Record) -> bool:
        original = Record.read(Path(record.folder))
        related = original is not None and original.workspace == record.workspace
        return related and folder_id(record.folder) != folder_id(self._root)

    def is_managed(self) -> bool:
        """Also if NEO4J_URI names the workspace's managed server, as it may for other clients."""
        if self._external is None:
            return True
        local = re.fullmatch(r"(?:127\.0\.0\.1|localhost):(\d+)(?:/neo4j)?", self._place())
        return bool(local and self._has_store() and int(local[1]) == self._managed.port())

    def _place(self) -> str:
        assert self._external
        host = self._external.uri.partition("://")[2].partition("?")[0]
        return f"{host}/{self._external.database}" if self._external.database else host

    def _has_tables(self) -> bool:
        return any(self._root.glob(".bouton/tables/*"))

    def _has_store(self) -> bool:
        return any(self._managed.home.glob("data*"))


def _identity(meta: dict[str, Any]) -> str | None:
    return meta["identity"] if isinstance(meta.get("identity"), str) else None
