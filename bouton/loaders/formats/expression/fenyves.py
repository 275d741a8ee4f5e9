"""Fenyves et al. 2020's workbook, which gives connections, expression and rules."""

import re
from collections.abc import Callable

import numpy as np

from bouton.errors import InputError
from bouton.loaders import edges, expression
from bouton.loaders.containers.table import Table, key
from bouton.loaders.containers.workbook import Workbook
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.text import listing

READS = Workbook

Rows = list[tuple[int, list[str]]]


def _table(where: str, header: tuple[str, ...], found: Rows) -> Table:
    columns = {name: [cells[index] for _, cells in found] for index, name in enumerate(header)}
    return Table.of(where, columns, np.array([row for row, _ in found]), typed=False)


def _transmitters(where: str, rows: Rows, out: Output) -> None:
    found = [
        (number, [row[0], name, role])
        for number, row in rows[1:]
        for name, role in zip(row[1:3], ("dominant", "alternative"), strict=True)
        if name
    ]
    batch = _table(where, ("neuron", "transmitter", "role"), found).whole()
    expression.read(
        batch, "transmitters", out, cell="neuron", expressed="transmitter", others=["role"]
    )


def _rules(where: str, rows: Rows, out: Output) -> None:
    groups = [re.fullmatch(r"(\w+) (pos|neg)", name, re.IGNORECASE) for name in rows[0][1]]
    found = [
        (number, [group[1], gene, group[2]])
        for number, row in rows[1:]
        for group, gene in zip(groups, row, strict=True)
        if group and gene
    ]
    table = _table(where, ("transmitter", "receptor", "sign"), found)
    expression.read_rules(table, out, transmitter="transmitter", receptor="receptor", sign="sign")


def _receptors(where: str, rows: Rows, out: Output) -> None:
    found = [(number, [row[0], gene]) for number, row in rows for gene in row[1:] if gene]
    batch = _table(where, ("neuron", "receptor"), found).whole()
    expression.read(batch, "receptors", out, cell="neuron", expressed="receptor")


def _connections(where: str, rows: Rows, out: Output) -> None:
    table = _table(where, ("A", "D", "E"), [(n, [row[0], row[3], row[4]]) for n, row in rows[2:]])
    edges.read(table, edges.Layout(kind="connections", pre="A", post="D", weight="E"), out)
    out.notes.append("Left out the workbook's predicted signs, since they were not measured.")


_SHEETS: dict[str, tuple[str, Callable[[str, Rows, Output], None]]] = {
    "connections": ("5. Sign prediction", _connections),
    "transmitters": ("1. NT expr", _transmitters),
    "receptors": ("3. Receptor Gene expression", _receptors),
    "rules": ("2. Receptor gene table", _rules),
}


def claims(book: Workbook, options: Options) -> bool:
    return all(book.has(sheet) for sheet, _ in _SHEETS.values())


def read(book: Workbook, options: Options, out: Output) -> None:
    out.identify("Fenyves 2020", "worm")
    if options.kind and not options.sheet:
        # A source is known by its file and sheet, so a second --as would replace the first.
        raise InputError(
            f"{book.where} holds several tables. Load it with no option for all of them, "
            f"or take one with --sheet: {listing(_SHEETS)}."
        )
    by_kind = {kind: name for kind, (name, _) in _SHEETS.items()}
    sheet = options.sheet and book.find(by_kind.get(key(options.sheet), options.sheet))
    wanted = [
        (name, reader)
        for kind, (name, reader) in _SHEETS.items()
        if options.kind in (None, kind) and sheet in (None, book.find(name))
    ]
    if not wanted:
        offered = listing(f"{kind} in {name!r}" for kind, name in by_kind.items())
        raise InputError(f"{book.where} gives only {offered}.")
    for name, reader in wanted:
        rows = [(number, row) for number, row in enumerate(book.rows(name), 1) if any(row)]
        if len(rows) < 3:
            raise InputError(f"{book.place(name)} is empty.")
        reader(book.place(name), rows, out)
