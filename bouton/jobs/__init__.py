"""One module an analysis. Its name is the command, the Python method and the bouton.toml section.

A module's docstring is the command's help: one line, then details and an example. What else it
defines is described by `Job`. Modules that start with an underscore are shared by several jobs.
Another package adds a job through an entry point: docs/own-analysis.md shows a whole small one.
"""

from __future__ import annotations

import importlib
import pkgutil
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from bouton.errors import InputError
from bouton.progress import log

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    import pandas as pd

    from bouton.graph.client import Graph
    from bouton.graph.elements import Element

ENTRY_POINTS = "bouton.analyses"
_PARTS = ("Parameters", "reads", "writes", "pull", "compute", "elements", "slot")


class Result(Protocol):
    """What an analysis returns: a dataclass, whose `str()` is the printed summary.

    It is kept as Parquet and JSON, so it holds only plain values, arrays, tables and dataclasses.
    """

    @property
    def table(self) -> pd.DataFrame:
        """The main table."""

    def tables(self) -> Mapping[str, pd.DataFrame]:
        """Every table that can be exported, by name, the main one first."""

    def summary(self) -> dict[str, Any]:
        """The figures for `--json`: small, and made of plain values with no NaN."""


class Job(Protocol):
    """The contents of a job's module."""

    __name__: str

    Parameters: type[Any]
    """A frozen dataclass with a default and a docstring for each field; usually a `Selector`.

    Fields hold text, numbers, booleans, None or tuples of those. One that is not keyword-only
    is a positional argument. Ranges go in the annotations, as `bouton.options` shows.
    """

    # Optional: `INDEXES`, a list of (label, property) by which queries find its result nodes;
    # and for the method's docstring, `EXAMPLE`, a doctest on the demo's `worm`, and `PAPER`.
    # `OTHERS` maps each option that names files to "connectome" or "table". Those are kept and
    # followed, and `pull` gets a third argument: a `_others.Other` for each word given.
    # `beside(parameters, stored)` may adjust new parameters to those of its stored runs.
    # Parameters in `NOT_STORED` only ask about a result, and go to `afterwards(result, **those)`.

    def reads(self, parameters: Any) -> set[str]:
        """Name what `pull` reads. It is run after the analyses that write any of it.

        `"ConnectsTo.sign"` is one property, `"Rule"` a label or relationship type with all its
        properties, and `"*"` everything. A selector's `reads()` gives those of its wiring.
        """

    def writes(self, parameters: Any) -> set[str]:
        """Name what `elements` may give, in the same words."""

    def pull(self, graph: Graph, parameters: Any) -> Any:
        """Read everything that the result depends on, in a fixed order, and nothing more.

        The checksum of what is returned (dataclasses, tuples, dicts, arrays, DataFrames and
        plain values) decides whether a stored result is still current. For most analyses it is
        `graph.subgraph(parameters)`.
        """

    def compute(self, inputs: Any, parameters: Any) -> Result:
        """Do the analysis, with no I/O."""

    def elements(self, result: Any) -> Iterable[Element]:
        """Say what the graph should hold, as `graph.elements`, with nodes before their links.

        A value for each cell is `OnCells`. If runs on two selections are to stand side by side, put
        it on a link between the cell and a result node instead, as on :InComplex.
        """

    def slot(self, parameters: Any) -> str:
        """Name the place of a result: a run replaces the earlier one that had the same slot.

        If runs of different slots make the same node, by label and key, the later one owns it.
        """


def built_in() -> list[str]:
    """The names of the analyses that come with bouton."""
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]


@cache
def installed() -> dict[str, str]:
    """The module of each analysis that another installed package adds, by its name."""
    # Asking importlib.metadata would add a sixth to the time of `bouton --help`, so look first.
    files = (file for folder in sys.path for file in Path(folder).glob("*-info/entry_points.txt"))
    if not any(ENTRY_POINTS.encode() in file.read_bytes() for file in files):
        return {}
    from importlib.metadata import entry_points

    found = sorted({(each.name, each.module) for each in entry_points(group=ENTRY_POINTS)})
    uses = Counter([*built_in(), "sources", *(name for name, _ in found)])
    usable = {}
    for name, module in found:
        if uses[name] == 1 and re.fullmatch("[a-z][a-z0-9_]*", name):
            usable[name] = module
        else:
            log.warning(
                "The analysis in %s is left out: its name, %s, is taken or no lower-case word",
                module,
                name,
            )
    return usable


def names() -> list[str]:
    """The names of all analyses: bouton's, then those of other packages."""
    return [*built_in(), *installed()]


def is_question(job: Job) -> bool:
    """Whether a job's result is stored only when it is saved under a name: see `_question`."""
    return hasattr(job.Parameters, "save")


def find(name: str) -> Job:
    """Import the module of the analysis `name`."""
    if name in built_in():
        return cast("Job", importlib.import_module(f"{__name__}.{name}"))
    if name not in installed():
        raise InputError(f"There is no analysis named {name}. There are: {', '.join(names())}.")
    module = installed()[name]
    try:
        job = importlib.import_module(module)
    except Exception as error:
        raise InputError(f"The analysis {name} cannot be imported: {error!r}") from error
    if missing := [part for part in _PARTS if not hasattr(job, part)]:
        raise InputError(f"{module} is not yet an analysis: it lacks {', '.join(missing)}.")
    return cast("Job", job)
