"""The independent columns of a boundary matrix that is too large to hold, a piece at a time.

A column with two ones says that those two rows are equal in homology, and a column with a single
one that its row is zero. Rows are merged accordingly, which shortens other columns, until few are
left for the full reduction.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import inlined, kernel
from bouton.analytics.topology.effort import Effort, spend
from bouton.analytics.topology.homology.rank import Columns, independent


class _Piece(NamedTuple):
    """Some columns of the matrix."""

    rows: np.ndarray
    """A line a column: the rows in which it has a one."""
    numbers: np.ndarray


def independent_in_pieces(
    tables: Iterable[np.ndarray], cleared: np.ndarray, order: int, effort: Effort
) -> np.ndarray:
    """The numbers of a largest set of independent columns, as `independent` would mark them.

    The columns come as the lines of several `tables`, and are numbered through all of them. Of
    edges, which have two rows each, the earliest are chosen, as in Kruskal's spanning forest.
    """
    zero = len(cleared)  # one more row, into which those that are zero are merged
    equal_to = np.arange(zero + 1, dtype=np.uint32)
    equal_to[:zero][cleared] = zero
    merged_by = np.full(zero, -1, np.int32)

    def swept(piece: _Piece) -> _Piece:
        left = _Piece(np.empty_like(piece.rows), np.empty_like(piece.numbers))
        count = effort.call(f"Rank of order {order}", _sweep, *piece, equal_to, merged_by, *left)
        return _Piece(left.rows[:count].copy(), left.numbers[:count].copy())

    pieces, seen = [], 0
    for table in tables:
        pieces.append(swept(_Piece(table, np.arange(seen, seen + len(table), dtype=np.int32))))
        seen += len(table)
    while 0 < (waiting := sum(len(piece.rows) for piece in pieces)) < 0.95 * seen:
        for index, piece in enumerate(pieces):
            pieces[index] = swept(piece)
        seen = waiting
    rows, numbers = map(np.concatenate, zip(*pieces, strict=True))
    del pieces
    chosen = merged_by[merged_by >= 0]
    if not len(rows):
        return chosen
    rest = Columns(*_columns(rows, equal_to))
    return np.append(chosen, numbers[independent(rest, merged_by >= 0, order, effort)])


@kernel
def _sweep(
    rows: np.ndarray,
    numbers: np.ndarray,
    equal_to: np.ndarray,
    merged_by: np.ndarray,
    rows_left: np.ndarray,
    numbers_left: np.ndarray,
    meter: np.ndarray,
) -> int:
    """Merge the rows of each column that has only one or two. Copy the longer ones, and count them.

    The lower row is merged into the higher, so zero, the highest, is never merged into another.
    """
    zero, count = len(merged_by), 0
    for column in range(len(rows)):
        length = _shorten(rows, column, equal_to, rows_left, count)
        if length > 2:
            numbers_left[count] = numbers[column]
            count += 1
        elif length:
            first, second = rows_left[count, 0], rows_left[count, 1] if length == 2 else zero
            equal_to[min(first, second)] = max(first, second)
            merged_by[min(first, second)] = numbers[column]
    spend(meter, 4 * rows.size)
    return count


@kernel
def _columns(rows: np.ndarray, equal_to: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two arrays of `Columns`, with only the rows that were not merged."""
    starts, entries = np.zeros(len(rows) + 1, np.int64), np.empty(rows.size, np.int32)
    short = np.empty((1, rows.shape[1]), np.int32)
    for column in range(len(rows)):
        starts[column + 1] = starts[column] + _shorten(rows, column, equal_to, short, 0)
        for place in range(starts[column + 1] - starts[column]):
            entries[starts[column] + place] = short[0, place]
    return starts, entries[: starts[-1]]


@inlined
def _shorten(
    rows: np.ndarray, column: int, equal_to: np.ndarray, short: np.ndarray, line: int
) -> int:
    """Write a column into a line of `short` as its rows are now merged, and return its length.

    Equal rows cancel in pairs, and zeros fill the rest of the line.
    """
    zero, length = len(equal_to) - 1, 0
    for place in range(rows.shape[1]):
        row = np.uint32(rows[column, place])
        while equal_to[row] != row:
            equal_to[row] = equal_to[equal_to[row]]  # halves the way for the next time
            row = equal_to[row]
        if row == zero:
            continue
        twin = 0
        while twin < length and short[line, twin] != row:
            twin += 1
        if twin < length:
            length -= 1
            short[line, twin] = short[line, length]
        else:
            short[line, length] = row
            length += 1
    for place in range(length, rows.shape[1]):
        short[line, place] = zero
    return length
