"""Whether a table's first row is a header or data, and where tables stand side by side."""

import re
from collections.abc import Sequence
from itertools import pairwise

from bouton.errors import InputError
from bouton.loaders.columns import values
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import key
from bouton.loaders.vocabulary import worm

Rows = Sequence[Sequence[str]]


def _columns(row: Sequence[str], below: Rows) -> list[tuple[str, set[str]]]:
    """Each filled cell of a row, with the filled cells under it."""
    blank = {"", *values.MISSING}
    return [
        (cell, {other[index] for other in below if index < len(other)} - blank)
        for index, cell in enumerate(row)
        if cell not in blank
    ]


def is_header(row: Sequence[str], below: Rows) -> bool:
    """Whether a row is certainly a header: it has a word above a column of numbers."""
    return any(
        under and all(map(values.is_number, under)) and not values.is_number(cell)
        for cell, under in _columns(row, below)
    )


def is_damaged_data(row: Sequence[str], below: Rows) -> bool:
    """Whether a row with a word above numbers still has a number, or a name found below it."""
    seen = {cell for other in below for cell in other}
    return any(values.is_number(cell) or cell in seen for cell, _ in _columns(row, below))


def is_data(row: Sequence[str], below: Rows) -> bool:
    """Whether a row is like those below it: it has a number, or a name such as they have."""
    if is_header(row, below):
        return False
    seen = {_pattern(cell) for other in below for cell in other}
    return any(
        values.is_number(cell) or _pattern(cell) in seen or (cell.isupper() and worm.neuron(cell))
        for cell, _ in _columns(row, below)
    )


def _pattern(name: str) -> str:
    """A name with its numbers made alike, so that n7 matches n12."""
    return re.sub(r"\d+", "0", name)


def chosen_columns(grid: Grid, columns: str | None) -> Grid:
    """The part of a grid that --columns names. A grid of several tables needs that option."""
    if not columns:
        _refuse_side_by_side(grid)
        return grid
    letters = re.fullmatch(r"([A-Z]{1,3}):([A-Z]{1,3})", columns.upper())
    first, last = map(_index, letters.groups()) if letters else (0, -1)
    if not first <= last < grid.width:
        raise InputError(
            f"{grid.where} has no columns {columns}. Its columns are A:{_letters(grid.width - 1)}."
        )
    return grid.between(first, last)


def _refuse_side_by_side(grid: Grid) -> None:
    for number, row in enumerate(grid.head[:20]):
        named = [index for index, cell in enumerate(row) if cell]
        words = [key(row[index]) for index in named]
        if len(words) < 4 or words[0] == words[1] or any(map(str.isdigit, words[:2])):
            continue
        starts = [
            i for i, pair in zip(named, pairwise(words), strict=False) if [*pair] == words[:2]
        ]
        below = grid.head[number + 1 :]
        # With cells to its left, the row is the second of a header, and no table's own.
        leftmost = not any(any(other[: named[0]]) for other in below)
        if len(starts) > 1 and leftmost and not is_data(row, below):
            above = [*grid.head[number - 1], *[""] * len(row)] if number else [""] * len(row)
            choices = [
                f"--columns {_letters(start)}:{_letters(max(i for i in named if i < end))}"
                + (f" for {above[start]}" if above[start] else "")
                for start, end in pairwise([*starts, len(row)])
            ]
            raise InputError(
                f"{grid.where} has {len(starts)} tables side by side. Give {', or '.join(choices)}."
            )


def _letters(index: int) -> str:
    """A column as a spreadsheet names it."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _index(letters: str) -> int:
    before = _index(letters[:-1]) + 1 if letters[1:] else 0
    return 26 * before + ord(letters[-1]) - ord("A")
