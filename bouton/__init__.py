"""Connectomes in Neo4j, with their signs, strengths, topology and activity written back."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from bouton.errors import (
    BoutonError,
    BusyError,
    InputError,
    RefusedError,
    ServerError,
    TooLargeError,
)

if TYPE_CHECKING:
    from bouton.connectome import Connectome

__version__ = "0.1.0"
__all__ = [
    "BoutonError",
    "BusyError",
    "InputError",
    "RefusedError",
    "ServerError",
    "TooLargeError",
    "open",
]


def open(workspace: str | os.PathLike[str] = ".") -> Connectome:
    """The connectome of a workspace folder, which the first `load` makes if there is none."""
    from bouton.connectome import Connectome

    return Connectome(workspace)
