"""Files, tables, arrays and graphs into tidy tables. Knows formats, and nothing of Neo4j."""

from pathlib import Path
from typing import Any

from bouton.loaders.tidy import Options, Reading

__all__ = ["Options", "Reading", "read"]


def read(source: Any, options: Options, into: Path) -> Reading:
    """Write the tidy tables of `source` as `into/<kind>.parquet`.

    The source is a path, a DataFrame, a NetworkX graph, or a SciPy or NumPy matrix, alone or as
    `(matrix, names)`. Bad input raises `InputError` and leaves `into` as it was.
    """
    from bouton.loaders import dispatch

    return dispatch.read(source, options, into)
