"""Sending the independent pieces of analyses to a Dask cluster."""

from __future__ import annotations

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from bouton.analytics.parallel import mapper
from bouton.errors import InputError, ServerError
from bouton.pipeline.run import checksums

if TYPE_CHECKING:
    from distributed import Client, Future

SECONDS_TO_CONNECT = 10.0
SECONDS_WITHOUT_WORKERS = 300.0
"""A cluster that scales on demand needs some time to start one."""


@contextmanager
def using(address: str | None) -> Iterator[None]:
    """Within this, `spread` works on the cluster whose scheduler is at `address`, if any."""
    if address is None:
        yield
        return
    with _connect(address) as client:
        token = mapper.set(partial(_map, client, address))
        try:
            yield
        finally:
            mapper.reset(token)


def _connect(address: str) -> Client:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install 'bouton[cluster]'") from error
    try:
        get_address_host_port(address)
    except ValueError as error:
        raise InputError(
            f"{address!r} is not a scheduler's address such as tcp://HOST:8786: {error}"
        ) from error
    try:
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except OSError as error:
        raise ServerError(
            f"Cannot reach a Dask scheduler at {address}. Check that `dask scheduler` runs there, "
            "or leave out --scheduler to work on this machine."
        ) from error


def _map(
    client: Client, address: str, function: Callable[[Any], Any], pieces: Sequence[Any]
) -> Iterator[Any]:
    """All goes as bytes, which Dask does not look into.

    The function, with the data bound to it, is sent once. As a task's result rather than
    scattered, it outlives the worker that holds it.
    """
    from distributed import KilledWorker

    code = checksums.of_folder("analytics")
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of large data
            shared = client.submit(bytes, pickle.dumps(function), pure=False)
            sent = list(map(pickle.dumps, pieces))
            futures = client.map(_call, sent, function=shared, code=code, pure=False)
        for future in futures:
            yield _result(client, future)
    except KilledWorker as error:
        raise ServerError(
            f"Workers of {address} kept dying on one piece. They may need more memory."
        ) from error
    except (CancelledError, OSError, RuntimeError, ImportError) as error:
        raise ServerError(f"The cluster at {address} failed: {error}") from error


def _result(client: Client, future: Future) -> Any:
    while not future.done():
        try:
            return future.result(timeout=1)
        except TimeoutError:
            client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
    return future.result()


def _call(piece: bytes, function: bytes, code: str) -> Any:
    if checksums.of_folder("analytics") != code:
        raise ServerError(
            "A Dask worker has another version of bouton, whose results could differ. "
            "Install this one there, and restart the worker."
        )
    return pickle.loads(function)(pickle.loads(piece))
