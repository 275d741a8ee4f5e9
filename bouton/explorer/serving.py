"""Serving the application on this machine's loopback address."""

import logging
import socket
import threading
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Self

from waitress import wasyncore
from waitress.server import create_server

from bouton.errors import BoutonError, InputError
from bouton.explorer import app
from bouton.explorer.access import HOST, Access
from bouton.explorer.pages import warming
from bouton.explorer.reading.reader import Reader
from bouton.graph.address import Address

PORTS = range(21_000, 31_000)
"""A workspace keeps to one of these, so that its bookmarks last."""
THREADS = 8


class Explorer:
    """The pages of one workspace, served from a thread until `close`.

    Parameters
    ----------
    workspace
        The folder.
    server
        The user's own Neo4j, or None for the managed one.
    port
        By default the workspace's usual port or, if that is taken, any that is free.
    timeout
        The most seconds for a query.
    """

    def __init__(
        self, workspace: Path, server: Address | None, port: int | None = None, timeout: float = 30
    ) -> None:
        self._reader, self._access = Reader(workspace, server, timeout), Access()
        self._application = app.create(self._reader, self._access)
        try:
            self._reader.state()  # which refuses a folder that is no workspace
            listener = _listen(port, self._reader.root)
        except BaseException:
            self._reader.close()
            raise
        self.port: int = listener.getsockname()[1]
        self.url = self._address(self._access.token)
        """The address of the overview, with the token."""
        logging.getLogger("waitress").setLevel(logging.ERROR)
        self._sockets: dict = {}
        self._server = create_server(
            self._application,
            self._sockets,
            sockets=[listener],
            threads=THREADS,
            channel_request_lookahead=1,  # by which a page that was left is noticed
            channel_timeout=3600,
        )
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def single_use_url(self) -> str:
        """As `url`, but it lets in only the first who opens it."""
        return self._address(self._access.single_use_token())

    def warm(self) -> None:
        """Have Neo4j plan the pages' queries and the wiring read, ahead of the first click."""
        with suppress(BoutonError):
            warming.warm(self._application, self._reader, self._access.token)

    def _address(self, token: str) -> str:
        return f"http://{HOST}:{self.port}/?token={token}"

    def close(self) -> None:
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
        self._thread.join()
        self._reader.close()
        self._server.task_dispatcher.shutdown(timeout=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _listen(port: int | None, workspace: Path) -> socket.socket:
    usual = PORTS[zlib.crc32(bytes(workspace)) % len(PORTS)]
    try:
        return socket.create_server((HOST, usual if port is None else port))
    except (OSError, OverflowError) as error:
        if port is not None:
            raise InputError(f"The port {port} cannot be used: {error}") from None
        return socket.create_server((HOST, 0))
