"""What the commands share."""

from __future__ import annotations

import sys
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import bouton
from bouton.cli import _log

if TYPE_CHECKING:
    from bouton.connectome import Connectome

workspace: ContextVar[Path] = ContextVar("workspace")

Flag = Annotated[bool, Parameter(negative=())]
Json = Annotated[Flag, Parameter(help="Print the summary as JSON.")]
Force = Annotated[
    Flag,
    Parameter(help="Go on, after a backup, even if much of the graph or people's work would go."),
]
Scheduler = Annotated[
    str | None, Parameter(help="Send independent pieces to the Dask scheduler at this address.")
]


def connectome(*, arrays: bool = True) -> Connectome:
    """The workspace that -C names.

    The driver imports NumPy, pandas and Arrow if it can, which takes longer than most queries.
    A command that sends it no `arrays` hides them from it.
    """
    hidden = [] if arrays else [m for m in ("numpy", "pandas", "pyarrow") if m not in sys.modules]
    modules: dict[str, Any] = sys.modules
    modules.update(dict.fromkeys(hidden))
    try:
        return bouton.open(workspace.get())
    finally:
        for module in hidden:
            del modules[module]


def show(result: Any, json: bool) -> None:
    """Print a result's summary."""
    from bouton.text import to_json

    summary = result.summary()
    _log.event("result", summary=summary)
    print(to_json(summary) if json else result)
