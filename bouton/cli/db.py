"""Start, stop, inspect, back up and restore the workspace's Neo4j.

Example: bouton db info
"""

from cyclopts import App

from bouton.cli._common import Json, connectome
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
