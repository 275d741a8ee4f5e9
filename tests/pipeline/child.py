"""bouton's command line in a process of its own, which can be held at a chosen step."""

import functools
import itertools
import multiprocessing
import os
import pkgutil
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

WRITE = "bouton.graph.client.Graph.write"
COMMIT = f"{__name__}._about_to_commit"
THOROUGH = bool(os.environ.get("BOUTON_TEST_THOROUGH"))
"""Whether to try every point of a fault, and not only those that fit in a quick run."""
thorough = pytest.mark.skipif(not THOROUGH, reason="slow: set BOUTON_TEST_THOROUGH=1")

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    ["pandas", "pydantic", "tomlkit", "tqdm", "filelock", "bouton.cli", "bouton.connectome"]
    + [f"bouton.pipeline.{module}" for module in ("adding", "refresh", "workspace.restore")]
    + [f"bouton.jobs.{job}" for job in ("polarity", "cliques")]
)


class Child:
    """`bouton -C WORKSPACE ARGUMENTS`, stopped after call number `calls` of the function `at`.

    `settings` replaces constants by their dotted names. `largest` limits the size of files.
    """

    def __init__(
        self, connectome, *arguments, at=WRITE, calls=0, settings=(), env=(), largest=None
    ):
        self._output = tempfile.NamedTemporaryFile("r")  # noqa: SIM115 (closed on exit)
        command = ["bouton", "-C", str(connectome.workspace.root), *map(str, arguments)]
        settings = {"bouton.graph.write.batches.ROWS_A_TRANSACTION": 20, **dict(settings)}
        given = (command, os.environ | dict(env), self._output.name, at, calls, settings, largest)
        self._process = _context.Process(target=_main, args=given)
        self._process.start()

    def held(self):
        """Wait until it is at its step. False if it ended well before it got there."""
        deadline = time.monotonic() + 150
        while self._process.is_alive():
            assert time.monotonic() < deadline, self.output
            try:
                if psutil.Process(self._process.pid).status() == psutil.STATUS_STOPPED:
                    return True
            except psutil.NoSuchProcess:
                break
            time.sleep(0.005)
        assert self.wait() == 0, self.output
        return False

    def send(self, number):
        os.kill(self._process.pid, number)

    def resume(self):
        self.send(signal.SIGCONT)
        return self.wait()

    def kill(self):
        self.send(signal.SIGKILL)
        assert self.wait() == -signal.SIGKILL

    def wait(self):
        self._process.join(150)
        return self._process.exitcode

    @property
    def output(self):
        return Path(self._output.name).read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()
        self._output.close()


def killed(connectome, *arguments, **where):
    """Whether the command got as far as its step, where it is killed."""
    with Child(connectome, *arguments, **where) as child:
        if held := child.held():
            child.kill()
        return held


def _replace(name, make):
    owner, _, attribute = name.rpartition(".")
    owner = pkgutil.resolve_name(owner)
    setattr(owner, attribute, make(getattr(owner, attribute)))


def _about_to_commit():
    """A step inside each write transaction, after its last statement."""


def _announcing(execute_write):
    def execute(session, work):
        @functools.wraps(work)
        def announced(transaction):
            result = work(transaction)
            _about_to_commit()
            return result

        return execute_write(session, announced)

    return execute


def _main(command, environment, output, at, calls, settings, largest):
    from bouton import cli

    def holding(function):
        counter = itertools.count(1)

        def wrapper(*arguments, **keywords):
            result = function(*arguments, **keywords)
            if next(counter) == calls:
                os.kill(os.getpid(), signal.SIGSTOP)
            return result

        return wrapper

    os.environ.clear()
    os.environ.update(environment)
    descriptor = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _replace("neo4j.Session.execute_write", _announcing)
    _replace(at, holding)
    for name, setting in settings.items():
        _replace(name, lambda _, setting=setting: setting)
    if largest:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest, largest))
    sys.argv = command
    cli.main()
