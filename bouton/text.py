"""Values and rows as text, in which users' names stay names and long ids keep their digits."""

import csv
import io
import json
import math
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import Any

Rows = Sequence[Sequence[Any]]

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def listing(names: Iterable[object], most: int = 12) -> str:
    """Some names, for a message."""
    shown = [str(name) for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def plural(count: int, noun: str) -> str:
    """`1 cell`, or `2,048 cells`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """Text with its control characters escaped, so that they do not reach the terminal."""
    return text if text.isprintable() else repr(text)[1:-1]


def quoted(value: str) -> str:
    """An option's value, as it must be typed in a shell."""
    if re.fullmatch(r"[\w=:,./+-]+", value):
        return value
    return shlex.quote(value) if re.search(r'["$`\\!]', value) else f'"{value}"'


def to_json(value: Any) -> str:
    """An integer that JavaScript would round is written as text, and NaN as null."""
    return json.dumps(_portable(value), default=str)


def _portable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_portable(item) for item in value]
    if isinstance(value, int) and abs(value) >= 2**53:
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return _portable(value.tolist()) if hasattr(value, "tolist") else value


def to_json_rows(keys: Sequence[str], rows: Rows) -> str:
    return to_json([dict(zip(keys, row, strict=True)) for row in rows])


def to_csv(keys: Sequence[str], rows: Rows) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(
        [
            f"'{value}"
            if isinstance(value, str) and value.startswith(FORMULA_STARTS)
            else _cell(value)
            for value in row
        ]
        for row in [keys, *rows]
    )
    return output.getvalue().removesuffix("\n")


def to_table(keys: Sequence[str], rows: Rows) -> str:
    """Aligned columns, numbers to the right. Control characters do not reach the terminal."""
    columns = []
    for place, key in enumerate(keys):
        values = [row[place] for row in rows]
        cells = [
            f"{value:.6g}" if _is_fraction(value) else _cell(value) for value in [key, *values]
        ]
        cells = [printable(cell) for cell in cells]
        width = max(map(len, cells))
        numeric = all(isinstance(value, int | float | None) for value in values)
        cells.insert(1, "-" * width)
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _is_fraction(value: Any) -> bool:
    return isinstance(value, float) and abs(value) < 1e5


def _cell(value: Any) -> str:
    if isinstance(value, list | dict | bool):
        return json.dumps(_portable(value), default=str, ensure_ascii=False)
    return "" if value is None else str(value)
