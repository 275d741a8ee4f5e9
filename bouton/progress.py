"""Notes and progress bars. Both go to standard error, and bars only to a terminal."""

import logging
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("bouton")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Iterate over `items`, with a bar once that has taken more than a second."""
    from tqdm import tqdm

    return tqdm(items, description, total, leave=False, delay=1, disable=None)
