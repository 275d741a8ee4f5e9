"""What each of the managed server's unusual options gains: a start and a stop, with and without."""

import tempfile
import time
from pathlib import Path
from unittest import mock

from bouton.server import java
from bouton.server.process import Server

QUIET_PERIOD = "internal.dbms.bolt.netty_server_shutdown_quiet_period=5\n"
"""Neo4j's default."""


def measure(title: str, options: list[str] = java.OPTIONS, settings: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), temporary=True)
        (server.home / "conf").mkdir()
        (server.home / "conf/local.conf").write_text(settings, encoding="utf-8")
        with mock.patch.object(java, "OPTIONS", options):
            server.start()
        used, began = sum(server.process().cpu_times()[:2]), time.perf_counter()
        server.stop()
        stop = time.perf_counter() - began
        print(
            f"{title}: a first start takes {used:.1f} CPU seconds, a stop {stop:.1f} s", flush=True
        )


def main() -> None:
    measure("as bouton runs it")
    with mock.patch.object(java, "_class_archive", lambda _: "absent.jsa"):
        measure("without the class archive")
    measure("with Java's compile thresholds", [o for o in java.OPTIONS if "Tier" not in o])
    measure("with Neo4j's quiet period", settings=QUIET_PERIOD)


if __name__ == "__main__":
    main()
