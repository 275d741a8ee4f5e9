"""What a query returned, as plain values or as a DataFrame."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import chain
from typing import TYPE_CHECKING, Any

from neo4j import Record
from neo4j._codec.hydration import BrokenHydrationObject
from neo4j._codec.packstream import Structure
from neo4j.graph import Entity, Path
from neo4j.spatial import Point

if TYPE_CHECKING:
    import pandas as pd

DAYS_IN_400_YEARS = 146_097
"""After which the calendar repeats."""


def readable(records: list[Record]) -> list[Record]:
    """The records, with a `Structure` for each time that Python cannot hold.

    Neo4j's years go far beyond 9999, and the driver refuses any record with such a value, however
    deep. It has no public way to get at one, and takes a `Structure` back as a parameter.
    """
    kinds = map(type, chain.from_iterable(map(tuple.__iter__, records)))
    if BrokenHydrationObject not in kinds:
        return records
    return [
        Record(zip(record.keys(), map(as_sent, tuple.__iter__(record)), strict=True))
        for record in records
    ]


def as_sent(value: Any) -> Any:
    """The value, or if the driver could not read it, what Neo4j sent."""
    if not isinstance(value, BrokenHydrationObject):
        return value
    match sent := value.raw_data:
        case list():
            return [as_sent(item) for item in sent]
        case dict():
            return {key: as_sent(item) for key, item in sent.items()}
    return sent


def _as_text(time: Structure) -> str:
    """A date or a time of any year in ISO 8601, as Cypher's `date` and `datetime` read it."""
    match time.tag, time.fields:
        case b"D", [days]:
            return _clock(days * 86_400, 0).partition("T")[0]
        case b"d", [seconds, nanoseconds]:
            return _clock(seconds, nanoseconds)
        case b"I", [seconds, nanoseconds, offset]:
            zone = (
                f"{'-' if offset < 0 else '+'}{abs(offset) // 3600:02}:{abs(offset) // 60 % 60:02}"
            )
            return _clock(seconds + offset, nanoseconds) + zone
        case b"i", [seconds, nanoseconds, _]:
            return _clock(seconds, nanoseconds) + "Z"
        case b"E", [months, days, seconds, nanoseconds]:
            return f"P{months}M{days}DT{Decimal(seconds) + Decimal(nanoseconds) / 10**9:f}S"
    return str(time)


def _clock(seconds: int, nanoseconds: int) -> str:
    cycles, seconds = divmod(seconds, DAYS_IN_400_YEARS * 86_400)
    like = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    year = like.year + 400 * cycles
    fraction = f".{nanoseconds:09}".rstrip("0").rstrip(".")
    return f"{year:{'04' if 0 <= year <= 9999 else '+05'}}{like:-%m-%dT%H:%M:%S}{fraction}"


def plain(value: Any) -> Any:
    """Nodes and relationships become their properties, paths lists, and times Python's own.

    A time outside the years 1 to 9999 becomes text.
    """
    if value is None or isinstance(value, str | int | float):
        return value
    value = as_sent(value)  # it may lie in a list, a map or a node
    if isinstance(value, Structure):
        return _as_text(value)
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return plain([value.start_node, *(part for step in steps for part in step)])
    if isinstance(value, Entity | dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | Point):
        return [plain(item) for item in value]
    return value.to_native() if hasattr(value, "to_native") else str(value)


def frame(keys: Sequence[str], records: Sequence[Sequence[Any]]) -> pd.DataFrame:
    import pandas as pd

    columns = zip(*records, strict=True) if records else [() for _ in keys]
    return pd.DataFrame({key: series(values) for key, values in zip(keys, columns, strict=True)})


def series(values: Sequence[Any]) -> pd.Series:
    """Integers stay exact beside a null or a float, where pandas would make floats of them."""
    import pandas as pd

    kinds = set(map(type, values))
    if kinds == {int, type(None)}:
        return pd.Series(values, dtype="Int64")
    if kinds >= {int, float} and any(type(item) is int and abs(item) > 2**53 for item in values):
        return pd.Series(values, dtype=object)
    if not kinds <= {str, int, float, bool, type(None)}:
        values = [plain(value) for value in values]
    return pd.Series(values)
