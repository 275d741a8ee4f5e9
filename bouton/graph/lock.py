"""One writer at a time, from any number of machines.

The lock is a transaction left open on the :Lock node, so Neo4j frees it when its holder dies.
A holder whose connection merely dropped is stopped by the token on :Meta, which each of its
writes checks and the next writer replaces.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from neo4j.exceptions import DriverError, Neo4jError

from bouton.errors import BoutonError, BusyError
from bouton.graph import meta
from bouton.graph.client import Graph
from bouton.progress import log

TAKE = "MERGE (lock:Lock {name: 'writer'}) SET lock.held = true"
HELD = """
SHOW TRANSACTIONS YIELD metaData, database WHERE metaData.bouton = 'writer' AND database = $name
RETURN count(*)
"""


@contextmanager
def writing(graph: Graph, patience: float, *, restoring: bool = False) -> Iterator[None]:
    """Hold the lock, waiting up to `patience` seconds for it. Make :Meta if there is none."""
    found = meta.read(graph, restoring=restoring)
    found.require_ours()
    if not found.properties:
        graph.ask(
            "CREATE CONSTRAINT IF NOT EXISTS FOR (x:Lock) REQUIRE x.name IS UNIQUE", {}, write=True
        )
    if "writer" in found.properties:
        _wait(graph, patience)
    graph.write("MERGE (:Lock {name: 'writer'})")
    with graph.session(write=True) as session:
        with graph.explained():
            lock = session.begin_transaction({"bouton": "writer"}, timeout=0)
            lock.run(TAKE).consume()
        token = secrets.token_hex(8)
        claim = "MERGE (meta:Meta {formatVersion: $version}) SET meta.writer = $token"
        graph.write(claim, version=meta.FORMAT_VERSION, token=token)
        graph.writer = token
        try:
            yield
        finally:
            graph.writer = None
            with suppress(BoutonError):
                release = "MATCH (meta:Meta {writer: $token}) REMOVE meta.writer"
                graph.ask(release, {"token": token}, write=True)
            with suppress(DriverError, Neo4jError):
                lock.close()


def held(graph: Graph) -> bool:
    """Whether a live transaction holds the lock. A token alone may be a dead writer's."""
    name = graph.rows("CALL db.info() YIELD name")[0][0]
    return bool(graph.ask(HELD, {"name": name}, write=True)[1][0][0])


def _wait(graph: Graph, patience: float) -> None:
    deadline, told = time.monotonic() + patience, False
    while held(graph):
        if time.monotonic() >= deadline:
            raise BusyError("Another bouton is writing to this database. Try again later.")
        if not told:
            log.info("Waiting for another bouton to finish writing")
            told = True
        time.sleep(0.3)
