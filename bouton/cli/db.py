"""Start, stop, inspect, back up and restore the workspace's Neo4j.

Example: bouton db info
"""

from pathlib import Path

from cyclopts import App

from bouton.cli._common import Flag, Json, connectome
from bouton.text import to_json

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
    """Stop the managed server.

    Example: bouton db stop
    """
    with connectome(arrays=False) as opened:
        print("Neo4j has stopped." if opened.stop() else "No managed Neo4j is running here.")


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
