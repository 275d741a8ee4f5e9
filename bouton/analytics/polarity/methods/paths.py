"""Sums over short paths, at the connections only. No N × N product is ever formed."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, sparray

from bouton.analytics.compiled import kernel
from bouton.subgraph import Wiring

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]
"""A sparse matrix: where each row starts, and each entry's column and value."""

_PIECE = 1 << 16  # connections that a thread takes at a time


def two_steps(pairs: Wiring, first: sparray, second: sparray) -> np.ndarray:
    """`first @ second` at the pairs, for matrices of whole numbers."""
    return _in_threads(_two_steps, pairs, _rows(first), _rows(second.T))


def three_steps(pairs: Wiring, first: sparray, second: sparray, third: sparray) -> np.ndarray:
    """`first @ second @ third` at the pairs."""
    return _in_threads(_three_steps, pairs, _rows(first), _rows(second), _rows(third.T))


def _rows(matrix: sparray) -> Rows:
    # Unsigned indices spare numba a test for negative ones. Single precision holds every count
    # of two-step paths exactly, and keeps a whole brain's row in the cache.
    rows = csr_array(matrix)
    return rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32), rows.data.astype("f4")


def _in_threads(kernel: Callable[..., None], pairs: Wiring, *matrices: Rows) -> np.ndarray:
    sums = np.zeros(len(pairs))
    starts, post = pairs.starts.astype(np.int64), pairs.post.astype(np.int32)
    cuts = np.unique(np.append(pairs.pre[::_PIECE], pairs.size)).tolist()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda cells: kernel(*cells, starts, post, sums, *matrices), pairwise(cuts)))
    return sums


@kernel
def _add(dense: np.ndarray, matrix: Rows, row: int, factor: np.float32) -> None:
    starts, columns, values = matrix
    for entry in range(starts[row], starts[row + 1]):
        dense[columns[entry]] += factor * values[entry]


@partial(kernel, fastmath={"reassoc"})
def _dot(dense: np.ndarray, matrix: Rows, row: int) -> float:
    starts, columns, values = matrix
    total = 0.0
    for entry in range(starts[row], starts[row + 1]):
        total += dense[columns[entry]] * values[entry]
    return total


@kernel
def _two_steps(
    begin: int,
    end: int,
    starts: np.ndarray,
    post: np.ndarray,
    sums: np.ndarray,
    first: Rows,
    last: Rows,
) -> None:
    reached = np.zeros(len(starts) - 1, np.float32)
    for cell in range(begin, end):
        _add(reached, first, cell, np.float32(1))
        for pair in range(starts[cell], starts[cell + 1]):
            sums[pair] = _dot(reached, last, post[pair])
        _add(reached, first, cell, np.float32(-1))


@kernel
def _three_steps(
    begin: int,
    end: int,
    starts: np.ndarray,
    post: np.ndarray,
    sums: np.ndarray,
    first: Rows,
    second: Rows,
    last: Rows,
) -> None:
    reached = np.zeros(len(starts) - 1, np.float32)
    first_starts, columns, values = first
    for cell in range(begin, end):
        if first_starts[cell] == first_starts[cell + 1]:
            continue
        for entry in range(first_starts[cell], first_starts[cell + 1]):
            _add(reached, second, columns[entry], values[entry])
        for pair in range(starts[cell], starts[cell + 1]):
            sums[pair] = _dot(reached, last, post[pair])
        reached[:] = 0
