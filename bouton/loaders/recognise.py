"""From a grid of cells to its header, and from a table to the format that claims it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bouton.loaders import formats, unrecognised
from bouton.loaders.columns import conditions, values
from bouton.loaders.containers import headers
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

_COLUMN_OPTIONS = ("pre", "post", "weight", "id")


def read_grid(grid: Grid, options: Options, out: Output) -> None:
    """Read a delimited file or a sheet, whose header is yet to be found."""
    grid = headers.chosen_columns(grid, options.columns)
    tables, options = _tables(grid, options)
    claimed = (table for table in tables if formats.claiming(table, options))
    read_table(next(claimed, tables[0]), options, out)


def may_be_table(grid: Grid, options: Options) -> bool:
    """Whether a sheet holds more than notes: a known table, or rows with numbers."""
    numeric = sum(any(map(values.is_number, row)) and sum(map(bool, row)) > 1 for row in grid.head)
    tables, options = _tables(grid, options)
    return numeric > 10 or any(formats.claiming(table, options) for table in tables)


def _tables(grid: Grid, options: Options) -> tuple[list[Table], Options]:
    """The ways to see a grid as a table, the likeliest first, and the options to read them with."""
    tables = list(grid.tables())
    top, bare = tables[0], grid.without_header()
    given = {name: column for name in _COLUMN_OPTIONS if (column := getattr(options, name))}
    numbered = {n: c for n, c in given.items() if re.fullmatch(r"column[1-9]\d*", c)}
    names = ["" if column in top.unnamed else column for column in top.header]
    if numbered and not top.has(*numbered.values()):
        if not headers.is_header(names, top.head) or headers.is_damaged_data(names, top.head):
            return [bare], options
        places = {f"column{number}": column for number, column in enumerate(top.header, 1)}
        return [top], _with(options, {n: places.get(c, c) for n, c in numbered.items()})

    unaided = _with(options, dict.fromkeys(given.keys() - numbered.keys()))
    first, *below = bare.head
    if not (first[0] and headers.is_data(first, below)) or headers.is_header(names, top.head):
        return tables, options
    if formats.claiming(bare, unaided) or not any(formats.claiming(t, unaided) for t in tables):
        return [bare], options
    return tables, options


def _with(options: Options, changes: Mapping[str, Any]) -> Options:
    return replace(options, **changes)


def read_table(table: Table, options: Options, out: Output) -> None:
    """Read a table in the format that claims it."""
    found = formats.claiming(table, options)
    if not found and not table.has_header and _is_pair_list(table, options):
        options = replace(options, pre="column1", post="column2")
        out.notes.append("With no header, the first column is taken as presynaptic.")
        found = formats.claiming(table, options)
    if not found:
        raise unrecognised.question(table, options)
    if options.only:
        table = conditions.only(table, options.only, out.notes)
    found.read(table, options, out)
    roles = out.reading.roles
    unsaid = dict.fromkeys(table.others(), "other") if roles else {}
    out.reading.roles = {
        c: roles.get(c) or unsaid.get(c, "row numbers") for c in table.header if roles
    }


def _is_pair_list(table: Table, options: Options) -> bool:
    """Whether a table with no header has just two columns, which name the same cells."""
    if len(table.header) != 2 or any(getattr(options, name) for name in _COLUMN_OPTIONS):
        return False
    first, second = (set(table.sample(column)) for column in table.header)
    return 4 * len(first & second) >= min(len(first), len(second)) > 1
