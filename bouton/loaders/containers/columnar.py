"""Tables whose columns have types: Parquet, Feather and DataFrames."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bouton.errors import InputError
from bouton.loaders import limits
from bouton.loaders.columns import values
from bouton.loaders.containers.table import BATCH_ROWS, Table, first_rows

Stream = Callable[[list[str]], Iterator[pa.RecordBatch]]


def parquet(path: Path, where: str) -> Table:
    """Open a Parquet file."""
    with pq.ParquetFile(path) as file:
        limits.check(where, "rows", file.metadata.num_rows)
        names = file.schema_arrow.names
        head = next(file.iter_batches(50), None)

    def stream(columns: list[str]) -> Iterator[pa.RecordBatch]:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            yield from file.iter_batches(BATCH_ROWS, columns=columns)

    return _table(path, where, names, head, stream)


def feather(path: Path, where: str) -> Table:
    """Open a Feather (Arrow IPC) file."""

    def stream(columns: list[str]) -> Iterator[pa.RecordBatch]:
        with pa.OSFile(str(path)) as file:
            fields = pa.ipc.IpcReadOptions(included_fields=[names.index(c) for c in columns])
            reader = pa.ipc.open_file(file, options=fields)
            for index in range(reader.num_record_batches):
                batch = reader.get_batch(index)
                yield from (batch.slice(i, BATCH_ROWS) for i in range(0, len(batch), BATCH_ROWS))

    with pa.OSFile(str(path)) as file:
        names = pa.ipc.open_file(file).schema.names
    return _table(path, where, names, next(stream(names), None), stream)


def _table(
    path: Path, where: str, names: list[str], head: pa.RecordBatch | None, stream: Stream
) -> Table:
    limits.check(where, "columns", len(names))
    if not names or head is None:
        raise InputError(f"{where} has no rows.")
    # pandas stores an index with no name as a last column. It goes first, as in a CSV file.
    index = [name for name in names if name == "__index_level_0__"]
    stored = {"column1": index[0]} if index else {}
    stored |= {values.trimmed(name): name for name in names if name not in index}
    if len(stored) < len(names):
        raise InputError(f"{where} has two columns of the same name.")

    def scan(wanted: list[str]) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
        start, columns = 1, [stored[name] for name in wanted]
        for batch in stream(columns):
            yield batch.select(columns).rename_columns(wanted), np.arange(start, start + len(batch))
            start += len(batch)

    first = first_rows(head.select(list(stored.values())))
    name = path.name.partition(".")[0]
    return Table(
        where, list(stored), first, scan, name, typed=True, unnamed=["column1"] * len(index)
    )


def frame(data: Any) -> Table:
    """A pandas DataFrame. Its index counts as a column, unless it only numbers the rows."""
    where = "The DataFrame"
    limits.check(where, "columns", data.shape[1])
    if not data.size:
        raise InputError(f"{where} is empty.")
    names = [values.trimmed(str(name)) for name in data.columns]
    arrays = [column(data.iloc[:, index]) for index in range(len(names))]
    unnamed = []
    if any(name is not None for name in data.index.names):
        for level, name in reversed(list(enumerate(data.index.names))):
            if name is not None and str(name) not in names:
                names.insert(0, str(name))
                arrays.insert(0, column(data.index.get_level_values(level)))
    elif data.index.dtype.kind not in "iu" or set(map(str, data.index[:50])) <= set(names):
        unnamed = ["column1"]
        names, arrays = unnamed + names, [column(data.index), *arrays]
    return Table.of(where, pa.Table.from_arrays(arrays, names), unnamed=unnamed)


def records(where: str, rows: Sequence[Mapping[str, Any]], unit: str) -> Table:
    """A table of dictionaries, such as a graph's attributes."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {str(name): column([row.get(name) for row in rows]) for name in names}
    return Table.of(where, columns, unit=unit)


def column(cells: Any) -> pa.Array:
    """Python or pandas values as one array: of their type if they share one, or else as text."""
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        import pandas as pd

        return pa.array([None if pd.isna(c) is True else str(c) for c in cells], pa.string())
