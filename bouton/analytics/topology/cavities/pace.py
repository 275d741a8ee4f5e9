"""Progress and Ctrl-C for loops that call many short kernels under one bar."""

from collections.abc import Callable
from typing import Any, TypeVar

from bouton.analytics.topology.effort import DONE, STOP, TOTAL, Effort

T = TypeVar("T")


def run(effort: Effort, kernel: Callable[..., T], *arguments: Any) -> T:
    """Call a kernel whose last parameter is the meter, leaving the bar where it is."""
    result = kernel(*arguments, effort.meter)
    if effort.meter[STOP]:
        raise KeyboardInterrupt
    return result


def show(effort: Effort, stage: str, done: int = 0, total: int = 1) -> None:
    effort.stage, effort.meter[DONE], effort.meter[TOTAL] = stage, done, total
