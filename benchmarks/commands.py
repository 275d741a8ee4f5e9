"""Running bouton as a user does, and watching its memory."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree

import psutil

import bouton
from benchmarks.measure import WORK
from bouton.connectome import Connectome

ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}


def command(
    connectome: Connectome, *arguments: object, checkout: Path | None = None, **environment: str
) -> float:
    """The seconds that a command takes, from the start of its process to the end.

    `checkout` is the folder of another version of bouton, which is run in the place of this one.
    """
    line = [sys.executable, "-m", "bouton", "-C", connectome.workspace.root, *arguments]
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, line)),
        capture_output=True,
        text=True,
        cwd=checkout,
        env=ENVIRONMENT | environment,
    )
    if done.returncode:
        raise RuntimeError(f"bouton {arguments} failed: {done.stderr}")
    return time.perf_counter() - start


@contextmanager
def workspace(name: str) -> Iterator[Connectome]:
    """An empty workspace, deleted afterwards."""
    with bouton.open(WORK / name) as connectome:

        def clear() -> None:
            connectome.workspace.server.discard()
            rmtree(connectome.workspace.root, ignore_errors=True)

        clear()
        try:
            yield connectome
        finally:
            clear()


class Memory:
    """The peak resident memory of the commands and servers that work on a workspace."""

    def __init__(self, root: Path) -> None:
        self.root, self.gigabytes, self._done = str(root), 0.0, threading.Event()

    def __enter__(self) -> "Memory":
        self._thread = threading.Thread(target=self._watch)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        while True:
            total = 0
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    if self.root in " ".join([*process.cmdline(), process.cwd()]):
                        total += process.memory_info().rss
            self.gigabytes = max(self.gigabytes, total / 1e9)
            if self._done.wait(0.3):
                return
