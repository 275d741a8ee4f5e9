"""Telling who owns a value, by comparing three: last written, now wanted, and now in the graph.

Loads, analyses and the list of corrections all decide with `set_by_person`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from neo4j.spatial import CartesianPoint

from bouton.graph.read.scan import ABSENT


def from_graph(column: Sequence[Any]) -> np.ndarray:
    """A column that `scan.value` read, as an array of Python objects."""
    return np.fromiter(column, object, len(column))


def from_table(column: pa.ChunkedArray) -> np.ndarray:
    """A table's column as it would be read back from the graph."""
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        distinct, places = column.to_pylist(), np.arange(len(column))
        if pa.types.is_struct(column.type):
            distinct = [each and CartesianPoint(each.values()) for each in distinct]
    else:  # each distinct value is made only once
        coded = column.dictionary_encode().combine_chunks()
        distinct = coded.dictionary.to_pylist()
        places = coded.indices.cast("int64").fill_null(len(distinct)).to_numpy()
    return from_graph([ABSENT if each is None else each for each in [*distinct, None]])[places]


def is_present(values: np.ndarray) -> np.ndarray:
    return values != np.array([ABSENT], object)


def equal(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Whether each pair of values is the same. 3 equals 3.0 and NaN itself, but true is not 1."""
    same = one == other
    kinds = {*map(type, one), *map(type, other)}
    if bool in kinds and not kinds.isdisjoint((int, float)):
        same &= [
            isinstance(a, bool) == isinstance(b, bool) for a, b in zip(one, other, strict=True)
        ]
    if float in kinds:
        same |= (one != one) & (other != other)
    if list in kinds:  # which may hold NaN
        for row in np.flatnonzero(~same):
            same[row] = repr(one[row]) == repr(other[row])
    return same


def set_by_person(stored: np.ndarray, wanted: np.ndarray, *last: np.ndarray) -> np.ndarray:
    """Whether each value in the graph is a person's: neither what bouton wants nor what it wrote.

    One that is already as wanted is not, so a write that was cut short can be repeated, and a
    correction ends when its source comes to agree.
    """
    theirs = ~equal(stored, wanted)
    for written in last:
        theirs[theirs] = ~equal(stored[theirs], written[theirs])
    return theirs


def closest(place: np.ndarray, *distances: np.ndarray) -> np.ndarray:
    """Which of several relationships between the same ends is bouton's: the nearest to its row.

    `place` is each one's row in bouton's table. The first of `distances` counts most.
    """
    order = np.lexsort((*distances[::-1], place))
    chosen = np.zeros(len(place), bool)
    chosen[order[np.diff(place[order], prepend=-2) != 0]] = True
    return chosen
