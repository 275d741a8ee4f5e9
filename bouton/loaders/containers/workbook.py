"""Excel and OpenDocument workbooks."""

import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook

from bouton.errors import InputError
from bouton.loaders import limits
from bouton.loaders.columns import values
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import key
from bouton.text import listing


class Workbook:
    """The sheets of a workbook, as text."""

    def __init__(self, path: Path, where: str) -> None:
        self.where = where
        size = path.stat().st_size
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        limits.check(where, "bytes in a workbook or graph file", size)
        with path.open("rb") as file:
            self._book = CalamineWorkbook.from_filelike(file)
        self.sheets: list[str] = self._book.sheet_names
        self.opened: set[str] = set()
        """The sheets whose rows were asked for."""
        self._rows: dict[str, list[list[str]]] = {}

    def has(self, sheet: str) -> bool:
        """Whether there is such a sheet, however it is spelled."""
        return key(sheet) in map(key, self.sheets)

    def find(self, sheet: str) -> str:
        """A sheet's name as the workbook spells it."""
        found = [name for name in self.sheets if name == sheet]
        found = found or [name for name in self.sheets if key(name) == key(sheet)]
        if len(found) != 1:
            raise InputError(
                f"{self.where} has no sheet {sheet!r}. It has {listing(map(repr, self.sheets))}."
            )
        return found[0]

    def place(self, sheet: str) -> str:
        """The workbook and the sheet, for messages."""
        return self.where if len(self.sheets) == 1 else f"{self.where}, sheet {self.find(sheet)!r}"

    def rows(self, sheet: str) -> list[list[str]]:
        """Every cell of a sheet from A1 on, without padding."""
        if (name := self.find(sheet)) not in self._rows:
            found = self._book.get_sheet_by_name(name, load_merged_cells=False)
            cells = found.to_python(skip_empty_area=False)
            self._rows[name] = [["" if c == "" else _text(c) for c in row] for row in cells]
        self.opened.add(name)
        return self._rows[name]

    def grid(self, sheet: str) -> Grid:
        """A sheet whose header is yet to be found."""
        return Grid.of(self.place(sheet), self.find(sheet), self.rows(sheet))


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return values.trimmed(cell)
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return str(cell)
    # A spreadsheet keeps 15 digits, so a longer number must not pass for an exact id.
    if abs(cell) >= 1e15:
        return f"{cell:.14E}"
    return str(int(cell)) if cell == int(cell) else repr(cell)
