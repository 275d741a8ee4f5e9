"""A TCP relay on loopback, in front of the tests' own Neo4j, whose connections can be cut."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

COMMIT = b"\x00\x02\xb0\x12\x00\x00"
"""Bolt's message."""


class Relay:
    """At commit number `fatal` it cuts every connection: `before` the server hears, or after."""

    def __init__(self, uri):
        self._target = (urlsplit(uri).hostname, urlsplit(uri).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        self.commits, self.fatal, self.before = 0, None, True
        self._sockets, self._unanswered = [], set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        for each in self._sockets[:]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()
        for each in self._sockets:
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, server = self._listener.accept()[0], socket.create_connection(self._target)
                self._sockets += [client, server]
                for ends in ((client, server), (server, client)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.commits += data == COMMIT
                fatal = data == COMMIT and self.commits == self.fatal
                if source in self._unanswered or (fatal and self.before):
                    self.cut()
                    return
                if fatal:
                    self._unanswered.add(sink)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)
