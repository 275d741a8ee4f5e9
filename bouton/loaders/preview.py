"""How a source would be read, without a server and without keeping anything."""

import tempfile
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bouton import loaders
from bouton.loaders.tidy import Kind, Options
from bouton.text import listing, printable, to_table

_WIRING = ("connections", "gap_junctions")
_ROWS, _COLUMNS, _LETTERS = 5, 8, 40


@dataclass
class Preview:
    """What a source holds, as bouton reads it."""

    source: str
    format: str
    species: str | None
    columns: dict[str, str]
    """The role of each of the source's columns."""
    cells: int
    """How many different cells it names."""
    tables: dict[str, dict[str, Any]]
    """For each kind of table: its number of `rows`, its total `weight`, and its `first_rows`."""
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        """The same, for JSON."""
        return vars(self)

    def __str__(self) -> str:
        about = [self.format, self.species, f"{self.cells:,} cells" * bool(self.cells)]
        lines = []
        for role, alike in groupby(self.columns, self.columns.get):
            lines.append(f"{printable(listing(alike, 4))}: {role}")
        for kind, table in self.tables.items():
            weight = f", total weight {table['weight']:,.10g}" if "weight" in table else ""
            keys = list(table["first_rows"][0])[:_COLUMNS]
            rows = [[_short(row[key]) for key in keys] for row in table["first_rows"]]
            lines += ["", f"{kind.replace('_', ' ')}: {table['rows']:,}{weight}"]
            lines += [f"  {line}" for line in to_table(keys, rows).splitlines()]
        lines += ["", *map(printable, self.notes)] if self.notes else []
        title = f"{self.source}: {', '.join(filter(None, about))}"
        return "\n".join([title, *(f"  {line}".rstrip() for line in lines)])


def preview(source: Any, options: Options | None = None, *, name: str | None = None) -> Preview:
    """Read a source as a load would, and describe the result. Nothing is kept.

    Parameters
    ----------
    source
        A path, a DataFrame, a NetworkX graph or a matrix.
    options
        How to read it.
    name
        What to call it. By default, its path.

    Returns
    -------
    Its format, each column's role, and each table's counts and first rows.

    Examples
    --------
    >>> import pandas as pd
    >>> found = preview(pd.DataFrame({"from": ["a", "a"], "to": ["b", "c"], "count": [3, 4]}))
    >>> found.columns["count"], found.cells, found.tables["connections"]["weight"]
    ('weight', 3, 7)
    """
    tables, cells = {}, pa.array([], pa.string())
    with tempfile.TemporaryDirectory() as folder:
        reading = loaders.read(source, options or Options(), Path(folder))
        for kind, path in reading.tables.items():
            with pq.ParquetFile(path) as file:
                tables[str(kind)] = _described(file, kind)
                naming = ["pre", "post"] if kind in _WIRING else ["name"]
                if naming[0] in file.schema_arrow.names:
                    for batch in file.iter_batches(2**21, columns=naming):
                        cells = pc.unique(pa.chunked_array([cells, *batch.columns]))
    title = name or (str(source) if isinstance(source, str | Path) else type(source).__name__)
    return Preview(
        title, reading.format, reading.species, reading.roles, len(cells), tables, reading.notes
    )


def _described(file: pq.ParquetFile, kind: Kind) -> dict[str, Any]:
    """An entry of `Preview.tables`. A trace is cut to its first three frames."""
    table = {"rows": file.metadata.num_rows}
    if kind in _WIRING:
        table["weight"] = pc.sum(file.read(["weight"])["weight"]).as_py()
    table["first_rows"] = [
        {key: value[:3] if isinstance(value, list) else value for key, value in row.items()}
        for row in next(file.iter_batches(_ROWS)).to_pylist()
    ]
    return table


def _short(value: Any) -> Any:
    return f"{value[: _LETTERS - 3]}..." if isinstance(value, str) and value[_LETTERS:] else value
