"""Cells of text, before it is known which row is the header."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import limits
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table

HEAD_ROWS = 100

Scanned = Iterator[tuple[list[pa.Array], np.ndarray]]


@dataclass
class Grid:
    """A delimited file or a sheet."""

    where: str
    name: str
    head: list[list[str]]
    """The first rows, without padding."""
    width: int
    scan: Callable[[int, list[int]], Scanned]
    """Given a number of rows to skip and some columns, streams their cells and row numbers."""
    delimiter: str = ""

    @classmethod
    def of(cls, where: str, name: str, rows: list[list[str]]) -> Self:
        """A grid of rows in memory, all of one length."""
        width = len(rows[0]) if rows else 0
        return cls(where, name, rows[:HEAD_ROWS], width, lambda *part: scan_rows(rows, *part))

    def tables(self) -> Iterator[Table]:
        """The table under each row that could be the header, the likeliest first.

        Titles and notes above a header leave some of the table's columns without a name.
        """
        limits.check(self.where, "columns", self.width)
        filled = [{i for i, cell in enumerate(row) if cell} for row in self.head]
        if not any(filled):
            raise InputError(f"{self.where} is empty.")
        first = min(self.width - 1, *(min(cells) for cells in filled if cells))
        top = [index for index, cells in enumerate(filled) if cells][:40]
        # A matrix, or a table with an index, has no name for its first column.
        missing = {i: len(set().union(*filled[i:]) - filled[i] - {first}) for i in top}
        half = max(map(len, filled)) / 2
        covering = [i for i in top if not missing[i] and len(filled[i] | {first}) > half]
        fullest = max(top, key=lambda index: len(filled[index]))
        enough = max(len(filled[fullest]) - 1, 2)
        widest = next((i for i in top if len(filled[i]) >= enough), fullest)
        if two_rows := self._under_two_header_rows(top[0], first):
            yield two_rows
        rows = sorted({*covering[:1], widest, fullest}) + covering[1:3]
        if any(map(values.is_number, self.head[rows[0]])):
            # A header may name fewer columns than that, as where a matrix has numbered rows.
            above = [i for i in top if i < rows[0] and len(filled[i]) > max(half, 2)]
            rows = [i for i in above if not any(map(values.is_number, self.head[i]))][-1:] + rows
        for index in rows:
            yield self.table(index, first)

    def _under_two_header_rows(self, top: int, first: int) -> Table | None:
        """The table whose headings span several columns each, which the next row tells apart."""
        if len(self.head) < top + 3:
            return None
        upper, lower, below = self.head[top : top + 3]
        if len(upper) != len(lower) or all(upper[first:]) or not upper[first] or lower[first]:
            return None
        pairs = list(zip(upper, lower, strict=True))[first:]
        if not any(a and b for a, b in pairs) or not any(b and not a for a, b in pairs):
            return None
        if any(map(values.is_number, lower)) or not any(below[first : first + 1]):
            return None
        names, spanning = [], ""
        for above, under in zip(upper, lower, strict=True):
            spanning = above or spanning
            names.append(f"{spanning} {under}" if under else above)
        return self._table([" ".join(name.split()) for name in names], top + 2, first)

    def without_header(self) -> Table:
        """The table whose first row is data. Only a title in a single cell is passed over."""
        rows = [[cell for cell in row if cell] for row in self.head]
        seen = Counter(cell for row in rows for cell in row)

        def is_title(row: list[str]) -> bool:
            alone = len(row) == 1 < max(map(len, rows))
            return alone and seen[row[0]] == 1 and not values.is_number(row[0])

        start = next(number for number, row in enumerate(rows) if row and not is_title(row))
        return self._table([], start, 0)

    def between(self, first: int, last: int) -> "Grid":
        """Some neighbouring columns alone, counted from 0."""
        return replace(
            self,
            head=[row[first : last + 1] for row in self.head],
            width=last + 1 - first,
            scan=lambda skip, columns: self.scan(skip, [first + column for column in columns]),
        )

    def table(self, header_row: int, first: int = 0) -> Table:
        """The table under a header row, from the column `first` on."""
        return self._table(self.head[header_row], header_row + 1, first)

    def _table(self, names: list[str], skip: int, first: int) -> Table:
        head = [row[first:] for row in self.head[skip:] if any(row)]
        lacks_one = self.delimiter and names and len(names) == self.width - 1
        if lacks_one and head and all(row[-1] for row in head):
            names = ["", *names]  # R writes no header cell above its row names.
        names = (names + [""] * self.width)[first : self.width]
        blank = [re.fullmatch(r"(Unnamed: \d+)?", name) is not None for name in names]
        header = [f"column{i + 1}" if blank[i] else name for i, name in enumerate(names)]
        place = {name: first + index for index, name in enumerate(header)}

        def scan(wanted: list[str]) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
            for columns, rows in self.scan(skip, [place[name] for name in wanted]):
                yield pa.record_batch(columns, names=wanted), rows

        unnamed = [name for name, is_blank in zip(header, blank, strict=True) if is_blank]
        return Table(self.where, header, head, scan, self.name, False, self.delimiter, unnamed)


def scan_rows(rows: Iterable[list[str]], skip: int, columns: list[int]) -> Scanned:
    """Stream rows of Python text as columns."""
    rest = islice(rows, skip, None)
    while part := list(islice(rest, 50_000)):
        cells = [pa.array([row[column] for row in part], pa.string()) for column in columns]
        yield cells, np.arange(skip + 1, skip + 1 + len(part))
        skip += len(part)
