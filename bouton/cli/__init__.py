"""The command line: parsing and printing only.

Each module here that does not start with an underscore is a command: its docstring is the help,
and its `command` does the work. Each job is a command too. Only the one that runs is imported.
"""

import ast
import gc
import io
import os
import pkgutil
import re
import signal
import sys
import time
from collections.abc import Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from bouton import __version__, jobs, options
from bouton.cli import _common, _log
from bouton.errors import BoutonError, InputError
from bouton.files import expanded
from bouton.progress import log

HELP = """Load a connectome into Neo4j, analyse it, and query the answers.

Start with `bouton demo`, or with `bouton load FILE...` in a new folder.
"""

_signals: list[signal.Signals] = []


def build(arguments: Sequence[str] = ()) -> App:
    """The commands. Other packages' are looked for unless `arguments` name one of bouton's."""
    app = App(
        name="bouton",
        help=HELP,
        usage="Usage: bouton [-C WORKSPACE] [--log FILE] COMMAND",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative_iterable=(), negative_none=()),
        result_action="return_value",
        exit_on_error=False,
        print_error=False,
    )
    app.register_install_completion_command()
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            text = _docstring(Path(__file__).with_name(f"{module.name}.py"))
            app.command(f"{__name__}.{module.name}:command", name=module.name, help=text)
    for name in jobs.built_in():
        text = _docstring(Path(jobs.__file__).with_name(f"{name}.py"))
        app.command(f"{__name__}._analysis:{name}", name=name, help=text, group="Analyses")

    @app.meta.default
    def _(
        *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
        workspace: Annotated[Path, Parameter(name=["--workspace", "-C"])] = Path(),
        log: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    ) -> None:
        """
        Parameters
        ----------
        workspace
            The folder with bouton.toml.
        log
            Append a line of JSON for each event to this file, or with - to standard error.
        """
        if log:
            _log.to_file(log)
            command = " ".join(app.parse_commands(tokens)[0])  # arguments may hold secrets
            where = str(expanded(workspace).resolve())
            _log.event("started", command=command, workspace=where, version=__version__)
        _common.workspace.set(workspace)
        app(tokens)

    if all(word.startswith("-") for word in app.meta.parse_commands(arguments)[0]):
        for name, home in jobs.installed().items():
            if name in app:
                log.warning("The analysis in %s needs another name than the command %s", home, name)
                continue
            text = _docstring(file) if (file := _source(home)) else f"From {home}."
            app.command(f"{__name__}._analysis:{name}", name=name, help=text, group="Analyses")
    return app


def _source(module: str) -> Path | None:
    """A module's file, found without importing its package, which may be slow or broken."""
    package, *parts = module.split(".")
    spec = find_spec(package)
    for part in parts:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


def _docstring(file: Path) -> str:
    """With a paragraph on one line, for the terminal to wrap."""
    try:
        text = ast.get_docstring(ast.parse(file.read_bytes())) or ""
    except SyntaxError as error:  # in another package, and no reason for `--help` to fail
        return f"Cannot be run: {error}"
    return re.sub(r"(?<=\S)\n(?=\S)", " ", text)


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
