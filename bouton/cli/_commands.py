"""Finding the commands and their help, without importing them."""

import ast
import pkgutil
import re
from collections.abc import Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from bouton import __version__, jobs
from bouton.cli import _common, _log
from bouton.files import expanded
from bouton.progress import log

HELP = """Load a connectome into Neo4j, analyse it, and query the answers.

Start with `bouton demo`, or with `bouton load FILE...` in a new folder.
"""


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
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not module.name.startswith("_"):
            text = _docstring(Path(__file__).with_name(f"{module.name}.py"))
            app.command(f"{__package__}.{module.name}:command", name=module.name, help=text)
    for name in jobs.built_in():
        text = _docstring(Path(jobs.__file__).with_name(f"{name}.py"))
        app.command(f"{__package__}._analysis:{name}", name=name, help=text, group="Analyses")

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
            app.command(f"{__package__}._analysis:{name}", name=name, help=text, group="Analyses")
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
