"""A table from any container: a header, and rows that come in batches and know their numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.errors import InputError
from bouton.loaders import limits
from bouton.text import listing

BATCH_ROWS = 2**18


def key(name: str) -> str:
    """A column name or a keyword without what people vary: case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass
class Batch:
    """Some rows of a table, with their numbers in the source."""

    table: "Table"
    data: pa.RecordBatch
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> pa.Array:
        return self.data[column]

    def only(self, keep: np.ndarray) -> "Batch":
        """The rows where `keep` is true."""
        return self if keep.all() else Batch(self.table, self.data.filter(keep), self.rows[keep])

    def error(self, index: Any, column: str, cause: str) -> InputError:
        """The error for one cell."""
        return self.table.error(self.rows[index], column, cause)


@dataclass
class Table:
    """A header, and a way to stream the rows below it."""

    where: str
    """The file and sheet, for messages."""
    header: list[str]
    head: list[list[str]]
    """The first rows as text, to tell the format by."""
    scan: Callable[[list[str]], Iterator[tuple[pa.RecordBatch, np.ndarray]]]
    """Streams the given columns, with row numbers."""
    name: str = ""
    """The sheet's name, or else the file's without its extensions."""
    typed: bool = False
    """Whether the source tells text from numbers, as Parquet does and CSV does not."""
    delimiter: str = ""
    unnamed: list[str] = field(default_factory=list)
    """The columns that had no name, and go by `column1`, `column2`, ..."""
    unit: str = "row"
    """What a row is in the source: a row, an edge or a node."""

    @classmethod
    def of(cls, where: str, data: Any, rows: np.ndarray | None = None, **details: Any) -> Self:
        """A table of columns in memory."""
        columns = pa.table(data)
        numbers = np.arange(1, len(columns) + 1) if rows is None else rows

        def scan(wanted: list[str]) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
            start = 0
            for part in columns.select(wanted).to_batches(BATCH_ROWS):
                yield part, numbers[start : start + len(part)]
                start += len(part)

        details.setdefault("typed", True)
        return cls(where, columns.column_names, first_rows(columns), scan, **details)

    @property
    def has_header(self) -> bool:
        """Whether any column has a name in the source."""
        return len(self.unnamed) < len(self.header)

    @cached_property
    def keys(self) -> dict[str, list[str]]:
        """The columns, by their `key`."""
        found: dict[str, list[str]] = {}
        for column in self.header:
            found.setdefault(key(column), []).append(column)
        return found

    def has(self, *names: str) -> bool:
        """Whether the header has all these columns, however they are spelled."""
        return all(key(name) in self.keys for name in names)

    def find(self, *names: str) -> str | None:
        """The column that goes by the first of `names` that the header has."""
        for name in names:
            if len(found := self.keys.get(key(name), [])) > 1:
                if found.count(name) == 1:
                    return name
                raise InputError(f"{self.where} has {len(found)} columns named {found[0]}.")
            if found:
                return found[0]
        return None

    def matching(self, pattern: str) -> list[str]:
        """The columns whose `key` matches a regular expression."""
        return [column for column in self.header if re.fullmatch(pattern, key(column))]

    def need(self, *names: str, hint: str = "") -> str:
        """As `find`, for a column that must be there."""
        if (found := self.find(*names)) is None:
            raise InputError(
                f"{self.where} has no column {names[0]}. Its columns are {listing(self.header)}."
                + (hint and f" {hint}")
            )
        return found

    def sample(self, column: str) -> list[str]:
        """The first values of a column, without blanks."""
        index = self.header.index(column)
        return [row[index] for row in self.head if index < len(row) and row[index]]

    def others(self, *used: str | None) -> list[str]:
        """The columns besides `used`, and besides the row index that pandas and R write."""
        index = self.header[:1] if self.has_header and self.header[0] in self.unnamed else []
        return [column for column in self.header if column not in (*used, *index)]

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[Batch]:
        """Stream the rows that are not blank."""
        wanted = list(self.header if columns is None else dict.fromkeys(columns))
        counts = Counter(self.header)
        if twice := [column for column in wanted if counts[column] > 1]:
            raise InputError(f"{self.where} has {counts[twice[0]]} columns named {twice[0]}.")
        total = 0
        for data, rows in self.scan(wanted):
            batch = Batch(self, data, rows).only(~_blank(data))
            total += len(batch)
            limits.check(self.where, "rows", total)
            if len(batch):
                yield batch
        if not total:
            raise InputError(f"{self.where} has a header and no {self.unit}s.")

    def whole(self) -> Batch:
        """All rows at once."""
        parts, total = [], 0
        for batch in self.batches():
            total += len(batch)
            limits.check(self.where, "rows in a table that is not of connections", total)
            parts.append(batch)
        data = concatenated([part.data for part in parts])
        return Batch(self, data, np.concatenate([part.rows for part in parts]))

    def error(self, row: int, column: str, cause: str) -> InputError:
        """The error for one cell."""
        return InputError(f"{self.where}, {self.unit} {row}, column {column}: {cause}")


def concatenated(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    """The batches' rows as one. `pa.concat_batches` needs pyarrow 19, and Colab has 18."""
    table = pa.Table.from_batches(batches)
    return pa.record_batch(
        [column.combine_chunks() for column in table.columns], schema=table.schema
    )


def first_rows(data: pa.Table | pa.RecordBatch) -> list[list[str]]:
    """The first rows of typed columns, as text."""
    columns = [column.to_pylist() for column in data.slice(0, 50).columns]
    return [
        ["" if cell is None else str(cell) for cell in row] for row in zip(*columns, strict=True)
    ]


def _blank(data: pa.RecordBatch) -> np.ndarray:
    """Which rows have nothing in any column."""
    blank = np.ones(len(data), bool)
    for column in data.columns:
        empty = column.is_null(nan_is_null=True)
        if pa.types.is_string(column.type):
            empty = pc.or_kleene(empty, pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)))
        blank &= empty.to_numpy(zero_copy_only=False)
        if not blank.any():
            break
    return blank
