"""A table with a row a frame and a column a neuron, and perhaps a column of times."""

import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np

from bouton.errors import BoutonError, InputError
from bouton.loaders.columns import values
from bouton.loaders.containers.files import File
from bouton.loaders.containers.table import Table, key
from bouton.loaders.containers.workbook import Workbook
from bouton.loaders.recordings.traces import Traces
from bouton.loaders.tidy import Options
from bouton.text import listing

FORMAT = "recording"
SECOND: dict[str, float] = {
    **dict.fromkeys(("", "s", "sec", "second"), 1),
    **dict.fromkeys(("ms", "msec", "millisecond"), 1000),
    **dict.fromkeys(("min", "minute"), 1 / 60),
}
"""One second, in each unit that a column of times may name."""
TIME = rf"t|seconds|(?:elapsed)?time(?:stamp)?s?(?:in)?(?P<unit>{'|'.join(SECOND)})s?"
COUNTER = r"(frames?|volume|step|timestep|timepoint|sample)(index|number|no|id)?|index"
CELLS = r"(pre|post|source|target|from|to|name|neuron|cell|id).*"
FEWEST_ROWS = 20


def recognises(path: Path, options: Options) -> bool:
    """Ids and names are never fractions, so a table of fractions alone can only be activity."""
    file = File.at(path, path.name)
    if file.members or file.is_tar or file.is_workbook:
        return False
    try:
        return _holds_traces(_table(file, options)[0])
    except (BoutonError, UnicodeError, csv.Error):  # Another format may know the file.
        return False


def _holds_traces(table: Table) -> bool:
    named = _neurons(table)
    if len(named) < 2 or len(table.head) < FEWEST_ROWS or any(map(values.is_number, named)):
        return False
    fractional = 0
    for name in named:
        cells = set(table.sample(name)) - set(values.MISSING)
        if any(float(cell.replace(",", ".")) % 1 for cell in filter(values.is_number, cells)):
            fractional += 1
        elif len(cells) > 1:
            return False
    if 2 * fractional <= len(named):
        return False
    # With no clock, as many rows as columns make a matrix.
    clocked = table.matching(f"{TIME}|{COUNTER}")
    return bool(clocked) or len(named) != sum(map(len, table.batches(named[:1])))


def read(path: Path, options: Options) -> list[Traces]:
    table, sheet = _table(File.at(path, path.name), options)
    clocks = _clocks(table)
    named = _neurons(table)
    if any(values.is_number(name) and not name.isdigit() for name in named):
        raise InputError(
            f"{table.where} seems to have no header: it starts with {listing(table.header, 4)}. "
            "Add a first row with each neuron's name."
        )
    counts = Counter(table.header)
    wanted = [*clocks, *(name for name in named if counts[name] == 1)]
    batches = list(table.batches(wanted or None))

    def numbers(name: str) -> np.ndarray:
        return np.concatenate([values.numbers(batch, name) for batch in batches])

    rows = np.concatenate([batch.rows for batch in batches])
    traces = np.zeros((len(rows), len(named)))
    for column, name in zip(traces.T, named, strict=True):
        if counts[name] == 1:  # Namesakes are left out later, whatever they hold.
            column[:] = numbers(name)
    labels = ["" if name in table.unnamed else name for name in named]

    # With no clock, an empty row is a missing frame.
    times = numbers(clocks[0]) if clocks else rows
    timed = re.fullmatch(TIME, key(clocks[0])) if clocks else None
    second = SECOND[timed["unit"] or ""] if timed else None
    note = f"Left out the text in {listing(remarks)}." if (remarks := _remarks(table)) else None
    return [Traces(labels, traces, times, second, note=note, sheet=sheet)]


def _table(file: File, options: Options) -> tuple[Table, str | None]:
    """The table, and its sheet if that is one of several."""
    content, sheet = file.open(), None
    if isinstance(content, Workbook):
        if len(content.sheets) > 1 and options.sheet:
            sheet = content.find(options.sheet)
        elif len(content.sheets) > 1:
            sheets = listing(map(repr, content.sheets))
            raise InputError(f"{file.where} has several sheets, {sheets}. Name one with --sheet.")
        content = content.grid(options.sheet or content.sheets[0])
    return content if isinstance(content, Table) else next(content.tables()), sheet


def _neurons(table: Table) -> list[str]:
    others = {*_clocks(table), *_remarks(table)}
    return [name for name in table.header if name not in others]


def _remarks(table: Table) -> list[str]:
    """Columns of words beside a clock, such as a stimulus, unless they may hold cells' names."""
    if not table.matching(f"{TIME}|{COUNTER}"):
        return []
    spared = {*table.matching(f"{TIME}|{COUNTER}|{CELLS}"), table.header[0]}
    return [
        name
        for name in table.header
        if name not in spared
        and (cells := set(table.sample(name)) - set(values.MISSING))
        and not any(map(values.is_number, cells))
    ]


def _clocks(table: Table) -> list[str]:
    """The columns that are no neurons: times first, then frame numbers, then a rising index."""
    clocks = table.matching(TIME) + table.matching(COUNTER)
    if (first := table.header[0]) in table.unnamed:
        cells = [cell.replace(",", ".") for cell in table.sample(first)]
        if all(map(values.is_number, cells)) and (np.diff(np.array(cells, float)) > 0).all():
            clocks.append(first)
    return clocks
