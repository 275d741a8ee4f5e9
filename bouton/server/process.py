"""Starting, finding and stopping the server of one folder."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import datetime
from os import getpid
from pathlib import Path

import psutil

from bouton.errors import ServerError
from bouton.files import rename, write_atomically
from bouton.progress import log
from bouton.server import java, running, system, torn, watch
from bouton.server.running import Running
from bouton.server.settings import HOST, Access, configure
from bouton.server.watch import alive, folder_id

PATIENCE = 900
"""Seconds to wait for a start or a stop. Recovering a large store after a crash takes minutes."""
UNFINISHED = "data/unfinished"
"""From before a server's first start until it answers, this file names the stores that it makes."""
LISTENING = "run/listening"
"""The process id and the port of the server, once it has been seen to hold that port."""
OWN_LOGS = ("logs/neo4j.log", "logs/debug.log")
NO_DATABASE = "Exception occurred while starting the database"
"""Neo4j goes on listening after this, and says it only in debug.log."""
ATTEMPTS = 3


class Server:
    """The Neo4j of the folder `home`. A `temporary` one ends with the process that started it."""

    def __init__(self, home: Path, *, temporary: bool = False) -> None:
        self.home = home.resolve()
        self.logs = self.home / "data/transactions/neo4j"
        self._temporary = temporary
        self._known: Running | None = None

    @property
    def access(self) -> Access:
        return Access.read(self.home)

    def process(self) -> psutil.Process | None:
        """The server that works in this folder, under this path."""
        known = self._known
        if not (known and alive(known.process) and self._serves(known)):
            known = self._known = next(filter(self._serves, running.every()), None)
        return known.process if known else None

    def port(self) -> int | None:
        """The port on which this folder's own server listens for Bolt, if it does."""
        if (process := self.process()) is None:
            return None
        port, mark = self.access.bolt, self.home / LISTENING
        seen = f"{process.pid} {port}".encode()
        with suppress(OSError):
            if mark.read_bytes() == seen:
                return port
        with suppress(OSError, psutil.NoSuchProcess):
            socket.create_connection((HOST, port), timeout=1).close()
            sockets = process.net_connections("tcp")
            if any(each.status == "LISTEN" and each.laddr.port == port for each in sockets):
                mark.parent.mkdir(exist_ok=True)
                mark.write_bytes(seen)
                return port
        return None

    def _serves(self, found: Running) -> bool:
        return found.is_server and found.folder == folder_id(self.home) and found.in_place

    def _concerned(self) -> list[Running]:
        """Whatever works in this folder, or takes this path for its own after it has moved away."""
        here = folder_id(self.home)
        return [
            found
            for found in running.every()
            if (here and found.folder == here) or self.home in (found.started_in, found.works_in)
        ]

    def _kill_displaced(self) -> bool:
        """See `bouton.server.watch`, which has usually done so already."""
        displaced = [found for found in self._concerned() if not found.in_place]
        for found in displaced:
            found.kill()
        return bool(displaced)

    def start(self, *, quietly: bool = False) -> bool:
        """Return once the server accepts connections, and say whether this call launched it."""
        with self.exclusive():
            if (process := self.process()) and self._await(process):
                return False
            self._kill_displaced()
            self.finish_swap()
            access = self.access.apart_from_original(self.home)
            for _ in range(ATTEMPTS):
                access = access.on_free_ports()
                (log.debug if quietly else log.info)("Starting Neo4j at %s", access.uri)
                if (failure := self._launch(access)) is None:
                    return True
                if "already in use" in failure:  # another program took a port just now
                    access = replace(access, bolt=0, http=0)
                elif not self._mend_log(failure):
                    break
            raise ServerError(
                f"Neo4j did not start: {java.cause(failure or '')}\n"
                f"Its logs are in {self.home / 'logs'}, and console.log beside that. "
                f"{self.free_space()}"
            )

    def _launch(self, access: Access) -> str | None:
        """Start Neo4j once. If that fails, return what it said."""
        self._prepare_first_store()
        configure(self.home, access)
        (self.home / LISTENING).unlink(missing_ok=True)
        places = (f"--home-dir={self.home}", f"--config-dir={self.home / 'conf'}")
        command = java.command(self.home, java.SERVER, *places)
        watched = [str(self.home), str(folder_id(self.home)), *[str(getpid())] * self._temporary]
        console, logs = self.home / "console.log", [self.home / each for each in OWN_LOGS]
        earlier = [file.stat().st_size if file.exists() else 0 for file in logs]
        with console.open("wb") as output:
            options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            options |= system.detached()
            environment = java.environment(self.home)
            process = psutil.Popen(command, cwd=self.home, env=environment, **options)
            watcher = [sys.executable, "-P", watch.__file__, str(process.pid), *watched]
            psutil.Popen(watcher, cwd=self.home.anchor, **options)
        listens = self._await(process)
        general, detailed = map(_written_since, logs, earlier)
        if not listens:
            return _written_since(console, 0) + general
        if (place := detailed.find(NO_DATABASE)) < 0:
            return None
        process.kill()
        process.wait()
        return detailed[place:]

    def _mend_log(self, failure: str) -> bool:
        """If the database did not open, cut any torn end off its log, and keep a copy."""
        copy = self.home / f"torn-log-{datetime.now():%Y-%m-%dT%H%M%S}"
        if not (NO_DATABASE in failure and torn.trim(self.logs, copy)):
            return False
        log.warning(
            "Neo4j's log ended in a transaction that was only half written, as when the disk is "
            "full. That end is cut off, and the log as it was is kept in %s.",
            copy,
        )
        return True

    def stop(self) -> bool:
        """Shut the server down cleanly, and say whether it was running."""
        displaced = self._kill_displaced()
        if not self.home.exists():
            return displaced
        with self.exclusive():
            if (process := self.process()) is None:
                return displaced
            with suppress(psutil.NoSuchProcess):
                if self._known and self._known.watched:
                    system.ask_to_stop(process)
                else:
                    process.terminate()  # on Windows it shares the user's console
            began = time.monotonic()
            while alive(process):
                waited = time.monotonic() - began
                if waited > PATIENCE:
                    raise ServerError(f"Neo4j (process {process.pid}) has not stopped yet.")
                if waited > 5 and shutil.disk_usage(self.home).free < 1e6:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()  # it would try for ever to write what its logs already hold
                time.sleep(0.02)
            return True

    def exclusive(self) -> AbstractContextManager[object]:
        """While held, no other process starts or stops this server."""
        from filelock import FileLock

        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        return FileLock(self.home / "start.lock", is_singleton=True)

    def discard(self) -> bool:
        """End whatever works in this folder, and delete the folder. Say whether anything ran."""
        concerned = self._concerned()
        for found in concerned:
            found.kill()
        shutil.rmtree(self.home, ignore_errors=True)
        return bool(concerned)

    def reset_accounts(self) -> None:
        """Have this stopped server make its accounts anew, with a new password, when it starts."""
        self.finish_swap()
        if not (self.home / UNFINISHED).exists():
            write_atomically(self.home / UNFINISHED, "system")
        replace(self.access, password=Access().password).write(self.home)

    def take_accounts(self, other: "Server") -> None:
        """Have the users and passwords of another server, if it has any. Both are stopped."""
        for accounts in ("data/databases/system", "data/transactions/system"):
            if (other.home / accounts).exists() and not (other.home / UNFINISHED).exists():
                shutil.rmtree(self.home / accounts)
                shutil.copytree(other.home / accounts, self.home / accounts)

    def swap(self, data: Path) -> None:
        """Make `data` the store of this stopped server. A kill leaves one store or the other."""
        self.finish_swap()
        rename(data, self.home / "data.next")
        if (self.home / "data").exists():
            rename(self.home / "data", self.home / "data.last")
        self.finish_swap()

    def finish_swap(self) -> None:
        if (self.home / "data.next").exists() and not (self.home / "data").exists():
            rename(self.home / "data.next", self.home / "data")
        for leftover in ("data.next", "data.last"):
            shutil.rmtree(self.home / leftover, ignore_errors=True)

    def last_commit(self) -> tuple[int, int]:
        """The newest log's number and size. Every commit changes them, and stopping does not."""
        if (newest := torn.newest_log(self.logs)) is None:
            raise ServerError(f"The store in {self.home} has no transaction log.")
        return int(newest.suffix[1:]), newest.stat().st_size

    def free_space(self) -> str:
        return f"Its disk has {shutil.disk_usage(self.home).free / 1e6:,.0f} MB free."

    def _prepare_first_store(self) -> None:
        """Neo4j never opens a store that it was killed while making. Such a one is set aside."""
        data, mark, aside = self.home / "data", self.home / UNFINISHED, self.home / "unfinished"
        if mark.exists():
            shutil.rmtree(aside, ignore_errors=True)
            aside.mkdir()
            for name in mark.read_text(encoding="utf-8").split():
                for store in data.glob(f"*/{name}"):
                    rename(store, aside / f"{store.parent.name}-{name}")
        if new := [
            name for name in ("neo4j", "system") if not (data / "databases" / name).exists()
        ]:
            write_atomically(mark, " ".join(new))

    def _await(self, process: psutil.Process) -> bool:
        """Wait until the server listens or has died, and say whether it listens."""
        deadline = time.monotonic() + PATIENCE
        while alive(process):
            if self.port():
                (self.home / UNFINISHED).unlink(missing_ok=True)
                return True
            if time.monotonic() > deadline:
                raise ServerError(f"Neo4j is not answering. Its logs are in {self.home / 'logs'}.")
            time.sleep(0.03)
        return False


def _written_since(log: Path, size: int) -> str:
    """What a log has gained since it had `size` bytes. If it is shorter, Neo4j began it anew."""
    if not log.exists():
        return ""
    with log.open("rb") as file:
        file.seek(size if log.stat().st_size >= size else 0)
        return file.read().decode(errors="replace")
