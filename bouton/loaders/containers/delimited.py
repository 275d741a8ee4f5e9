"""CSV, TSV and their kin, in UTF-8, plain or compressed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from bouton.errors import InputError
from bouton.loaders import limits
from bouton.loaders.columns import values
from bouton.loaders.containers import headers
from bouton.loaders.containers.grid import HEAD_ROWS, Grid, Scanned, scan_rows

_DELIMITERS = "\t;,| "
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}
_COMMENT = r"^[#%](\s|#|%|$)"
_LINE = limits.LIMITS["bytes in one line"]


def stream(path: Path) -> pa.NativeFile:
    """A file's bytes, decompressed."""
    with path.open("rb") as file:
        start = file.read(4)
    found = next((name for magic, name in _COMPRESSIONS.items() if start.startswith(magic)), None)
    return pa.input_stream(str(path), compression=found)


def grid(path: Path, where: str) -> Grid:
    """Open a delimited file."""
    lines = _first_lines(path, where)
    delimiter, width = _shape(lines)
    head = _head(lines, delimiter, width)
    number, first = next(((n, row) for n, row in enumerate(head, 1) if any(row)), (0, []))
    if any("\0" in cell for cell in first):  # It would make a row of data look like a header.
        raise InputError(
            f"{where}, row {number}, has a NUL character, so the file is damaged or is not UTF-8 "
            "text. Save it again as CSV in UTF-8."
        )
    commented = any(re.match(_COMMENT, line) for line in lines)
    # Arrow cannot pass over spaces before a quote, or between aligned columns. Python's reader can.
    padding = r"^ |  | $" if delimiter == " " else re.escape(f'{delimiter} "')
    rows = (line.rstrip("\r\n") for line in lines if not re.match(_COMMENT, line))
    reader = _scan_spaced if any(re.search(padding, row) for row in rows) else _scan

    def scan(skip: int, columns: list[int]) -> Scanned:
        if skip == len(lines) < HEAD_ROWS:  # Arrow cannot skip a last line that has no line end.
            return iter(())
        if commented:
            return _without_comments(reader(path, where, delimiter, width, skip, [0, *columns]))
        return reader(path, where, delimiter, width, skip, columns)

    return Grid(where, path.name.partition(".")[0], head, width, scan, delimiter)


def _head(lines: list[str], delimiter: str, width: int) -> list[list[str]]:
    """The first rows, with comments made blank. The last comment above the data may be a header."""
    written = [list(map(values.trimmed, row)) for row in _parsed(lines, delimiter)]
    head = [[] if row and re.match(_COMMENT, row[0]) else row for row in written]
    if head and re.fullmatch(r"sep=.\s*", lines[0]):
        head[0] = written[0] = []
    top = next((number for number, row in enumerate(head) if any(row)), None)
    if top is None:
        return head
    if top and written[top - 1] and headers.is_data(head[top], head[top + 1 :]):
        names = [written[top - 1][0][1:].strip(), *written[top - 1][1:]]
        names = names[1:] if delimiter == " " and not names[0] else names
        if len(names) == width > 1 and headers.is_header(names, head[top:]) | (delimiter != " "):
            head[top - 1] = names
    elif len(head[top]) == 1 and len(words := head[top][0].split()) == width > 1:
        below = [row for row in head[top + 1 :] if row]
        if below and headers.is_header(words, below) and headers.is_data(below[0], below[1:]):
            head[top] = words  # A header typed with spaces, above rows with tabs.
    return head


def _without_comments(scanned: Scanned) -> Scanned:
    """Drop the rows that are comments, and the first column, which was read to tell them."""
    for (first, *columns), rows in scanned:
        keep = ~values.mask(pc.match_substring_regex(first, _COMMENT))
        yield [column.filter(keep) for column in columns], rows[keep]


def _text(path: Path) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream(path), "utf-8-sig", newline="")


def _first_lines(path: Path, where: str) -> list[str]:
    with _text(path) as text:
        lines = list(islice(iter(lambda: text.readline(_LINE + 1), ""), HEAD_ROWS))
    limits.check(where, "bytes in one line", max(map(len, lines), default=0))
    return lines


