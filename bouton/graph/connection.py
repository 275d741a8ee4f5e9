"""A connection to Neo4j, which runs statements and explains their errors."""

from __future__ import annotations

import logging
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import neo4j
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
)

from bouton import __version__
from bouton.cypher import apoc
from bouton.errors import BusyError, InputError, ServerError, TimeLimitError, TooLargeError
from bouton.graph.address import Address
from bouton.graph.read import values
from bouton.progress import log
from bouton.server.settings import HOST

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # a retry that works is no news

COMMITS_ITSELF = re.compile(r"\bTRANSACTIONS\b", re.IGNORECASE)
"""Neo4j runs `CALL { ... } IN TRANSACTIONS` only outside a transaction of the client's."""
RUNNING = """
SHOW TRANSACTIONS YIELD transactionId, metaData WHERE metaData.boutonStatement = $id
RETURN collect(transactionId)
"""
MANAGED_PASSWORD = (
    "If you changed it, run `bouton db password` with the new one in NEO4J_PASSWORD. "
    "If it is lost, run `bouton db password --reset`."
)
OWN_PASSWORD = (
    "Check NEO4J_USERNAME and NEO4J_PASSWORD. In Docker, Neo4j keeps its first password whatever "
    '.env says later: see "A changed password" in docs/operations.md.'
)
STOP_SECONDS = 10
"""How long Ctrl-C waits for the server to end a statement."""


class Owner(Protocol):
    """The workspace for which a connection works. `meta` holds the properties of :Meta."""

    def check(self, meta: dict[str, Any], *, unfinished: bool) -> None:
        """Refuse a database that the workspace must not read."""

    def claim(self, meta: dict[str, Any], *, unfinished: bool) -> str:
        """Refuse a database that the workspace must not write, or give the identity for it."""


class _Statement:
    """One statement on its way, by whose id the server can be told to end it."""

    def __init__(self) -> None:
        self.id = secrets.token_hex(8)
        self.metadata = {"boutonStatement": self.id}
        self.interrupted = False

    def stop_if_interrupted(self) -> None:
        """Called just before a commit, so that the transaction rolls back."""
        if self.interrupted:
            raise KeyboardInterrupt


