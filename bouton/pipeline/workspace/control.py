"""What `bouton db` does to servers: describe, stop, list and attach them, and mend a password."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bouton.errors import InputError
from bouton.graph import lock, meta
from bouton.graph.address import MANAGED, Address
from bouton.graph.connection import Connection
from bouton.pipeline.workspace.folder import Workspace, patience
from bouton.server import running
from bouton.server.process import Server
from bouton.server.settings import Access

SERVER_KEYS = ["workspace", "state", "uri", "pid", "started"]


def info(workspace: Workspace) -> dict[str, Any]:
    """How other clients connect. This starts the managed server, whose ports can change."""
    address, managed = workspace.graph.address, not workspace.external_server
    access = workspace.server.access
    return {
        "uri": access.uri if managed else address.uri,
        "username": address.username,
        "password": access.password if managed else None,
        "database": address.database,
        "browser": access.browser if managed else None,
        "managed": managed,
    }


def stop(workspace: Workspace) -> bool:
    """End every server that bouton started for the workspace, and say whether there was one.

    It waits until no writer is at work, and does not mind what NEO4J_URI names.
    """
    workspace.close()
    staging = Server(workspace.staging)
    if not (workspace.server.home.exists() or staging.home.exists()):  # it may have been deleted
        return workspace.server.stop() | staging.discard()
    with workspace.locked(any_server=True):
        return workspace.server.stop() | staging.discard()


def servers() -> list[dict[str, Any]]:
    """Each Neo4j that bouton started for this user, on this machine, and that still runs."""
    rows = []
    for found in running.every():
        folder = found.works_in
        if not found.in_place:
            state = "its folder was moved or deleted"
        elif folder.match(".bouton/staging"):
            state = "preparing a store"
        else:
            state = "running"
        began = datetime.fromtimestamp(found.process.create_time(), UTC)
        values = (
            str(folder.parents[1] if folder.parent.name == ".bouton" else folder),
            state,
            Access.read(folder).uri if state == "running" else None,
            found.process.pid,
            began.isoformat(timespec="seconds"),
        )
        rows.append(dict(zip(SERVER_KEYS, values, strict=True)))
    return sorted(rows, key=lambda row: str(row["workspace"]))


def attach(workspace: Workspace) -> Path | None:
    """Make the chosen server's database the workspace's, whether empty or another workspace's.

    No graph is copied or changed. A workspace that leaves its managed server stops it, and backs
    it up first: the path of that backup is returned.
    """
    from bouton.pipeline.workspace import backup

    identity, kept = workspace.identity, None
    with identity.attaching(), workspace.locked():
        if identity.is_managed():
            workspace.create(server=True)
            identity.claim_managed()
            return None
        meta.read(workspace.graph, restoring=True).require_ours()
        if identity.uses_managed() and backup.has_store(workspace):
            workspace.server.stop()
            kept = backup.backup(Workspace(workspace.root, MANAGED), None)
        with lock.writing(workspace.graph, patience(), restoring=True):
            return kept


def remember_password(workspace: Workspace, password: str) -> None:
    """Sign in to the managed server with `password` from now on, once it has accepted it."""
    server = _managed(workspace)
    with workspace.locked(), server.exclusive():
        server.start()
        Connection(replace(Address.of(server), password=password)).close()
        replace(server.access, password=password).write(server.home)


def reset_password(workspace: Workspace) -> None:
    """Give the managed server a new random password. Its other accounts go; the graph stays."""
    server = _managed(workspace)
    with workspace.locked(), workspace.stopped():
        server.reset_accounts()


def _managed(workspace: Workspace) -> Server:
    workspace.close()
    if workspace.external_server:
        raise InputError(
            "This is for the managed server. bouton signs in to your own with NEO4J_PASSWORD. For "
            'Docker, see "A changed password" in docs/operations.md.'
        )
    if workspace.is_new:
        raise InputError(f"{workspace.root} has no database yet, and so no password.")
    return workspace.server
