"""One writer at a time, from any number of machines.

The lock is a transaction left open on the :Lock node, so Neo4j frees it when its holder dies.
A holder whose connection merely dropped is stopped by the token on :Meta, which each of its
writes checks and the next writer replaces. That one also ends any write that is past the check.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from neo4j.exceptions import DriverError, Neo4jError

from bouton.errors import BoutonError, BusyError
from bouton.graph import meta
from bouton.graph.client import Graph
from bouton.graph.write import schema
from bouton.progress import log

TAKE = "MERGE (lock:Lock {name: 'writer'}) SET lock.held = true"
CLAIM = """
MERGE (meta:Meta {formatVersion: $version})
WITH meta, meta.writer IS NOT NULL AS abandoned
SET meta.writer = $token, meta.identity = coalesce($identity, meta.identity)
RETURN abandoned
"""
OPEN = """
SHOW TRANSACTIONS YIELD transactionId, metaData, database, status
WHERE metaData.bouton = $kind AND database = $name AND NOT status STARTS WITH 'Terminated'
RETURN collect(transactionId)
"""


@contextmanager
def writing(graph: Graph, patience: float, *, restoring: bool = False) -> Iterator[None]:
    """Hold the lock, waiting up to `patience` seconds for it. Make :Meta if there is none.

    The database gets the identity of the graph's workspace, and is refused if it has another's.
    """
    found = meta.read(graph, restoring=restoring)
    found.require_ours()
    if "manifest" not in found.properties:
        schema.ensure(graph, ["Lock"])
    if "writer" in found.properties:
        _wait(graph, patience)
    identity = _identity(graph, found) if "identity" in found.properties else None
    graph.write("MERGE (:Lock {name: 'writer'})")
    with graph.kept.across_writes(), graph.session(write=True) as session:
        with graph.explained():
            lock = session.begin_transaction({"bouton": "writer"}, timeout=0)
            lock.run(TAKE).consume()
        token = secrets.token_hex(8)
        if "identity" not in found.properties:  # only under the lock, as others may want it too
            identity = _identity(graph, meta.found(graph))
        with graph.kept.writing():
            [[abandoned]] = graph.write(
                CLAIM, version=meta.FORMAT_VERSION, token=token, identity=identity
            )
            if abandoned:
                _end_writes(graph)
        graph.writer = token
        try:
            yield
        finally:
            graph.writer = None
            with suppress(BoutonError), graph.kept.writing():
                release = "MATCH (meta:Meta {writer: $token}) REMOVE meta.writer"
                graph.ask(release, {"token": token}, write=True)
            with suppress(DriverError, Neo4jError):
                lock.close()


def _identity(graph: Graph, found: meta.Meta) -> str | None:
    owner = graph.owner
    return owner.claim(found.properties, unfinished=found.unfinished) if owner else None


def held(graph: Graph) -> bool:
    """Whether a live transaction holds the lock. A token alone may be a dead writer's."""
    return bool(_open(graph, "writer"))


def _open(graph: Graph, kind: str) -> list[str]:
    name = graph.rows("CALL db.info() YIELD name")[0][0]
    return graph.ask(OPEN, {"name": name, "kind": kind}, write=True)[1][0][0]


def _end_writes(graph: Graph) -> None:
    """Return once each transaction of the last writer has committed or never will."""
    while transactions := _open(graph, "write"):
        graph.ask("TERMINATE TRANSACTIONS $ids", {"ids": transactions}, write=True)
        time.sleep(0.05)


def _wait(graph: Graph, patience: float) -> None:
    deadline, told = time.monotonic() + patience, False
    while held(graph):
        if time.monotonic() >= deadline:
            raise BusyError("Another bouton is writing to this database. Try again later.")
        if not told:
            log.info("Waiting for another bouton to finish writing")
            told = True
        time.sleep(0.3)
