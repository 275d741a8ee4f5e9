"""A table's other columns, which survive as text, integers, doubles or booleans."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table, key
from bouton.text import listing

# Leading zeros, and more digits than a double holds, mark text that a number would change.
_PATTERNS = {
    pa.bool_(): r"(?i:true|false)",
    pa.int64(): r"-?(0|[1-9]\d{0,18})|-?(0|[1-9]\d{0,14})\.0+",
    pa.float64(): r"[+-]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][+-]?\d\d?\d?)?|-?inf",
}
_MISSING = pa.array(values.MISSING)


class Property:
    """One column. Its type is the narrowest that fits every cell that `read` has seen."""

    def __init__(self, table: Table, column: str) -> None:
        self.column = column
        self.name = column.lower() if "".join(table.header).isupper() else column
        self.filled = False
        self.lost_digits = False
        self._table = table
        self._fits = [] if table.typed else list(_PATTERNS)
        self._has_value = False
        if key(column).endswith(("avg", "score", "conf", "confidence")) and self._fits:
            self._fits.remove(pa.int64())

    def read(self, batch: Batch) -> pa.Array:
        """The cells of a batch, to be passed to `typed` once all batches are read."""
        cells = self._plain(batch)
        self.filled |= cells.null_count < len(cells)
        if re.search(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$", self.column):
            self.lost_digits |= _lost_digits(cells)
        if self._fits:
            distinct = pc.unique(cells).drop_null()
            distinct = distinct.filter(pc.invert(pc.is_in(distinct, _MISSING)))
            self._has_value |= len(distinct) > 0
            self._fits = [kind for kind in self._fits if self._fit(distinct, kind)]
        return cells

    def typed(self, cells: pa.Array) -> pa.Array:
        """Cells that `read` gave, in the column's type."""
        if not (self._fits and self._has_value):
            return cells
        cells = values.blanked(cells, values.mask(pc.is_in(cells, _MISSING)))
        return self._cast(cells, self._fits[0])

    def _plain(self, batch: Batch) -> pa.Array:
        cells = batch[self.column]
        if pa.types.is_dictionary(cells.type):
            cells = cells.dictionary_decode()
        if pa.types.is_boolean(cells.type):
            return cells
        if pa.types.is_floating(cells.type):
            # By way of text, a single's 0.7 stays 0.7 and does not become 0.699999988.
            cells = (cells if cells.type == pa.float64() else values.as_text(cells)).cast("double")
            return values.blanked(cells, values.mask(pc.is_nan(cells)))
        if pa.types.is_integer(cells.type) and cells.type != pa.uint64():
            return cells.cast(pa.int64())
        if cells.type == pa.uint64() and not self.filled:
            self._fits = [pa.int64()]
        return values.text(batch, self.column)

    def _fit(self, cells: pa.Array, kind: pa.DataType) -> bool:
        delimiter = self._table.delimiter
        if not values.matches(values.with_points(cells, delimiter), _PATTERNS[kind]).all():
            return False
        try:
            self._cast(cells, kind)
        except pa.ArrowInvalid:
            return False
        return not values.ambiguous(cells, delimiter).any()

    def _cast(self, cells: pa.Array, kind: pa.DataType) -> pa.Array:
        cells = values.with_points(cells, self._table.delimiter)
        if kind == pa.int64() and pc.any(pc.match_substring(cells, ".")).as_py():
            cells = pc.replace_substring_regex(cells, r"\.0+$", "")
        return cells.cast(kind)


def _lost_digits(cells: pa.Array) -> bool:
    if pa.types.is_floating(cells.type):
        return bool(np.any(cells.to_numpy(zero_copy_only=False) >= 2**53))
    damaged = r"\d([.,]\d+)?[eE]\+(1[5-9])|\d{17,}\.0+"
    return pa.types.is_string(cells.type) and bool(values.matches(cells, damaged).any())


def named(
    properties: Sequence[Property], taken: Iterable[str], notes: list[str]
) -> dict[str, Property]:
    """The properties worth keeping, by names that differ from `taken` and from each other."""
    if damaged := [found.column for found in properties if found.lost_digits]:
        notes.append(f"Left out {listing(damaged)}, whose ids have lost digits.")
    used = {name.casefold() for name in taken}
    kept = {}
    for found in properties:
        if found.filled and not found.lost_digits:
            name = wanted = found.name
            while name.casefold() in used:
                name = f"source_{name}"
            if name != wanted:
                notes.append(f"Column {found.column} is kept as {name}, since its name is taken.")
            used.add(name.casefold())
            kept[name] = found
    return kept


def read(
    batch: Batch, columns: Iterable[str], taken: Iterable[str], notes: list[str]
) -> dict[str, pa.Array]:
    """The properties of a table that is read whole."""
    cells = {found: found.read(batch) for found in (Property(batch.table, c) for c in columns)}
    kept = named(list(cells), taken, notes)
    return {name: found.typed(cells[found]) for name, found in kept.items()}
