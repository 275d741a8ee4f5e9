"""The rank of a sparse matrix over GF(2)."""

from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.bits import lowest_bit
from bouton.analytics.topology.effort import DONE, TOTAL, Effort, doubled, spend


class Columns(NamedTuple):
    """Column c has a one in each of the distinct rows `entries[starts[c]:starts[c + 1]]`."""

    starts: np.ndarray
    entries: np.ndarray

    @staticmethod
    def of(table: np.ndarray) -> "Columns":
        """A column for each row of `table`."""
        return Columns(np.arange(0, table.size + 1, table.shape[1]), table.ravel())


def independent(matrix: Columns, cleared: np.ndarray, order: int, effort: Effort) -> np.ndarray:
    """Mark a largest set of independent columns of the boundary matrix of `order`.

    The `cleared` rows, which are the independent columns of the order below, are sums of other
    rows and are left out.
    """
    stage = f"Rank of order {order}"
    width = len(matrix.starts) - 1
    chosen = np.zeros(width, np.bool_)
    if not len(matrix.entries):
        return chosen
    begins, ends, pool = effort.call(stage, _peel, *matrix, cleared.copy(), order == 1, chosen)
    rows = np.flatnonzero(ends > begins)[::-1].copy()
    if len(rows):
        chosen |= _reduce_all(rows, begins, ends, pool, width, stage, effort)[1] >= 0
    return chosen


def reduced(matrix: Columns, height: int, effort: Effort) -> tuple[Columns, np.ndarray]:
    """Add earlier columns to each column, until no two have the same first row.

    Each column's rows must rise. Also return, for each row, the column that starts with it, or −1.
    """
    begins, ends = matrix.starts[:-1].copy(), matrix.starts[1:].copy()
    pool, columns = np.append(matrix.entries, 0).astype(np.int32), np.arange(len(begins))
    pool, owner = _reduce_all(columns, begins, ends, pool, height, effort.stage, effort)
    starts = np.append(0, np.cumsum(ends - begins))
    places = np.arange(starts[-1]) + np.repeat(begins - starts[:-1], ends - begins)
    return Columns(starts, pool[places]), owner


def _reduce_all(
    rows: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    pool: np.ndarray,
    width: int,
    stage: str,
    effort: Effort,
) -> tuple[np.ndarray, np.ndarray]:
    """Call `_reduce` with a larger pool until it is done. Return that pool, and `owner`."""
    owner, done, used = np.full(width, -1, np.int32), 0, int(ends[rows].max(initial=0))
    while True:
        done, used = effort.call(stage, _reduce, rows, done, begins, ends, pool, used, owner)
        if done == len(rows):
            return pool, owner
        pool = doubled(pool)


