"""The command line: parsing and printing only.

Each module here that does not start with an underscore is a command: its docstring is the help,
and its `command` does the work. Each job is a command too. Only the one that runs is imported.
"""

import gc
import io
import os
import signal
import sys
import time

from cyclopts import CycloptsError, UnusedCliTokensError

from bouton import options
from bouton.cli import _log
from bouton.cli._commands import build
from bouton.errors import BoutonError, InputError
from bouton.progress import log

_signals: list[signal.Signals] = []


def run(arguments: list[str]) -> int:
    """Run a command, and return its exit code."""
    began = time.monotonic()
    with _log.to_stderr():
        code = _attempt(arguments)
        _log.event("finished", code=code, seconds=round(time.monotonic() - began, 3))
    return code


def _attempt(arguments: list[str]) -> int:
    try:
        build(arguments).meta(arguments)
    except BaseException as error:
        if _signals:  # libraries turn an interruption into errors of their own
            log.error("Stopped by %s.", _signals[0].name)
            return 128 + _signals[0]
        return _explain(error)
    return 0


def _explain(error: BaseException) -> int:
    match error:
        case SystemExit():
            return int(error.code or 0)
        case UnusedCliTokensError(unused_tokens=[*words]):
            log.error("No option takes %s. `--help` lists the options.", " ".join(words))
            return InputError.exit_code
        case CycloptsError(argument=option) if option and hasattr(error.__cause__, "errors"):
            # Once pydantic is imported, cyclopts has it check the ranges before bouton does.
            log.error("%s", options.explain(option.field_info.name, error.__cause__))
            return InputError.exit_code
        case CycloptsError():
            error.verbose = False
            log.error("%s", error)
            return InputError.exit_code
        case BrokenPipeError():
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        case BoutonError() | OSError():
            log.error("%s", error)
            return getattr(error, "exit_code", 1)
        case Exception():
            log.error("This is a fault in bouton.", exc_info=error)
            return 1
    raise error


def _stop(number: int, _: object) -> None:
    """Unwind as Ctrl-C does, which frees the locks. The same signal again kills at once."""
    _signals.append(signal.Signals(number))
    signal.signal(number, signal.SIG_DFL)
    raise KeyboardInterrupt


def _write_any_text() -> None:
    """Redirected output is UTF-8 under any code page. A terminal gets escapes for what it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def main() -> None:
    _write_any_text()
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    code = run(sys.argv[1:])
    gc.freeze()  # so that exiting does not go through them either
    sys.exit(code)
