"""Starting, finding and stopping the server of one folder."""

import shutil
import socket
import subprocess
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import psutil

from bouton.errors import ServerError
from bouton.files import write_atomically
from bouton.progress import log
from bouton.server import java, torn
from bouton.server.settings import HOST, Access, configure

PATIENCE = 900
"""Seconds to wait for a start or a stop. Recovering a large store after a crash takes minutes."""
UNFINISHED = "data/unfinished"
"""From before a server's first start until it answers, this file names the stores that it makes."""


class Server:
    def __init__(self, home: Path) -> None:
        self.home = home.resolve()
        self.logs = self.home / "data/transactions/neo4j"

    @property
    def access(self) -> Access:
        return Access.read(self.home)

    def process(self, main: str = java.SERVER) -> psutil.Process | None:
        """The Neo4j that works in this folder. No process id is stored, so none can be stale."""
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if main in process.cmdline() and Path(process.cwd()) == self.home:
                    return process
        return None

    def start(self, *, quietly: bool = False) -> bool:
        """Return once the server accepts connections, and say whether this call launched it."""
        with self.exclusive():
            if process := self.process():
                self._await(process)
                if alive(process):
                    return False
            self.finish_swap()
            self._prepare_first_store()
            torn.trim(self.logs)
            access = self.access.on_free_ports()
            configure(self.home, access)
            command = java.command(
                self.home, java.SERVER, f"--home-dir={self.home}", f"--config-dir={self.home}/conf"
            )
            (log.debug if quietly else log.info)("Starting Neo4j at %s", access.uri)
            console, own = self.home / "console.log", self.home / "logs/neo4j.log"
            earlier = own.stat().st_size if own.exists() else 0
            with console.open("wb") as output:
                process = psutil.Popen(
                    command,
                    cwd=self.home,
                    env=java.environment(self.home),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            self._await(process)
            if not alive(process):
                said = console.read_bytes() + (own.read_bytes()[earlier:] if own.exists() else b"")
                raise ServerError(
                    f"Neo4j did not start: {java.cause(said.decode(errors='replace'))}\n"
                    f"Its logs are {console} and {own}. {self.free_space()}"
                )
            return True

    def stop(self) -> bool:
        """Shut the server down cleanly, and say whether it was running."""
        if not self.home.exists():
            return False
        with self.exclusive():
            process = self.process()
            if process is None:
                return False
            with suppress(psutil.NoSuchProcess):
                process.terminate()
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

    def discard(self) -> None:
        """End whatever works in this folder, and delete the folder."""
        for main in (java.SERVER, java.ADMIN):
            if process := self.process(main):
                process.kill()
                while alive(process):
                    time.sleep(0.02)
        shutil.rmtree(self.home, ignore_errors=True)

    def take_accounts(self, other: "Server") -> None:
        """Have the users and passwords of another server, if it has any. Both are stopped."""
        for accounts in ("data/databases/system", "data/transactions/system"):
            if (other.home / accounts).exists() and not (other.home / UNFINISHED).exists():
                shutil.rmtree(self.home / accounts)
                shutil.copytree(other.home / accounts, self.home / accounts)

    def swap(self, data: Path) -> None:
        """Make `data` the store of this stopped server. A kill leaves one store or the other."""
        self.finish_swap()
        data.rename(self.home / "data.next")
        if (self.home / "data").exists():
            (self.home / "data").rename(self.home / "data.last")
        self.finish_swap()

    def finish_swap(self) -> None:
        if (self.home / "data.next").exists() and not (self.home / "data").exists():
            (self.home / "data.next").rename(self.home / "data")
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
            for name in mark.read_text().split():
                for store in data.glob(f"*/{name}"):
                    store.rename(aside / f"{store.parent.name}-{name}")
        if new := [
            name for name in ("neo4j", "system") if not (data / "databases" / name).exists()
        ]:
            write_atomically(mark, " ".join(new))

    def _await(self, process: psutil.Process) -> None:
        """Wait until the server listens or has died."""
        address, deadline = (HOST, self.access.bolt), time.monotonic() + PATIENCE
        while alive(process):
            with suppress(OSError), socket.create_connection(address, timeout=1):
                (self.home / UNFINISHED).unlink(missing_ok=True)
                return
            if time.monotonic() > deadline:
                raise ServerError(f"Neo4j is not answering. Its logs are in {self.home / 'logs'}.")
            time.sleep(0.03)


def alive(process: psutil.Process) -> bool:
    """A dying JVM shows as a zombie while its last threads still hold the store's lock."""
    try:
        dead = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not dead
    except psutil.NoSuchProcess:
        return False
