"""A large load into a small managed database: import a new store, and swap it in.

The new store is finished on a private server, with everything that the old one held, while the
old one goes on answering. So the live store is whole at every moment.
"""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import duckdb

from bouton.graph import importer
from bouton.graph.address import Address
from bouton.graph.client import Graph
from bouton.graph.shapes import Shape
from bouton.server.process import Server

WORTHWHILE = 400_000
"""The number of new elements from which a rebuild beats writing to the running server."""


def pays(graph: Graph, added: int, removed: int) -> bool:
    """What stays of the old store has to be copied through memory, so it must be little."""
    if added < WORTHWHILE:
        return False
    kept = graph.rows("RETURN COUNT { () } + COUNT { ()-->() }")[0][0] - removed
    return kept <= min(added / 3, 1_000_000)


def rebuild(
    server: Server,
    staging: Server,
    graph: Graph,
    tables: dict[Shape, Path],
    db: duckdb.DuckDBPyConnection,
    carry_over: Callable[[Graph], None],
) -> bool:
    """Return False, having changed nothing, if someone wrote while the old store was copied."""
    try:
        importer.build(staging, server.access.password, tables, db)
        staging.start(quietly=True)
        with closing(Graph(Address.of(staging))) as new:
            importer.complete(new, tables)
            commit = server.last_commit()
            carry_over(new)
        staging.stop()
        with server.exclusive():
            graph.close()
            server.stop()
            if untouched := server.last_commit() == commit:
                staging.take_accounts(server)
                server.swap(staging.home / "data")
            server.start(quietly=True)
        graph.connect(Address.of(server))
        return untouched
    finally:
        staging.discard()