def _parsed(lines: list[str], delimiter: str) -> list[list[str]]:
    return list(_reader(lines, delimiter))


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.strip(" \r\n") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _shape(lines: list[str]) -> tuple[str, int]:
    """The delimiter that gives most rows the same number of fields, and that number."""
    lines = [
        line for line in lines if line.strip() and not line.startswith(("#", "%", "sep="))
    ] or lines
    best, most = (",", 1), len(lines) / 3
    for delimiter in _DELIMITERS:
        if (delimiter == " " and best[1] > 1) or not any(delimiter in line for line in lines):
            continue
        try:
            widths = Counter(map(len, _parsed(lines, delimiter)))
        except csv.Error:  # A field this long is a line that the delimiter did not split.
            continue
        width, rows = max(widths.items(), key=lambda found: (found[1], found[0]))
        if width > 1 and rows > most:
            best, most = (delimiter, width), rows
    return best


def _ragged(where: str, row: int, found: int, width: int, text: str) -> InputError:
    return InputError(
        f"{where}, row {row}: {found} fields where the table has {width}, in {text[:60]!r}. "
        "The file may be cut short, or a quote or a separator may be out of place."
    )


def _scan(
    path: Path, where: str, delimiter: str, width: int, skip: int, columns: list[int]
) -> Scanned:
    blank: list[int] = []
    bad: list[InputError] = []

    def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f"{delimiter} \t\r\n\x1a") and not re.match(_COMMENT, row.text):
            bad.append(_ragged(where, row.number, row.actual_columns, width, row.text))
            return "error"
        blank.append(row.number)
        return "skip"

    names = [str(column) for column in range(width)]
    wanted = [names[column] for column in columns]
    read = list(dict.fromkeys([*wanted, names[-1]]))
    try:
        with stream(path) as source:
            reader = pyarrow.csv.open_csv(
                source,
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=2 * _LINE,
                    skip_rows_after_names=skip,
                    column_names=names,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_ragged,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(read, pa.string()), include_columns=read
                ),
            )
            for batch in reader:
                rows = np.arange(skip + 1, skip + 1 + len(batch))
                skip += len(batch)
                if blank:  # Each blank line that was skipped moves the rows after it down by one.
                    rows += np.searchsorted(np.array(blank) - np.arange(len(blank)), rows, "right")
                _refuse_open_quote(where, batch[names[-1]], rows)
                yield [batch[name] for name in wanted], rows
    except pa.ArrowInvalid as error:
        if bad:
            raise bad[0] from None
        if "UTF8" in str(error):
            row = re.search(r"Row #(\d+)", str(error))
            raise not_utf8(f"{where}, row {row[1]}," if row else where) from None
        if "straddl" in str(error):
            raise InputError(f"{where}: a quote is never closed, after row {skip}.") from None
        if "Empty CSV" not in str(error):
            raise


def _refuse_open_quote(where: str, last_column: pa.Array, rows: np.ndarray) -> None:
    """A quote that is never closed swallows the rest of the file, with its last line end."""
    cell = last_column[-1].as_py() if len(rows) else ""
    if cell.endswith(("\n", "\r")) or len(re.findall(r"\n[^\n]*[,;\t]", cell)) > 1:
        raise InputError(f"{where}, row {rows[-1]}: a quote is never closed.")


def _scan_spaced(
    path: Path, where: str, delimiter: str, width: int, skip: int, columns: list[int]
) -> Scanned:
    def rows() -> Iterator[list[str]]:
        with _text(path) as text:
            for number, row in enumerate(_reader(text, delimiter, strict=True), 1):
                filled = "".join(row).strip() and not re.match(_COMMENT, row[0])
                if len(row) != width and number > skip and filled:
                    raise _ragged(where, number, len(row), width, delimiter.join(row))
                yield row if len(row) == width else [""] * width

    return scan_rows(rows(), skip, columns)


def not_utf8(where: str) -> InputError:
    """The error for text in another encoding."""
    return InputError(f"{where} is not UTF-8 text. Save it as CSV in UTF-8.")
