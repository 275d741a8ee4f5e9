"""How much memory there is, on the machine or in its container."""

from functools import cache
from pathlib import Path

import psutil


def memory_budget() -> int:
    """The bytes that one analysis may plan to use: half of the machine's, or its container's."""
    return total() // 2


def free_memory() -> int:
    """The bytes that are free now, which in a container is no more than its limit."""
    return min(psutil.virtual_memory().available, total())


def megabytes(share: float, least: int) -> int:
    """A share of the machine's memory."""
    return max(int(total() * share) >> 20, least)


@cache
def total() -> int:
    machine = psutil.virtual_memory().total
    try:
        return min(machine, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    except (OSError, ValueError):  # not Linux, or "max"
        return machine