@kernel
def _peel(
    starts: np.ndarray,
    entries: np.ndarray,
    gone: np.ndarray,
    of_edges: bool,
    chosen: np.ndarray,
    meter: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Choose each one that is alone in its row or column, which changes no other entry.

    Return the rows that remain, packed at the front of a pool, each with its columns rising.
    """
    height, width = len(gone), len(chosen)
    begins, in_row = np.empty(height + 1, np.int64), np.zeros(height, np.int32)
    in_column = np.empty(width, np.int32)
    for column in range(width):
        count = 0
        for entry in range(starts[column], starts[column + 1]):
            live = not gone[entries[entry]]
            in_row[entries[entry]] += live
            count += live
        in_column[column] = count
    ends, begins[0] = np.empty(height, np.int64), 0
    queue, queued = np.empty(height + width, np.int64), 0  # columns as they are, rows as −1 − row
    for row in range(height):
        ends[row], begins[row + 1] = begins[row], begins[row] + in_row[row]
        if in_row[row] == 1:
            queue[queued] = -1 - row
            queued += 1
    pool = np.empty(begins[height] + 1, np.int32)
    for column in range(width):
        for entry in range(starts[column], starts[column + 1]):
            if not gone[entries[entry]]:
                pool[ends[entries[entry]]] = column
                ends[entries[entry]] += 1
        if in_column[column] == 1:
            queue[queued] = column
            queued += 1

    spend(meter, 10 * len(entries))
    taken, seed = 0, 0
    while not spend(meter, 30):
        if taken < queued:
            row = column = queue[taken]
            taken += 1
            if column >= 0:
                if in_column[column] != 1:
                    continue
                entry = starts[column]
                while gone[entries[entry]]:
                    entry += 1
                row = entries[entry]
            else:
                row = -1 - row
                if gone[row] or in_row[row] != 1:
                    continue
                entry = begins[row]
                while not in_column[pool[entry]]:
                    entry += 1
                column = pool[entry]
            chosen[column], in_column[column] = True, 0
            for entry in range(starts[column], starts[column + 1]):
                other = entries[entry]
                in_row[other] -= 1
                if in_row[other] == 1 and not gone[other]:
                    queue[queued] = -1 - other
                    queued += 1
        else:
            # The rows of a connected part of a graph add up to zero, so any one of them can go.
            while seed < height and gone[seed]:
                seed += 1
            if not of_edges or seed == height:
                break
            row = seed
        gone[row] = True
        spend(meter, 8 * (ends[row] - begins[row]))
        for entry in range(begins[row], ends[row]):
            other = pool[entry]
            if in_column[other]:
                in_column[other] -= 1
                if in_column[other] == 1:
                    queue[queued] = other
                    queued += 1

    used = 0
    for row in range(height):
        begin, begins[row] = begins[row], used
        if not gone[row]:
            for entry in range(begin, ends[row]):
                pool[used] = pool[entry]
                used += in_column[pool[entry]] > 0
        ends[row] = used
    return begins[:height], ends, pool


@kernel
def _reduce(
    rows: np.ndarray,
    done: int,
    begins: np.ndarray,
    ends: np.ndarray,
    pool: np.ndarray,
    used: int,
    owner: np.ndarray,
    meter: np.ndarray,
) -> tuple[int, int]:
    """Add earlier rows to each row until it is zero or owns its first column.

    A changed row moves to the end of `pool`. Return how many rows are done, which is not all of
    them if the pool is full, and how much of it is used.
    """
    bits = np.zeros((len(owner) >> 6) + 1, np.int64)
    busy = np.zeros((len(bits) >> 6) + 1, np.int64)  # the words of `bits` that may not be zero
    for place in range(done, len(rows)):
        meter[DONE], meter[TOTAL] = place, len(rows)
        row = rows[place]
        first = np.int64(pool[begins[row]])
        if owner[first] >= 0:
            added = row
            while added >= 0:
                for entry in range(begins[added], ends[added]):
                    one = np.uint32(pool[np.uint64(entry)])
                    bits[one >> 6] ^= 1 << (one & 63)
                    busy[one >> 12] |= 1 << (one >> 6 & 63)
                if spend(meter, 20 + 2 * (ends[added] - begins[added])):
                    return place, used
                first = _first(bits, busy, first)
                added = owner[first] if first >= 0 else -1
            end, column = used, first
            while column >= 0:
                if end == len(pool):
                    return place, used
                pool[end] = column
                end += 1
                bits[column >> 6] &= bits[column >> 6] - 1
                column = _first(bits, busy, column)
            spend(meter, 4 * (end - used) + len(busy))
            begins[row], ends[row], used = used, end, end
        if first >= 0:
            owner[first] = row
    return len(rows), used


@step
def _first(bits: np.ndarray, busy: np.ndarray, start: int) -> int:
    """The lowest bit that is set, or −1, given that none is below `start`."""
    for group in range(start >> 12, len(busy)):
        while busy[group]:
            word = group << 6 | lowest_bit(busy[group])
            if bits[word]:
                return word << 6 | lowest_bit(bits[word])
            busy[group] &= busy[group] - 1
    return -1
