"""Wang et al. 2024's transmitter atlas, with labels such as `*ACh - NEW` and `GABA (uptake)`."""

import re

import numpy as np

from bouton.loaders import expression
from bouton.loaders.containers.table import Table, key
from bouton.loaders.containers.workbook import Workbook
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.text import listing

READS = Workbook


def _header(rows: list[list[str]]) -> int | None:
    wanted = {"neuron", "lineage", "neurotransmitters"}
    return next((i for i, row in enumerate(rows[:20]) if wanted <= set(map(key, row))), None)


def _sheet(book: Workbook, options: Options) -> str | None:
    sheets = [options.sheet] if options.sheet else book.sheets
    return next((sheet for sheet in sheets if _header(book.rows(sheet)) is not None), None)


def claims(book: Workbook, options: Options) -> bool:
    return _sheet(book, options) is not None


def read(book: Workbook, options: Options, out: Output) -> None:
    out.identify("Wang 2024", "worm")
    sheet = _sheet(book, options) or ""
    rows = book.rows(sheet)
    top = _header(rows) or 0
    header = list(map(key, rows[top]))
    neuron, first = header.index("neuron"), header.index("neurotransmitters")
    # The label's heading is merged over three columns.
    spanned = [i for i in range(first - 2, first + 3) if i == first or not any(header[i : i + 1])]
    labels = [
        (number, row[neuron], label)
        for number, row in enumerate(rows[top + 1 :], top + 2)
        for label in (row[i] for i in spanned if 0 <= i < len(row))
        if label and row[neuron]
    ]
    unnamed = re.compile("unknown|^male", re.IGNORECASE)
    kept = [found for found in labels if not unnamed.search(found[2])]
    if others := sorted({label for _, _, label in labels if unnamed.search(label)}):
        count = len(labels) - len(kept)
        out.notes.append(
            f"Left out {count} labels that are unknown or of males: {listing(others, 2)}."
        )
    # A cell can release what it takes up only if it has the vesicular transporter. The sheet shows
    # that by a fill, which is not read, and by a comment: "uptake/signaling", not "clearance".
    signalling = {n for n, row in enumerate(rows, 1) if "uptake/signal" in " ".join(row)}
    if cleared := [each for each in kept if "(uptake)" in each[2] and each[0] not in signalling]:
        kept = [each for each in kept if each not in cleared]
        cells = listing(dict.fromkeys(name for _, name, _ in cleared), 4)
        out.notes.append(
            f"Left out {len(cleared)} labels of uptake with no sign of release: {cells}."
        )
    columns = {
        # DB1/3 and DB3/1 are two cells whose lineage varies. Each goes by its first number.
        "Neuron": [name.partition("/")[0] for _, name, _ in kept],
        "Neurotransmitter(s)": [re.sub(r"^\*|\s*\(.*|\s+- NEW", "", label) for _, _, label in kept],
        "dim": [label.startswith("*") for _, _, label in kept],
        "uptake": ["(uptake)" in label for _, _, label in kept],
    }
    out.notes.append("Dim expression, and uptake for signalling, are kept and marked as such.")
    table = Table.of(book.place(sheet), columns, np.array([number for number, _, _ in kept]))
    expression.read(
        table.whole(),
        "transmitters",
        out,
        cell="Neuron",
        expressed="Neurotransmitter(s)",
        others=["dim", "uptake"],
    )
