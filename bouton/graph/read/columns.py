"""Properties of any type as Arrow columns. Values that have no one type become text."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bouton.cypher import quote, statement
from bouton.graph.client import Graph
from bouton.graph.read import scan
from bouton.graph.read.values import plain


class AllProperties:
    """Reads all the properties of `element`, whatever their keys, in one pass.

    `collect` drops nulls, so the server groups the elements by their keys: within a group, each
    column is full or empty. A piece that shows a new key is read again.
    """

    def __init__(self, graph: Graph, pattern: str, element: str, identity: str) -> None:
        self._graph = graph
        self._parts = {"pattern": pattern, "element": element, "identity": identity}
        self._keys: set[str] = set()

    def read(self, ids: np.ndarray) -> tuple[list[int], dict[str, pa.Array]]:
        """Each `identity`, and a column for each key, where the node `a` has one of these ids."""
        keys = sorted(self._keys)
        values = scan.collected(["identity", *(f"x.{quote(key)}" for key in keys)])
        cypher = statement("export/properties", columns=values, **self._parts)
        if not (groups := self._graph.rows(cypher, ids=ids.tolist())):
            return [], {}
        found, identities, *lists = zip(*groups, strict=True)
        if unread := set().union(*found).difference(keys):
            self._keys |= unread
            return self.read(ids)
        sizes, columns = list(map(len, identities)), {}
        for key, parts in zip(keys, lists, strict=True):
            present = np.repeat(list(map(bool, parts)), sizes)
            places = pa.array(present.cumsum() - 1, mask=~present)
            columns[key] = column(list(chain.from_iterable(parts))).take(places)
        return list(chain.from_iterable(identities)), columns


def from_frame(frame: pd.DataFrame) -> pa.Table:
    """A DataFrame as an Arrow table, with each column of objects made as `column` makes it."""

    def convert(values: pd.Series) -> pa.Array:
        if values.dtype != object:
            return pa.array(values)
        return column(values.where(values.notna(), None).tolist())

    return pa.table({str(key): convert(values) for key, values in frame.items()})


def column(values: Sequence[Any]) -> pa.Array:
    """Values as one Arrow type, or as text if no type holds them all exactly.

    Examples
    --------
    >>> column([1, None]).to_pylist(), column([1, True]).to_pylist()
    ([1, None], ['1', 'true'])
    """
    kinds = _kinds(values)
    if not kinds <= {str, int, float, bool, date}:
        values = list(map(plain, values))
        kinds = _kinds(values)
    if kinds == {str}:
        return pa.array(values, pa.large_string())
    if _fit_one_type(kinds, values):
        with suppress(pa.ArrowInvalid, OverflowError):  # an integer that the type would round
            return pa.array(values)
    return texts(values)


def _kinds(values: Sequence[Any]) -> set[type]:
    return set(map(type, values)) - {NoneType}


def _fit_one_type(kinds: set[type], values: Sequence[Any]) -> bool:
    """Left to itself, Arrow makes 1.0 of true, and drops the hour or the offset of a time."""
    if kinds == {list}:
        items = [item for each in values for item in each or ()]
        return _fit_one_type(_kinds(items), items)
    return kinds <= {int, float} or kinds in ({str}, {bool}, {date})


def texts(values: Sequence[Any]) -> pa.Array:
    """Values as text, with lists, dicts and booleans in JSON."""
    return pa.array(map(_text, values), pa.large_string())


def _text(value: Any) -> str | None:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """One table under another, with the columns of all."""
    columns = {}
    for key in dict.fromkeys(key for table in tables for key in table.column_names):
        parts = [table.select([key] if key in table.column_names else []) for table in tables]
        try:
            columns[key] = pa.concat_tables(parts, promote_options="permissive")[key]
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            columns[key] = texts([row.get(key) for part in parts for row in part.to_pylist()])
    return pa.table(columns)
