"""Linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit the BLAS libraries that are loaded by now. Also a decorator.

    The matrices here are small and many. Threads gain nothing on them, and on a busy machine
    their waiting for each other makes a run ten times slower.
    """
    with threadpool_limits(1, "blas"):
        yield
