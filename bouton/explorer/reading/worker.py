"""A process for analyses, so that one which takes too long can be ended and holds up no page."""

import multiprocessing
import signal
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from tqdm import tqdm

from bouton.connectome import Connectome
from bouton.errors import BoutonError, TimeLimitError, TooLargeError
from bouton.explorer.reading.calls import Answer, Call

GRACE = 5
"""The seconds for which an analysis that nobody awaits may go on. A new process costs as much."""


class Worker:
    """Runs one analysis at a time, and keeps the wiring in memory between them."""

    def __init__(self, opener: Callable[[], Connectome], seconds: float) -> None:
        self._opener, self._seconds = opener, seconds
        self._turn = threading.Lock()
        self._running: tuple[Any, Connection, tempfile.TemporaryDirectory] | None = None
        self._closed = False

    def answer(self, call: Call, abandoned: Callable[[], bool]) -> Answer:
        """Run an analysis, unless it passes the time limit or its page is `abandoned`."""
        with self._turn:
            if abandoned() or self._closed:
                raise TimeLimitError("The analysis was cancelled.")
            try:
                pipe = self._pipe()
                pipe.send(call)
                self._wait(pipe, abandoned)
                outcome = pipe.recv()
            except (EOFError, OSError):
                self._end()
                raise TooLargeError(
                    "The analysis ended without an answer, as when memory runs out."
                ) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _wait(self, pipe: Connection, abandoned: Callable[[], bool]) -> None:
        began = time.monotonic()
        while not pipe.poll(0.1):
            spent = time.monotonic() - began
            if spent > self._seconds or (spent > GRACE and abandoned()):
                self._end()
                raise TimeLimitError(
                    f"The analysis was cancelled after {spent:.0f} s. Its command has no time "
                    "limit, and `bouton explore --timeout` raises this one."
                )

    def _pipe(self) -> Connection:
        if self._running and not self._running[0].is_alive():
            self._end()
        if self._running is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            folder = tempfile.TemporaryDirectory(prefix="bouton-", ignore_cleanup_errors=True)
            process = context.Process(
                target=_serve, args=(theirs, self._opener, folder.name), daemon=True
            )
            process.start()
            theirs.close()
            self._running = process, ours, folder
        return self._running[1]

    def _end(self) -> None:
        running, self._running = self._running, None
        if running:
            process, _, folder = running
            process.kill()
            process.join()
            folder.cleanup()

    def close(self) -> None:
        self._closed = True
        self._end()


def _serve(pipe: Connection, opener: Callable[[], Connectome], folder: str) -> None:
    """Its temporary files go in a `folder` that is deleted even if this process is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the explorer, which ends this
    tempfile.tempdir = folder
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a kill would leak
    with opener() as connectome, suppress(EOFError, BrokenPipeError):
        while True:
            call = pipe.recv()
            try:
                outcome: Answer | Exception = call.answer(connectome)
            except BoutonError as error:
                outcome = error
            except Exception:
                outcome = RuntimeError(traceback.format_exc())
            pipe.send(outcome)
