"""A connection to Neo4j."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from bouton import __version__
from bouton.errors import BusyError, InputError, ServerError
from bouton.graph import meta
from bouton.graph.address import Address
from bouton.progress import log
from bouton.selector import Selector

if TYPE_CHECKING:
    import pandas as pd

    from bouton.subgraph import Subgraph


logging.getLogger("neo4j").addHandler(logging.NullHandler())  # a retry that works is no news


class Graph:
    """Runs statements. Each sees all that this object wrote before it, also on a cluster."""

    def __init__(self, address: Address, tables: Path = Path()) -> None:
        self.writer: str | None = None
        """While this object holds the writer's lock, its token."""
        self.commits = 0
        """How many transactions this object has committed."""
        self._tables = tables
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

    def close(self) -> None:
        self._driver.close()

    def session(self, *, write: bool = False, warn: bool = False) -> neo4j.Session:
        return self._driver.session(
            notifications_min_severity="WARNING" if warn else "OFF",
            database=self.address.database,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
            fetch_size=-1,
        )

    def rows(self, cypher: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Read, trying again after a passing fault."""
        with self.explained(), self.session() as session:
            return session.execute_read(lambda tx: list(tx.run(cypher, parameters)))

    def write(self, cypher: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Write in one transaction, unless another writer has taken this one's place."""

        @neo4j.unit_of_work({"bouton": "write"} if self.writer else None)
        def work(transaction: neo4j.ManagedTransaction) -> tuple[list[neo4j.Record], bool]:
            records, summary, _ = transaction.run(cypher, parameters).to_eager_result()
            fence = "MATCH (meta:Meta) WHERE meta.formatVersion > 0 RETURN meta.writer"
            if self.writer and transaction.run(fence).value() != [self.writer]:
                raise BusyError("The lock was lost, and another writer took over. Try again.")
            return records, summary.counters.contains_updates

        with self.explained(), self.session(write=True) as session:
            records, changed = session.execute_write(work)
        self.commits += changed
        return records

    def ask(
        self, cypher: str, parameters: dict[str, Any], *, write: bool = False, warn: bool = False
    ) -> tuple[list[str], list[neo4j.Record]]:
        """Run a statement once, in a transaction that the server manages: columns and rows.

        With `warn`, say when it names a label, type or property that the graph does not know.
        """
        with self.explained(cypher), self.session(write=write, warn=warn) as session:
            records, summary, keys = session.run(cypher, parameters).to_eager_result()
        for status in summary.gql_status_objects:
            if status.raw_classification == "UNRECOGNIZED":
                log.warning("%s", status.status_description.removeprefix("warn: "))
        self.commits += summary.counters.contains_updates
        return keys, records

    def frame(self, cypher: str, /, **parameters: Any) -> pd.DataFrame:
        from bouton.graph.read.values import frame

        with self.explained(), self.session() as session:
            keys, records = session.execute_read(
                lambda tx: ((result := tx.run(cypher, parameters)).keys(), list(result))
            )
        return frame(list(keys), records)

    def subgraph(
        self,
        selector: Selector = Selector(),  # noqa: B008 (it is frozen)
        *,
        cell_properties: Sequence[str] = (),
        properties: Sequence[str] = (),
        reach: Literal["within", "outputs", "inputs"] = "within",
    ) -> Subgraph:
        """The selected cells with the connections among them, or with all `outputs` or `inputs`.

        With those two, `cells` also holds the partners, and a boolean column `selected`.
        """
        from bouton.graph.read.pull import subgraph

        return subgraph(self, selector, cell_properties, properties, reach)

    def meta(self) -> dict[str, Any]:
        """The connectome's `species` and `dataset`."""
        properties = meta.read(self).properties
        return {key: properties.get(key) for key in ("species", "dataset")}

    def tidy_file(self, name: str) -> Path:
        """The workspace's copy of a tidy table that the graph names."""
        path = self._tables / Path(name).name
        if not path.exists():
            raise InputError(f"{path} is missing. `bouton refresh` reads its source again.")
        return path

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
        except AuthError as error:
            raise ServerError(
                f"Neo4j at {uri} refused the user {self.address.username} and its password. "
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except Neo4jError as error:
            code = error.code or ""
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
                    "Add --write, or write=True in Python."
                ) from error
            if users_cypher and ".ClientError." in code:
                raise InputError(f"Neo4j refused the query: {error.message}") from error
            raise ServerError(f"Neo4j at {uri} failed: {error.message} ({code})") from error
        except DriverError as error:
            raise ServerError(
                f"Cannot reach Neo4j at {uri}: {str(error).splitlines()[0]}\n"
                "Check that it is running, and the address in NEO4J_URI if it is your own."
            ) from error
