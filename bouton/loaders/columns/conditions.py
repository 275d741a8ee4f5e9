"""Choosing rows by the value in a column, as the options --only and --electrical do."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table, first_rows
from bouton.text import listing, quoted


def parse(table: Table, option: str, given: str) -> dict[str, set[str]]:
    """The values that `COLUMN=VALUE,COLUMN=VALUE` gives for each column, which must have them."""
    wanted: dict[str, set[str]] = {}
    for condition in re.split(r",(?=[^,=]+=)", given):
        name, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--{option} {given} must have the form COLUMN=VALUE.")
        wanted.setdefault(table.need(name), set()).add(value.strip())
    for column, chosen in wanted.items():
        if missing := chosen - (found := counts(table, column)).keys():
            raise InputError(
                f"{table.where} has no row whose {column} is {min(missing)}. "
                f"That column holds {listing(found)}."
            )
    return wanted


def written(option: str, column: str, value: str) -> str:
    """The option as a user types it."""
    return f"--{option} {quoted(f'{column}={value}')}"


def counts(table: Table, column: str, most: int | None = None) -> Counter[str]:
    """How many rows have each value. Reading stops once there are more than `most` values."""
    found: Counter[str] = Counter()
    for batch in table.batches([column, table.header[0]]):
        cells, indices = values.each(batch, column, str)
        for cell, count in zip(cells, np.bincount(indices).tolist(), strict=True):
            found[cell] += count
        if most and len(found) > most:
            break
    return found


def only(table: Table, given: str, notes: list[str]) -> Table:
    """The rows that --only chooses. A note names the others."""
    wanted = parse(table, "only", given)
    for column, chosen in wanted.items():
        if others := {v: n for v, n in counts(table, column).items() if v not in chosen}:
            named = listing(value or "blank" for value in others)
            notes.append(f"Left out {sum(others.values()):,} rows whose {column} is {named}.")

    def scan(columns: list[str]) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
        for batch in table.batches([*columns, *wanted]):
            batch = batch.only(np.all([_is_in(batch, *each) for each in wanted.items()], axis=0))
            if len(batch):
                yield batch.data.select(columns), batch.rows

    first = next(scan(table.header), None)
    if first is None:
        raise InputError(f"{table.where} has no row with {given}.")
    head = [list(map(values.trimmed, row)) for row in first_rows(first[0])]
    return replace(table, scan=scan, head=head)


def _is_in(batch: Batch, column: str, chosen: set[str]) -> np.ndarray:
    return values.codes(batch, column, chosen.__contains__, bool)
