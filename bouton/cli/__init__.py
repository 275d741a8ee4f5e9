"""The command line: parsing and printing only.

Each module here that does not start with an underscore is a command: its docstring is the help,
and its `command` does the work. Each job is a command too. Only the one that runs is imported.
"""

import ast
import os
import pkgutil
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter

from bouton import __version__, jobs
from bouton.cli import _common
from bouton.errors import BoutonError, InputError
from bouton.progress import log

HELP = """Load a connectome into Neo4j, analyse it, and query the answers.

Start with `bouton demo`, or with `bouton load FILE...` in a new folder.
"""


def build() -> App:
    app = App(
        name="bouton",
        help=HELP,
        usage="Usage: bouton [-C WORKSPACE] COMMAND",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative_iterable=(), negative_none=()),
        result_action="return_value",
        exit_on_error=False,
    )
    app.register_install_completion_command()
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            text = _docstring(Path(__file__).with_name(f"{module.name}.py"))
            app.command(f"{__name__}.{module.name}:command", name=module.name, help=text)
    for name in jobs.names():
        text = _docstring(Path(jobs.__file__).with_name(f"{name}.py"))
        app.command(f"{__name__}._analysis:{name}", name=name, help=text, group="Analyses")

    @app.meta.default
    def _(
        *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
        workspace: Annotated[Path, Parameter(name=["--workspace", "-C"])] = Path(),
    ) -> None:
        """
        Parameters
        ----------
        workspace
            The folder with bouton.toml.
        """
        _common.workspace.set(workspace)
        app(tokens)

    return app


def _docstring(file: Path) -> str:
    return ast.get_docstring(ast.parse(file.read_bytes())) or ""


def run(arguments: list[str]) -> int:
    """Run a command, and return its exit code."""
    with _common.notes_to_stderr():
        try:
            build().meta(arguments)
        except CycloptsError:
            return InputError.exit_code
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except (BoutonError, OSError) as error:
            log.error("%s", error)
            return getattr(error, "exit_code", 1)
        except SystemExit as leaving:
            return int(leaving.code or 0)
    return 0


def main() -> None:
    sys.exit(run(sys.argv[1:]))
