"""Write bouton/methods.py from the jobs: python -m scripts.write_methods"""

import subprocess
import sys
import textwrap
from pathlib import Path

from bouton import jobs
from bouton.jobs._shared import signature

FILE = Path(__file__).parents[1] / "bouton/methods.py"
HEAD = '''\
"""A typed method for each analysis, for `help()`, editors and mypy.

Do not edit: `python -m scripts.write_methods` writes this file from the modules in bouton/jobs/.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
{imports}


class AnalysisMethods(ABC):
    """The analyses of a `Connectome`."""

    @abstractmethod
    def _call(self, name: str, arguments: dict[str, Any]) -> Any:
        """Run the analysis `name` with the arguments of its method."""
'''


def method(name):
    job, parameters = jobs.find(name), ["self"]
    for option in signature.options(job):
        if not (option.positional or any(each.startswith("*") for each in parameters)):
            parameters.append("*")
        parameters.append(f"{option.name}: {option.annotation} = {option.default!r}")
        if option.positional:
            parameters.append(f"*more_{option.name}: {option.annotation.split(' | Iterable')[0]}")
    docstring = signature.docstring(job, 89).replace("\\", "\\\\")
    body = f'"""{docstring}\n"""\nreturn self._call("{name}", locals())'
    head = f"def {name}({', '.join(parameters)}) -> {signature.result_type(job).__name__}:"
    return textwrap.indent(f"\n{head}\n{textwrap.indent(body, '    ')}\n", "    ")


def source():
    results = [signature.result_type(jobs.find(name)) for name in jobs.built_in()]
    imports = sorted({f"    from {each.__module__} import {each.__name__}" for each in results})
    text = HEAD.format(imports="\n".join(imports)) + "".join(map(method, jobs.built_in()))
    ruff = [Path(sys.executable).with_name("ruff"), "format", "--stdin-filename", FILE]
    return subprocess.check_output(ruff, input=text, encoding="utf-8")


if __name__ == "__main__":
    FILE.write_text(source(), encoding="utf-8")
