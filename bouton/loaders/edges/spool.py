"""Rows put aside on disk, and given back sorted, in bounded memory."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from bouton.loaders.containers.table import concatenated

IN_MEMORY_ROWS = 500_000
CHUNK_ROWS = 2**20
SORT_MEMORY = "1600MB"


class Spool:
    """Batches with the columns `pre` and `post`, among others."""

    def __init__(self, path: Path) -> None:
        self.rows = 0
        self._path = path
        self._file = pa.OSFile(str(path), "wb")
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None

    def add(self, batch: pa.RecordBatch) -> None:
        """Put rows aside."""
        self._writer = self._writer or pa.ipc.new_stream(self._file, batch.schema)
        self._writer.write_batch(batch)
        self.rows += len(batch)

    def close(self) -> None:
        """End the adding."""
        self._file.close()

    def sorted(
        self, finish: Callable[[pa.RecordBatch], pa.RecordBatch], keys: list[str]
    ) -> Iterator[pa.RecordBatch]:
        """The rows, passed through `finish` and sorted, in chunks that never split a pair."""
        self.close()
        with pa.OSFile(str(self._path)) as file:
            batches = map(finish, pa.ipc.open_stream(file))
            if self.rows <= IN_MEMORY_ROWS:
                yield concatenated(list(batches)).sort_by([(k, "ascending") for k in keys])
            else:
                yield from _whole_pairs(self._sorted_on_disk(batches, keys))

    def _sorted_on_disk(
        self, batches: Iterator[pa.RecordBatch], keys: list[str]
    ) -> Iterator[pa.RecordBatch]:
        import duckdb

        first = next(batches)
        rows = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
        settings = {"memory_limit": SORT_MEMORY, "temp_directory": f"{self._path}.sort"}
        with duckdb.connect(config={**settings}) as database:
            # Each thread needs memory of its own, so many cores would overrun the limit.
            database.execute(f"SET threads = {min(pa.cpu_count(), 4)}")
            database.execute("SET enable_progress_bar = false")
            ordered = database.from_arrow(rows).order(", ".join(keys))
            # The second is its name in DuckDB 1.3.
            reader = getattr(ordered, "to_arrow_reader", None) or ordered.fetch_arrow_reader
            yield from reader(CHUNK_ROWS)


def _whole_pairs(chunks: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Gather chunks, holding back each one's last pair, whose rows may go on in the next."""
    held: list[pa.RecordBatch] = []
    for part in chunks:
        held.append(part)
        if sum(map(len, held)) < CHUNK_ROWS:
            continue
        chunk = concatenated(held)
        pre, post = chunk["pre"].to_numpy(), chunk["post"].to_numpy()
        cut = int(np.argmax((pre == pre[-1]) & (post == post[-1])))
        held = [chunk.slice(cut)]
        if cut:
            yield chunk.slice(0, cut)
    yield concatenated(held)
