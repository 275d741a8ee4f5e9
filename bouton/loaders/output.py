"""Where a format puts its tidy tables and notes."""

import re
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bouton.loaders.columns import groups
from bouton.loaders.columns.names import Names
from bouton.loaders.tidy import Kind, Reading
from bouton.loaders.vocabulary import worm
from bouton.text import listing

MARK = b"bouton.kind"
"""The key under which a tidy Parquet file records its kind."""

_ONE = re.compile(r"(?<![\w,.])(1 (row|cell|pair|rule|sign|synapse|connection|gap junction))s\b")


class Output:
    """The tidy tables of one source, written to a scratch folder as their rows come."""

    def __init__(self, scratch: Path, species: str | None) -> None:
        self.scratch = scratch
        self.reading = Reading("", {}, species)
        self.notes = self.reading.notes
        self.names = Names(self.reading)
        self._cells: list[pa.Table] = []
        self._writers: dict[Kind, pq.ParquetWriter] = {}
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: Any, trace: TracebackType | None) -> None:
        try:
            if error is None:
                self._describe_other_cells()
                self._write_cells()
                self._wait()
        finally:
            self.notes[:] = [_ONE.sub(r"\1", note) for note in self.notes]
            self._thread.shutdown()
            for writer in self._writers.values():
                writer.close()

    def identify(self, name: str, species: str | None = None, dataset: str | None = None) -> None:
        """Name the format, and what it tells of the data. The first to be said holds."""
        self.reading.format = self.reading.format or name
        self.reading.species = self.reading.species or species
        self.reading.dataset = self.reading.dataset or dataset

    def explain(self, roles: Mapping[str, str]) -> None:
        """Record what columns of the source were read as. The first to be said holds."""
        for column, role in roles.items():
            if not column.startswith("("):  # A format's own columns have names such as (level).
                self.reading.roles.setdefault(column, role)

    def write(self, kind: Kind, columns: pa.Table | Mapping[str, Any]) -> None:
        """Add rows to a tidy table. They are written while the next ones are worked out."""
        table = pa.table(columns)
        if not len(table):
            return
        if kind not in self._writers:
            path = self.reading.tables[kind] = self.scratch / f"{kind}.parquet"
            self._writers[kind] = pq.ParquetWriter(
                path,
                table.schema,
                store_schema=False,  # so that dictionaries read back as plain text
                dictionary_pagesize_limit=2**24,
                write_statistics=False,
            )
            self._writers[kind].add_key_value_metadata({MARK: kind})
        self._wait()
        self._writing = self._thread.submit(self._writers[kind].write_table, table, 2**21)

    def describe(self, columns: pa.Table | Mapping[str, Any]) -> None:
        """Record what the source says of cells in passing: their `name`, and any properties."""
        self._cells.append(pa.table(columns))

    def _describe_other_cells(self) -> None:
        """Mark the muscles and glia among the cells of a worm's wiring."""
        wired = not self.reading.tables.keys().isdisjoint(("connections", "gap_junctions"))
        if self.reading.species != "worm" or not wired:
            return
        others = {name: kind for name in self.names.texts if (kind := worm.other_cell(name))}
        if others:
            self.describe({"name": list(others), "neuron": [False] * len(others)})
            self.notes.append(
                f"Marked {len(others):,} cells of muscle, glia or other tissue as not neurons: "
                f"{listing(others, 3)}."
            )

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write_cells(self) -> None:
        if not sum(map(len, self._cells)):
            return
        table = pa.concat_tables(self._cells, promote_options="default")
        columns = {name: table[name].combine_chunks() for name in table.column_names}
        order, cells = groups.grouped(columns, ["name"])
        merged = {"name": columns.pop("name").take(order[cells.starts])}
        marked = pc.invert(columns.pop("neuron", pa.nulls(len(table), pa.bool_()))).fill_null(False)
        merged["neuron"] = pa.array(cells.sum(np.asarray(marked)[order]) == 0)
        for name, column in columns.items():
            agreed, differs = cells.agreed(column.take(order))
            if agreed.null_count < len(agreed):
                merged[name] = agreed
            if count := np.count_nonzero(cells.sum(differs)):
                self.notes.append(f"Left out the {name} of {count:,} cells whose rows disagree.")
        self.write("cells", merged)
