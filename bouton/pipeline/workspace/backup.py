"""Writing a workspace and its database to one file.

The managed server's store is copied while it is stopped. Any other database is read in Cypher.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from itertools import count
from pathlib import Path

from bouton.errors import BoutonError, BusyError, InputError
from bouton.files import expanded
from bouton.graph import lock, meta
from bouton.pipeline.run import checksums
from bouton.pipeline.workspace import archive, url_secrets
from bouton.pipeline.workspace.folder import Workspace, patience
from bouton.progress import log, track

STORE = ("data/databases/neo4j", "data/transactions/neo4j")
"""The accounts, with their passwords, are in other folders."""
FILES = (".bouton/tables/*.parquet", f"sources/*-{'[0-9a-f]' * 12}.parquet")
"""Both are named by their content."""
ATTEMPTS = 3


def backup(workspace: Workspace, file: Path | None) -> Path:
    """Write `file`, or a new file in that folder or in the workspace's. Return its path."""
    workspace.require()
    with workspace.locked():
        file = _destination(workspace, file)
        (_through_cypher if workspace.external_server else _of_store)(workspace, file)
    return file


def has_store(workspace: Workspace) -> bool:
    with workspace.server.exclusive():
        workspace.server.finish_swap()
        return (workspace.server.home / STORE[0]).exists()


def _destination(workspace: Workspace, given: Path | None) -> Path:
    place = expanded(given or workspace.state / "backups").resolve()
    if given and not place.is_dir():
        archive.require_free(place)
        return place
    stem = f"{workspace.root.name}-{datetime.now():%Y-%m-%dT%H%M%S}"
    names = (place / f"{stem}{f'-{number}' if number > 1 else ''}.bouton" for number in count(1))
    return next(name for name in names if not name.exists())


@contextmanager
def _creating(workspace: Workspace, file: Path) -> Iterator[archive.Archive]:
    # Workspaces of one name may share a folder of backups, so a draft is named by the whole path.
    draft = file.with_name(f".{checksums.of_data(str(workspace.root))[:16]}.bouton.partial")
    with archive.creating(file, draft) as output:
        config = workspace.config.read_bytes() if workspace.config.exists() else b""
        output.zip.writestr("bouton.toml", url_secrets.without(workspace.root, config))
        for table in sorted(table for each in FILES for table in workspace.root.glob(each)):
            output.zip.write(table, table.relative_to(workspace.root).as_posix())
        yield output


def _of_store(workspace: Workspace, file: Path) -> None:
    """A store that crashed is copied with its logs, and recovers when it is restored."""
    if not has_store(workspace):
        raise InputError(f"{workspace.root} has no database yet, so there is nothing to back up.")
    home = workspace.server.home
    file.parent.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(file.parent).free
    if free < 1e6 + sum(part.stat().st_size for part in home.glob(f"{STORE[0]}/*.db")) / 20:
        raise BoutonError(f"{file.parent} has {free / 1e6:,.0f} MB free: too little for a backup.")
    with workspace.stopped(), _creating(workspace, file) as output:
        parts = [part for folder in STORE for part in (home / folder).rglob("*") if part.is_file()]
        for part in track(sorted(parts), "Copying the store"):
            output.add(part, part.relative_to(home).as_posix())


def _through_cypher(workspace: Workspace, file: Path) -> None:
    from bouton.graph.bulk import dump

    graph = workspace.graph
    found = meta.read(graph, restoring=graph.writer is not None)
    found.require_ours()
    if not found.properties:
        raise InputError("The database is empty, so there is nothing to back up.")
    with nullcontext() if graph.writer else lock.writing(graph, patience()):
        for attempt in range(1, ATTEMPTS + 1):
            revision = graph.revision()
            try:
                with _creating(workspace, file) as output:
                    with output.compressed(archive.GRAPH) as member:
                        for line in dump.lines(graph):
                            member.write(line)
                    if graph.revision() != revision:
                        raise BusyError("People kept writing during the backup. Try again later.")
                return
            except BusyError:
                if attempt == ATTEMPTS:
                    raise
                log.info("Someone wrote to the graph during the backup, so it begins again")
