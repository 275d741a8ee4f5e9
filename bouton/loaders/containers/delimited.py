"""CSV, TSV and their kin, in UTF-8, plain or compressed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bouton.errors import InputError
from bouton.loaders import limits
from bouton.loaders.columns import values
from bouton.loaders.containers.grid import HEAD_ROWS, Grid, Scanned, scan_rows

_DELIMITERS = "\t;,| "
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f\xfd": "zstd"}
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
    head = [list(map(values.trimmed, row)) for row in _parsed(lines, delimiter)]
    if head and re.fullmatch(r"sep=.\s*", lines[0]):
        head[0] = []
    # Arrow takes a quote after a space for text, and Python's reader does not.
    spaced = any(f'{delimiter} "' in line for line in lines)

    def scan(skip: int, columns: list[int]) -> Scanned:
        if skip == len(lines) < HEAD_ROWS:  # Arrow cannot skip a last line that has no line end.
            return iter(())
        return (_scan_spaced if spaced else _scan)(path, where, delimiter, width, skip, columns)

    return Grid(where, path.name.partition(".")[0], head, width, scan, delimiter)


def _text(path: Path) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream(path), "utf-8-sig", newline="")


def _first_lines(path: Path, where: str) -> list[str]:
    with _text(path) as text:
        lines = list(islice(iter(lambda: text.readline(_LINE + 1), ""), HEAD_ROWS))
    limits.check(where, "bytes in one line", max(map(len, lines), default=0))
    return lines


def _parsed(lines: list[str], delimiter: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " "))


def _shape(lines: list[str]) -> tuple[str, int]:
    """The delimiter that gives most rows the same number of fields, and that number."""
    lines = [line for line in lines if line.strip() and not line.startswith(("#", "sep="))] or lines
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
        if row.text.strip(f"{delimiter} \t\r\n\x1a"):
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
            parsed = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
            for number, row in enumerate(parsed, 1):
                if len(row) != width and number > skip and "".join(row).strip():
                    raise _ragged(where, number, len(row), width, delimiter.join(row))
                yield row if len(row) == width else [""] * width

    return scan_rows(rows(), skip, columns)


def not_utf8(where: str) -> InputError:
    """The error for text in another encoding."""
    return InputError(f"{where} is not UTF-8 text. Save it as CSV in UTF-8.")
