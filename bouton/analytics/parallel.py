"""Independent pieces of work, done here or on a cluster through the same code."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from bouton.progress import track

T = TypeVar("T")
R = TypeVar("R")

mapper: ContextVar[Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]] = ContextVar(
    "mapper", default=map
)


def spread(function: Callable[[T], R], pieces: Sequence[T], description: str) -> list[R]:
    """Apply a pure, picklable `function` to each piece, and return the results in order.

    A piece that draws random numbers carries its own seed, so that results do not depend on
    where it runs.
    """
    return list(track(mapper.get()(function, pieces), description, len(pieces)))
