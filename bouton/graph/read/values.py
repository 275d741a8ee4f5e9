"""What a query returned, as plain values or as a DataFrame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from neo4j.graph import Entity, Path
from neo4j.spatial import Point

if TYPE_CHECKING:
    import pandas as pd


def plain(value: Any) -> Any:
    """Nodes and relationships become their properties, paths lists, and times Python's own."""
    if value is None or isinstance(value, str | int | float):
        return value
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
