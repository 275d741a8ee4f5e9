"""Start, stop, inspect, move, back up and restore the workspace's Neo4j.

Example: bouton db info
"""

import os
import shlex
from pathlib import Path

from cyclopts import App

from bouton.cli._common import Flag, Json, connectome
from bouton.errors import InputError
from bouton.text import to_json, to_table

command = App(name="db", help=__doc__)


@command.command
def start() -> None:
    """Start the managed server. Other commands do so when they need it.

    Example: bouton db start
    """
    with connectome(arrays=False) as opened:
        opened.workspace.create(server=True)
        print(f"Neo4j is running at {opened.workspace.graph.address.uri}")


@command.command
def stop() -> None:
    """Stop every server that bouton started for this workspace.

    Example: bouton db stop
    """
    with connectome(arrays=False) as opened:
        print("Neo4j has stopped." if opened.stop() else "No managed Neo4j is running here.")


@command.command(name="list")
def list_(*, json: Json = False) -> None:
    """List the servers that bouton is running for you on this machine, of every workspace.

    Example: bouton db list
    """
    from bouton.pipeline.workspace import control

    servers = control.servers()
    if json:
        print(to_json(servers))
    elif servers:
        print(to_table(control.SERVER_KEYS, [list(server.values()) for server in servers]))
    else:
        print("No managed Neo4j is running.")


@command.command
def attach() -> None:
    """Use the server in NEO4J_URI from now on, or without that variable a managed one.

    This is how a workspace moves to another server, or shares another workspace's database. No
    graph is copied or changed. A managed server that is left behind is backed up and stopped.

    Example: bouton db attach
    """
    with connectome(arrays=False) as opened:
        kept, server = opened.attach(), opened.workspace.external_server
    print(f"This workspace now uses {server.uri if server else 'its managed server'}.")
    if kept:
        print(f"To bring its last database along: bouton db restore {shlex.quote(str(kept))}")


@command.command
def password(*, reset: Flag = False) -> None:
    """Tell bouton the managed server's changed password, which it takes from NEO4J_PASSWORD.

    Example: bouton db password --reset

    Parameters
    ----------
    reset
        If it is lost: set a new random one. Any other accounts go, and the graph stays.
    """
    with connectome(arrays=False) as opened:
        from bouton.pipeline.workspace import control

        if reset:
            control.reset_password(opened.workspace)
            print("The server has a new password, which `bouton db info` prints.")
        elif given := os.environ.get("NEO4J_PASSWORD"):
            control.remember_password(opened.workspace, given)
            print("bouton signs in with that password from now on.")
        else:
            raise InputError("Put the new password in NEO4J_PASSWORD, or add --reset.")


@command.command
def info(*, json: Json = False) -> None:
    """Print the address, user and password with which other clients connect.

    Example: bouton db info --json
    """
    with connectome(arrays=False) as opened:
        details = opened.info()
    lines = (f"{key}: {value}" for key, value in details.items() if value is not None)
    print(to_json(details) if json else "\n".join(lines))


@command.command
def backup(file: Path | None = None, /) -> None:
    """Write the database, its tables and bouton.toml to one file, and print its path.

    Example: bouton db backup worm.bouton

    Parameters
    ----------
    file
        A new file, or a folder for one named by the time. By default .bouton/backups.
    """
    with connectome(arrays=False) as opened:
        print(opened.backup(file))


@command.command
def restore(file: Path, /, *, force: Flag = False) -> None:
    """Go back to a backup. What this replaces is kept in a new one.

    Example: bouton db restore worm.bouton

    Parameters
    ----------
    file
        What `bouton db backup` wrote.
    force
        On your own server, replace a database that is not empty.
    """
    with connectome(arrays=False) as opened:
        kept = opened.restore(file, force=force)
    print(f"Restored {file}." + (f" What it replaced is kept in {kept}." if kept else ""))
