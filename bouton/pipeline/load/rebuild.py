"""A large load into a small managed database: import a new store, and swap it in.

The new store is finished on a private server, with everything that the old one held, while the
old one goes on answering. So the live store is whole at every moment.
"""

from collections.abc import Callable

from bouton.graph.bulk import importer
from bouton.graph.client import Graph
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.load.tidy import Tidy
from bouton.pipeline.workspace.folder import Workspace, privately

WORTHWHILE = 400_000
"""The number of new elements from which a rebuild beats writing to the running server."""


def pays(graph: Graph, added: int, removed: int) -> bool:
    """What stays of the old store has to be copied through memory, so it must be little."""
    if added < WORTHWHILE:
        return False
    kept = graph.rows("RETURN COUNT { () } + COUNT { ()-->() }")[0][0] - removed
    return kept <= min(added / 3, 1_000_000)


def rebuild(
    workspace: Workspace, tables: Tidy, new: Manifest, carry_over: Callable[[Graph], None]
) -> bool:
    """Return False, having changed nothing, if someone wrote while the old store was copied."""
    server, files = workspace.server, tables.files(new)
    with workspace.staged() as staging:
        importer.build(staging, files, tables.db)
        with privately(staging, server.access.password) as imported:
            importer.complete(imported, files)
            commit = server.last_commit()
            carry_over(imported)
        with workspace.stopped():
            if untouched := server.last_commit() == commit:
                staging.take_accounts(server)
                server.swap(staging.home / "data")
    return untouched