class Connection:
    """Runs statements. Each sees all that this object wrote before it, also on a cluster.

    Ctrl-C ends a statement in the server too, and its transaction does not commit.
    """

    def __init__(self, address: Address) -> None:
        self.writer: str | None = None
        """While this object holds the writer's lock, its token."""
        self.commits = 0
        """How many transactions this object has committed."""
        self.owner: Owner | None = None
        self.connect(address)

    def connect(self, address: Address) -> None:
        self.address = address
        self.halted = False
        """Whether Neo4j said that it does no more work until it is restarted."""
        routed = address.uri.startswith("neo4j")
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager() if routed else None
        try:
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                resolver=self._locate,
                user_agent=f"bouton/{__version__}",
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                connection_timeout=10,
                liveness_check_timeout=0.5,
                max_transaction_retry_time=15,
                initial_retry_delay=0.02,
            )
        except (ConfigurationError, ValueError) as error:
            raise ServerError(
                f"NEO4J_URI is not an address such as neo4j://localhost:7687: {error}"
            ) from error
        try:
            with self.explained():
                self._driver.verify_connectivity()
        except ServerError:
            self.close()
            raise

    def _locate(self, given: neo4j.Address) -> list[neo4j.Address]:
        """Where the managed server listens now. The driver asks before each new connection.

        Its last port will not do: a copy of the workspace, with the same password, may have it.
        """
        if self.address.server is None:
            return [given]
        if port := self.address.server.port():
            return [neo4j.Address((HOST, port))]
        raise ServiceUnavailable("it has stopped, or its folder was moved or deleted")

    def close(self) -> None:
        self._driver.close()

    def session(
        self, *, write: bool = False, warn: bool = False, fetch_size: int = -1
    ) -> neo4j.Session:
        return self._driver.session(
            notifications_min_severity="WARNING" if warn else "OFF",
            database=self.address.database,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
            fetch_size=fetch_size,
        )

    def rows(self, cypher: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Read, trying again after a passing fault."""
        return self._read(cypher, parameters)[1]

    def frame(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        """As `rows`, but as a DataFrame."""
        return values.frame(*self._read(cypher, parameters))

    def _read(
        self, cypher: str, parameters: dict[str, Any]
    ) -> tuple[list[str], list[neo4j.Record]]:
        statement = _Statement()

        @neo4j.unit_of_work(statement.metadata)
        def work(transaction: neo4j.ManagedTransaction) -> tuple[list[str], list[neo4j.Record]]:
            statement.stop_if_interrupted()
            result = transaction.run(cypher, parameters)
            return list(result.keys()), values.readable(list(result))

        def run() -> tuple[list[str], list[neo4j.Record]]:
            with self.explained(), self.session() as session:
                return session.execute_read(work)

        return self._interruptibly(statement, run)

    def write(self, cypher: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Write in one transaction, unless another writer has taken this one's place."""
        statement = _Statement()

        @neo4j.unit_of_work(statement.metadata | ({"bouton": "write"} if self.writer else {}))
        def work(transaction: neo4j.ManagedTransaction) -> tuple[list[neo4j.Record], bool]:
            records, summary, _ = transaction.run(cypher, parameters).to_eager_result()
            fence = "MATCH (meta:Meta) WHERE meta.formatVersion > 0 RETURN meta.writer"
            if self.writer and transaction.run(fence).value() != [self.writer]:
                raise BusyError("The lock was lost, and another writer took over. Try again.")
            statement.stop_if_interrupted()
            return records, summary.counters.contains_updates

        def run() -> list[neo4j.Record]:
            with self.explained(), self.session(write=True) as session:
                records, changed = session.execute_write(work)
            self.commits += changed
            return values.readable(records)

        return self._interruptibly(statement, run)

    def ask(
        self,
        cypher: str,
        parameters: dict[str, Any],
        *,
        write: bool = False,
        warn: bool = False,
        timeout: float | None = None,
        most_rows: int | None = None,
    ) -> tuple[list[str], list[neo4j.Record]]:
        """Run a statement once, and return its columns and rows.

        With `warn`, say when it names a label, type or property that the graph does not know.
        After `timeout` seconds the server ends it, which raises a `TimeLimitError`.
        More than `most_rows` rows are never sent, and raise a `TooLargeError`.
        """
        if not cypher.strip():
            raise InputError("The query is empty. `bouton query` lists the library's queries.")
        if timeout is not None and not 0 < timeout < 1e9:
            raise InputError(f"A time limit is a number of seconds above 0, not {timeout!r}.")
        statement, in_batches = _Statement(), bool(COMMITS_ITSELF.search(cypher))

        def fetched(result: neo4j.Result) -> neo4j.EagerResult:
            if most_rows is None:
                return result.to_eager_result()
            if len(records := result.fetch(most_rows + 1)) > most_rows:
                raise TooLargeError(f"The query gives over {most_rows:,} rows. Add a LIMIT.")
            return result.to_eager_result()._replace(records=records)

        def run() -> neo4j.EagerResult:
            size = -1 if most_rows is None else most_rows + 1
            session = self.session(write=write, warn=warn, fetch_size=size)
            with self.explained(cypher), session:
                if in_batches:
                    query = neo4j.Query(cypher, statement.metadata, timeout)
                    return fetched(_sent(session.run, query, parameters))
                with session.begin_transaction(statement.metadata, timeout) as transaction:
                    result = fetched(_sent(transaction.run, cypher, parameters))
                    statement.stop_if_interrupted()
                    return result

        def too_late(result: neo4j.EagerResult) -> None:
            if result.summary.counters.contains_updates:
                log.warning("The query had already committed.")

        try:
            records, summary, keys = self._interruptibly(statement, run, too_late)
        except KeyboardInterrupt:
            if write and in_batches:
                log.warning("Whatever IN TRANSACTIONS had already committed stays.")
            raise
        for status in summary.gql_status_objects:
            if status.raw_classification == "UNRECOGNIZED":
                log.warning("%s", status.status_description.removeprefix("warn: "))
        self.commits += summary.counters.contains_updates
        return keys, values.readable(records)

    def _interruptibly(
        self,
        statement: _Statement,
        run: Callable[[], T],
        too_late: Callable[[T], None] | None = None,
    ) -> T:
        """Wait for `run`, and on Ctrl-C have the server end its statement.

        It runs in a thread, since Ctrl-C in the middle of a message would leave the driver's
        connection unusable, and on Windows does not interrupt a socket at all.
        """
        if threading.current_thread() is not threading.main_thread():
            return run()
        outcome: Future[T] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(run())
            except BaseException as error:
                outcome.set_exception(error)

        try:
            threading.Thread(target=attempt, daemon=True).start()
            while not wait([outcome], 0.2).done:
                pass
        except BaseException:
            statement.interrupted = True
            deadline = time.monotonic() + STOP_SECONDS
            while not wait([outcome], 0.05).done and time.monotonic() < deadline:
                self._terminate(statement)
            if too_late and outcome.done() and not outcome.exception():
                too_late(outcome.result())
            raise
        return outcome.result()

    def _terminate(self, statement: _Statement) -> None:
        with suppress(DriverError, Neo4jError), self.session(write=True) as session:
            [transactions] = session.run(RUNNING, id=statement.id).value()
            if transactions:
                session.run("TERMINATE TRANSACTIONS $ids", ids=transactions).consume()

    def revision(self) -> str:
        """Text that changes with every commit, whoever made it."""
        with self.explained(), self.session(write=True) as session:
            session.run("RETURN 1").consume()
            return " ".join(sorted(session.last_bookmarks().raw_values))

    @contextmanager
    def explained(self, users_cypher: str | None = None) -> Iterator[None]:
        """Turn the driver's errors into bouton's."""
        uri = self.address.uri
        try:
            yield
        except Neo4jError as error:
            code = error.code or ""
            if isinstance(error, AuthError) or code.endswith("AuthenticationRateLimit"):
                raise ServerError(
                    f"Neo4j at {uri} refused the user {self.address.username} and its password. "
                    + (MANAGED_PASSWORD if self.address.server else OWN_PASSWORD)
                ) from error
            if "TransactionTimedOut" in code:
                raise TimeLimitError(
                    "The query ran past its time limit, and Neo4j ended it."
                ) from error
            if code.endswith("DatabaseNotFound"):
                raise ServerError(f"{error.message} Check NEO4J_DATABASE.") from error
            if code.endswith("TransactionLogError") or "needs to be restarted" in str(error):
                self.halted = True
                raise ServerError(
                    f"Neo4j at {uri} halted, as it does when its disk is full: {error.message}\n"
                    "Make room. The next command restarts a managed server; restart your own."
                ) from error
            if self.writer and code.endswith("ClientError.Transaction.Terminated"):
                raise BusyError("Another writer or a person ended this write. Try again.") from None
            if users_cypher and code.endswith("AccessMode"):
                raise InputError(
                    "This query writes, and queries are read-only by default. "
                    "Run it with `bouton query --write`, or write=True in Python."
                ) from error
            if users_cypher and ".ClientError." in code:
                instead = apoc.advice(users_cypher) if "Unknown function" in str(error) else ""
                raise InputError(f"Neo4j refused the query: {error.message}{instead}") from error
            raise ServerError(f"Neo4j at {uri} failed: {error.message} ({code})") from error
        except DriverError as error:
            raise ServerError(
                f"Cannot reach Neo4j at {uri}: {str(error).splitlines()[0]}\n"
                "Check that it is running, and the address in NEO4J_URI if it is your own."
            ) from error


def _sent(run: Callable[..., neo4j.Result], query: Any, parameters: dict[str, Any]) -> neo4j.Result:
    try:
        return run(query, parameters)
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError(f"Neo4j cannot take the query or its parameters: {error}") from error
