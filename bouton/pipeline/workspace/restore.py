"""Making a workspace and its database what a backup holds, after a backup of what they were.

The managed server gets a store that was finished on a private server, and swapped in with its
bouton.toml. A user's own server is written through Cypher, and is refused to all until it is whole.
"""

from datetime import datetime
from pathlib import Path

from bouton.errors import InputError, RefusedError
from bouton.files import expanded, move_durably, write_atomically
from bouton.graph import lock, meta
from bouton.graph.bulk import dump
from bouton.pipeline.workspace import archive, backup
from bouton.pipeline.workspace.folder import Workspace, patience, privately
from bouton.progress import log
from bouton.server.process import Server
from bouton.server.settings import Access, configure

ADOPT = "MATCH (meta:Meta) WHERE meta.formatVersion > 0 SET meta.identity = $identity"
"""A backup may be another workspace's."""


def restore(workspace: Workspace, file: Path, *, force: bool = False) -> Path | None:
    """Return the backup of what was replaced, if there was anything."""
    file = expanded(file)
    with workspace.locked(), workspace.staged() as staging:
        archive.unpack(file, staging.home)
        if workspace.external_server:
            return _through_cypher(workspace, staging, file, force)
        return _by_swapping(workspace, staging)


def _by_swapping(workspace: Workspace, staging: Server) -> Path | None:
    """The present store is never opened, since it may be the reason for restoring."""
    workspace.create(server=True)
    server, dumped = workspace.server, staging.home / archive.GRAPH
    access = server.access
    with privately(staging, access.password) as graph:
        if dumped.exists():
            with lock.writing(graph, 0), dumped.open("rb") as lines:
                dump.finish(graph, dump.replace(graph, lines))
        meta.read(graph, restoring=True)
        graph.write(ADOPT, identity=workspace.identity.claim_managed())
    with workspace.stopped():
        kept = backup.backup(workspace, None) if backup.has_store(workspace) else None
        _add_files(workspace, staging.home, kept)
        configure(server.home, access.apart_from_original(server.home))
        staging.take_accounts(server)
        move_durably(staging.home / "bouton.toml", staging.home / "data/bouton.toml")
        server.swap(staging.home / "data")
        workspace.complete_restore()
    return kept


def _through_cypher(workspace: Workspace, staging: Server, file: Path, force: bool) -> Path | None:
    """Even an unfinished restore is backed up, since other clients may have written to it."""
    graph, dumped = workspace.graph, staging.home / archive.GRAPH
    with lock.writing(graph, patience(), restoring=True):
        found = meta.read(graph, restoring=True).properties
        unfinished = "restoring" in found
        nodes = graph.rows("RETURN COUNT { () }")[0][0] - 2  # :Meta and :Lock
        if nodes and not (unfinished or force):
            raise RefusedError(
                f"The database at {graph.address.uri} is not empty. Add --force to replace what "
                "it holds, which is then kept in a backup. Nothing was restored."
            )
        if not dumped.exists():
            with privately(staging, Access().password) as stored, dumped.open("wb") as output:
                if not meta.read(stored, restoring=True).properties:
                    raise InputError(
                        f"{file} holds nothing that bouton loaded. Nothing was restored."
                    )
                output.writelines(dump.lines(stored))
        kept = backup.backup(workspace, None) if nodes else None
        _add_files(workspace, staging.home, kept)
        if kept:
            state = "an unfinished restore left" if unfinished else "the database holds"
            log.info("What %s is kept in %s", state, kept)
        if unfinished:
            kept = Path(found["replaced"]) if "replaced" in found else None
        dump.begin(graph, file.resolve(), kept)
        with dumped.open("rb") as lines:
            successor = dump.replace(graph, lines)
        workspace.set_config((staging.home / "bouton.toml").read_bytes())
        dump.finish(graph, successor)
    return kept


def _add_files(workspace: Workspace, unpacked: Path, kept: Path | None) -> None:
    """Add the tables, forget that results were current, and keep any bouton.toml not `kept`."""
    for file in [file for pattern in backup.FILES for file in unpacked.glob(pattern)]:
        target = workspace.root / file.relative_to(unpacked)
        target.parent.mkdir(exist_ok=True)
        move_durably(file, target)
    (workspace.state / "stamp").unlink(missing_ok=True)
    present = workspace.config.read_bytes() if workspace.config.exists() else b""
    if not kept and present not in (b"", (unpacked / "bouton.toml").read_bytes()):
        aside = workspace.state / f"backups/bouton-{datetime.now():%Y-%m-%dT%H%M%S}.toml"
        write_atomically(aside, present)
        log.info("The bouton.toml that was here is kept in %s", aside)
