"""A folder with bouton.toml, and the database that belongs to it."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from bouton.errors import BusyError, InputError, RefusedError, ServerError
from bouton.files import expanded, rewrite
from bouton.graph import meta
from bouton.graph.address import Address
from bouton.graph.client import Graph
from bouton.pipeline.workspace import tables, url_secrets
from bouton.pipeline.workspace.identity import Identity
from bouton.progress import log
from bouton.server.process import Server
from bouton.server.settings import Access, configure
from bouton.server.watch import alive


def patience() -> float:
    """How many seconds a writer waits for another."""
    try:
        return float(os.environ.get("BOUTON_WAIT", 3600))
    except ValueError as error:
        raise InputError(f"BOUTON_WAIT must be a number of seconds: {error}") from error


@contextmanager
def privately(staging: Server, password: str) -> Iterator[Graph]:
    """Run a server that is being made ready, on ports of its own."""
    configure(staging.home, Access(password).on_free_ports())
    staging.start(quietly=True)
    with closing(Graph(Address.of(staging))) as graph:
        yield graph
    staging.stop()


class Workspace:
    """A folder and its database. `server` is as for `Address.chosen`: by default, NEO4J_URI."""

    def __init__(
        self, root: Path, server: str | Address | None = None, *, read_only: bool = False
    ) -> None:
        self.read_only = read_only
        """Whether nothing may be locked, computed again or written."""
        self.root = expanded(root).resolve()
        self.config = self.root / "bouton.toml"
        self.saved = self.root / "sources"
        """Where data that came from Python are kept as files."""
        self.state = self.root / ".bouton"
        self.tables = self.state / "tables"
        self.staging = self.state / "staging"
        self.external_server = Address.chosen(server)
        """The user's own server, or None for the managed one."""
        self.server = Server(self.state / "neo4j")
        self.identity = Identity(self.root, self.external_server, self.server)
        self.started = False
        """Whether this object launched the managed server."""
        self._graph: Graph | None = None
        self._process: psutil.Process | None = None
        if not read_only:
            self.complete_restore()

    def result(self, run: str) -> Path:
        """The cached result of a run."""
        return self.state / "results" / f"{run}.zip"

    def create(self, *, server: bool = False) -> None:
        """Make the workspace's folders, and with `server` that of a managed server."""
        self.identity.require_server()
        self._create_folders(server)

    def _create_folders(self, server: bool = False) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        self.state.mkdir(mode=0o700, exist_ok=True)
        if not (self.state / ".gitignore").exists():
            (self.state / ".gitignore").write_bytes(b"*\n")
        if not self.read_only:
            self.identity.create()
        if server and not self.external_server:
            self.server.home.mkdir(mode=0o700, exist_ok=True)

    def require_writable(self, advice: str = "") -> None:
        if self.read_only:
            raise RefusedError(f"{self.root} was opened with read_only=True. {advice}".strip())

    def require(self) -> None:
        if not (self.external_server or self.config.exists() or self.server.home.exists()):
            raise InputError(
                f"{self.root} is not a workspace: it has no bouton.toml. Name one with "
                "`bouton -C FOLDER`, or make one with `bouton load FILE` or `bouton demo`."
            )

    @property
    def is_new(self) -> bool:
        """Whether the database is a managed one that has never been made."""
        return not (self.external_server or any(self.server.home.glob("data*")))

    @property
    def graph(self) -> Graph:
        """The connection, after starting the managed server if it is not running."""
        if self._graph and (self._graph.halted or (self._process and not alive(self._process))):
            self.close()
        if self._graph is None:
            self.identity.require_server()
            self.require()
            if self.is_new:
                self.require_writable("It has no database yet.")
            if not self.external_server:
                self.create()
                self.started |= self.server.process() is None  # even if Ctrl-C ends the wait
                self.server.start()
                self._process = self.server.process()
            arrays = None if self.read_only else self.state / "arrays"
            address = self.external_server or Address.of(self.server)
            self._graph = graph = Graph(address, self.tables, arrays)
            try:
                self.identity.connected(graph)
                self._check(graph)
            except BaseException:
                self.close()
                raise
            return graph
        return self._graph

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Have the managed server start while other work is done."""
        self.create(server=True)
        with ThreadPoolExecutor(1) as pool:
            start = None if self.external_server else pool.submit(self.server.start)
            yield
            self.started |= bool(start and start.result())

    def _check(self, graph: Graph) -> None:
        """Refuse another workspace's database, and restart a managed server that has halted.

        One whose disk was full goes on running, but refuses everything.
        """
        try:
            meta.found(graph)
        except ServerError:
            if self.external_server or not graph.halted:
                raise
            log.info("Restarting Neo4j, which had halted")
            with self.stopped():
                pass

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """Have the managed server stopped, and then as it was. An open connection goes on."""
        running = self.server.process() is not None
        graph = self._graph if running else None
        with self.server.exclusive():
            if graph:
                graph.close()
            self.server.stop()
            try:
                yield
            finally:
                if running:
                    self.server.start(quietly=True)
                if graph:
                    graph.connect(Address.of(self.server))
                    self._process = self.server.process()

    @contextmanager
    def staged(self) -> Iterator[Server]:
        """An empty folder in which to make a new store ready. What is left there is deleted."""
        staging = Server(self.staging, temporary=True)
        staging.discard()
        try:
            staging.home.mkdir(mode=0o700)
            yield staging
        finally:
            staging.discard()

    def set_config(self, content: bytes) -> None:
        """Write the bouton.toml of a backup. If that had none, it is rebuilt when next needed."""
        if not content:
            self.config.unlink(missing_ok=True)
            return
        content = url_secrets.returned(self.root, content)
        rewrite(self.config, content, private=bool(url_secrets.secret_urls(content)))

    def complete_restore(self) -> None:
        """A restored store arrives with its bouton.toml inside, so that no kill parts the two."""
        if any(self.server.home.glob("data*/bouton.toml")):
            with self.server.exclusive():
                self.server.finish_swap()
                if (file := self.server.home / "data/bouton.toml").exists():
                    self.set_config(file.read_bytes())
                    file.unlink()

    def close(self) -> None:
        if self._graph:
            self._graph.close()
        self._graph = self._process = None

    @contextmanager
    def locked(self, seconds: float | None = None, *, any_server: bool = False) -> Iterator[None]:
        """Keep other processes from changing the workspace's files. Can be nested.

        The wrong server is refused first, unless the work can be done with `any_server`.
        """
        from filelock import FileLock, Timeout

        self.require_writable()
        if not any_server:
            self.identity.require_server()
            if self.external_server:
                self.graph  # noqa: B018 (connecting checks it)
        self._create_folders()
        lock = FileLock(self.state / "lock", is_singleton=True)
        seconds = patience() if seconds is None else seconds
        try:
            try:
                lock.acquire(timeout=0)
            except Timeout:
                if seconds:
                    log.info("Waiting for another bouton to finish writing")
                lock.acquire(timeout=seconds)
        except Timeout:
            raise BusyError("Another bouton is writing to this workspace. Try later.") from None
        try:
            self.complete_restore()
            tables.link(self.tables)
            url_secrets.protect(self.config)
            yield
        finally:
            lock.release()
