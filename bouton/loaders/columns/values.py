"""Cells as text, numbers and keywords. A bad cell gets an error with its row and column."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.loaders.containers.table import Batch
from bouton.text import listing

MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "#N/A")
"""How programs write a missing number. As a name or a type, each is ordinary text."""

GUARD = r"^'('*[=+\-@])"
"""The apostrophe that keeps a spreadsheet from running a cell of a CSV file as a formula."""

ASK_SIGNS = "give --signs measured or --signs predicted, whichever the signs are."

_SPACE = " \t\r\n\0\u00a0\u2007\u202f\u200b\u3000\ufeff"
_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_FLAGS = {"true": 1, "yes": 1, "1": 1, "1.0": 1, "false": 0, "no": 0, "0": 0, "0.0": 0}


def mask(flags: pa.Array) -> np.ndarray:
    """Arrow booleans as NumPy's, null being false."""
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells match a regular expression as a whole."""
    return mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def blanked(cells: pa.Array, where: np.ndarray) -> pa.Array:
    """The cells, with null in the given places."""
    return pc.if_else(where, None, cells) if where.any() else cells


def is_number(cell: str) -> bool:
    """Whether some text is a number, with a decimal point or comma."""
    return re.fullmatch(_NUMBER, cell.replace(",", ".")) is not None


def trimmed(cell: str) -> str:
    """One cell, cleaned as `text` cleans a column."""
    cell = unicodedata.normalize("NFC", cell.strip(_SPACE))
    return re.sub(GUARD, r"\1", cell) if cell.startswith("'") else cell


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as text. Lists and records become JSON."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if not pa.types.is_nested(cells.type):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return cells.cast(pa.string())
    written = [None if v is None else json.dumps(v, default=str) for v in cells.to_pylist()]
    return pa.array(written, pa.string())


def cleaned(cells: pa.Array, guarded: bool) -> pa.Array:
    """Text without padding, with accents composed, and null where nothing is left."""
    cells = pc.utf8_trim(as_text(cells), _SPACE)
    if guarded and pc.any(pc.starts_with(cells, "'")).as_py():
        cells = pc.replace_substring_regex(cells, GUARD, r"\1")
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        composed = [cell and unicodedata.normalize("NFC", cell) for cell in cells.to_pylist()]
        cells = pa.array(composed, pa.string())
    return blanked(cells, mask(pc.equal(cells, "")))


def text(batch: Batch, column: str) -> pa.Array:
    """A column as clean text."""
    return cleaned(batch[column], guarded=bool(batch.table.delimiter))


def each(batch: Batch, column: str, parse: Callable[[str], Any]) -> tuple[list[Any], np.ndarray]:
    """Parse each distinct cell once. Gives the results, and each row's index among them.

    `parse` gets clean text, empty for a blank, and raises ValueError with the cause.
    """
    coded = pc.dictionary_encode(as_text(batch[column]), null_encoding="encode")
    indices = coded.indices.to_numpy()
    parsed: list[Any] = []
    for cell in cleaned(coded.dictionary, bool(batch.table.delimiter)).to_pylist():
        try:
            parsed.append(parse(cell or ""))
        except ValueError as cause:
            raise batch.error(np.argmax(indices == len(parsed)), column, str(cause)) from None
    return parsed, indices


def codes(batch: Batch, column: str, parse: Callable[[str], int], dtype: Any) -> np.ndarray:
    """A column as the integers that `parse` gives."""
    parsed, indices = each(batch, column, parse)
    return np.array(parsed, dtype)[indices]


def labels(batch: Batch, column: str, parse: Callable[[str], str | None]) -> pa.Array:
    """A column as the text that `parse` gives."""
    parsed, indices = each(batch, column, parse)
    return pa.array(parsed, pa.string()).take(indices)


def word(cell: str) -> str:
    """A keyword without what people vary: case, width and a closing period."""
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".").replace("−", "-")


def keyword(meanings: Mapping[str, int], what: str) -> Callable[[str], int]:
    """A parser for a column that holds one of some words."""

    def parse(cell: str) -> int:
        if word(cell) not in meanings:
            found = f"{cell!r} is not {what}" if cell else "the cell is empty"
            raise ValueError(f"{found}. Use one of {listing(filter(None, meanings), 6)}.")
        return meanings[word(cell)]

    return parse


def flags(batch: Batch, column: str) -> np.ndarray:
    """A column of true and false."""
    return codes(batch, column, keyword(_FLAGS, "true or false"), bool)


def signs(batch: Batch, column: str) -> np.ndarray:
    """A column of signs as 1, -1, or 0 where none is given."""
    meanings = {"1": 1, "-1": -1, "+": 1, "-": -1, "excitatory": 1, "inhibitory": -1}
    meanings |= dict.fromkeys(("exc", "e", "pos", "positive", "excitation"), 1)
    meanings |= dict.fromkeys(("inh", "i", "neg", "negative", "inhibition"), -1)
    meanings |= dict.fromkeys(("", "0", "?", "unknown", "complex", "no pred"), 0)
    meanings |= dict.fromkeys(map(word, MISSING), 0)
    parse = keyword(meanings, "a sign")

    def sign(cell: str) -> int:
        number = float(cell.replace(",", ".")) if is_number(cell) else None
        return int(number) if number in (-1, 0, 1) else parse(cell)

    return codes(batch, column, sign, np.int8)


def with_points(cells: pa.Array, delimiter: str) -> pa.Array:
    """Decimal commas as points, in a file whose fields are not separated by commas."""
    if delimiter in ("", ","):
        return cells
    return pc.replace_substring_regex(cells, r"^([+-]?\d+),(\d+(?:[eE][+-]?\d+)?)$", r"\1.\2")


def ambiguous(cells: pa.Array, delimiter: str) -> np.ndarray:
    """The cells like 1.234 or 1,234, where no other cell shows that the mark is a decimal one."""
    marks = {"": None, ",": None, ";": "[.,]"}.get(delimiter, ",")
    if marks is None:
        return np.zeros(len(cells), bool)
    grouped = matches(cells, rf"[1-9]\d{{0,2}}{marks}\d{{3}}")
    for mark in (r"\.", ","):
        marked = matches(cells, rf"[+-]?\d*{mark}\d+")
        if (marked & ~grouped).any():
            grouped &= ~marked
    return grouped


def numbers(batch: Batch, column: str) -> np.ndarray:
    """A column as doubles, NaN where a cell is blank or marked as missing."""
    cells, delimiter = batch[column], batch.table.delimiter
    if not pa.types.is_temporal(cells.type):
        plain = pa.int64() if delimiter == ";" else pa.float64()
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return cells.cast(plain).cast(pa.float64()).to_numpy(zero_copy_only=False)
    written = text(batch, column)
    if (unclear := ambiguous(written, delimiter)).any():
        cause = "may be a decimal or have a thousands separator. Save the file without separators"
        raise batch.error(
            unclear.argmax(),
            column,
            f"{written[unclear.argmax()]} {cause}, or with commas between fields.",
        )
    cells = with_points(blanked(written, mask(pc.is_in(written, pa.array(MISSING)))), delimiter)
    if (bad := mask(cells.is_valid()) & ~matches(cells, _NUMBER)).any():
        raise batch.error(bad.argmax(), column, f"{cells[bad.argmax()].as_py()!r} is not a number.")
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def amounts(
    batch: Batch,
    column: str,
    what: str = "weight",
    *,
    blank_is_zero: bool = False,
    signed: bool = False,
) -> np.ndarray:
    """A column of weights or levels: numbers from 0 up, unless they are `signed`."""
    found = numbers(batch, column)
    if blank_is_zero and np.isnan(found).any():
        found = np.where(mask(text(batch, column).is_null()), 0, found)
    if (bad := ~((found > -1e15 if signed else found >= 0) & (found < 1e15))).any():
        index = bad.argmax()
        cell = text(batch, column)[index].as_py()
        if cell is None:
            cause = f"the {what} is missing."
        elif found[index] < 0:
            cause = f"the {what} {cell} is negative."
            cause += f" If that marks inhibition, {ASK_SIGNS}" if what == "weight" else ""
        elif np.isfinite(found[index]):
            cause = f"{cell} is too large for a {what}. Is this a column of ids?"
        else:
            cause = f"{cell!r} is not a number."
        raise batch.error(index, column, cause)
    return found
