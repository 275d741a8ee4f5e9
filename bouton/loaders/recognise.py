"""From a table to the format that claims it, or else to the question that its columns raise."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bouton.errors import InputError
from bouton.loaders import formats
from bouton.loaders.columns import conditions, values
from bouton.loaders.containers import headers
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.text import listing, quoted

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
        raise _question(table, options)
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


def _question(table: Table, options: Options) -> InputError:
    """The error for a table that no format claims. Its advice is worked out from the columns."""
    if not table.has_header:
        return _no_header(table)
    for column in (options.pre, options.post, options.weight, options.id):
        if column:
            table.need(column)
    wanted = f"how to read {options.kind} from it" if options.kind else "what it holds"
    if either := table.matching("(cell|neuron|node|partner|n|id)[12ab]"):
        ends = f"--pre {quoted(either[0])} --post {quoted(either[-1])}"
        advice = (
            f"Give {ends} --as gap_junctions, "
            f"or {ends} --as connections if {either[0]} is presynaptic."
        )
    else:
        advice = (
            "Name the columns of connections with --pre, --post and --weight, "
            "or the cells' column with --id, and the kind of table with --as."
        )
    if not table.typed and not headers.is_header(table.header, table.head):
        numbered = "--pre column1 --post column2" if table.header[1:] else "--id column1"
        advice += f" If that row is data and no header, give {numbered}."
    return InputError(
        f"The header of {table.where} does not show {wanted}: {listing(table.header, 30)}. {advice}"
    )


def _no_header(table: Table) -> InputError:
    samples = {column: table.sample(column) for column in table.header}
    filled = [column for column, sample in samples.items() if sample]
    numeric = [column for column in filled if all(map(values.is_number, samples[column]))]
    choices = []
    if len(filled) > 1:
        weight = next((f" --weight {column}" for column in numeric if column not in filled[:2]), "")
        ends = f"--pre {filled[0]} --post {filled[1]}{weight}"
        choices.append(f"{ends} if each row is a connection")
    if numeric == filled == table.header and len(filled) == 4 and len(table.head) > 5:
        layer = conditions.written("only", filled[0], samples[filled[0]][0])
        ends = f"--pre {filled[1]} --post {filled[2]} --weight {filled[3]}"
        choices.append(f"{ends} {layer} if the first column numbers the layers of a network")
    if numeric == filled and len(table.head) in (len(filled), len(filled) + 1) and filled[1:]:
        choices.insert(0, "--as matrix if it is a matrix without names")
    elif numeric == filled and len(filled) > 6:
        return InputError(
            f"{table.where} holds only numbers, and is not square. "
            "A matrix needs names in its first row and first column, and a table a header."
        )
    distinct = [c for c in filled if len(set(samples[c])) == len(samples[c]) and c not in numeric]
    if distinct or len(filled) == 1:
        alike = len(filled) > 1 and not set(samples[filled[0]]).isdisjoint(samples[filled[1]])
        choice = f"--id {(distinct or filled)[0]} if each row is a neuron"
        choices.insert(len(choices) if alike or numeric[1:] else 0, choice)
    start = listing(filter(None, table.head[0]), 5)
    advice = f", or give {', or '.join(choices)}" if choices else ""
    return InputError(
        f"{table.where} seems to have no header: it starts with {start}. Add one{advice}."
    )
