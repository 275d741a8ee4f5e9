"""A matrix of expression levels: genes by classes, as CeNGEN's, or cells by what they express."""

import numpy as np
import pyarrow as pa

from bouton.loaders import expression, matrices
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.loaders.vocabulary import transmitters
from bouton.text import listing

READS = Table
RANK = 4


def _labelled(table: Table, options: Options) -> tuple[str, list[str], bool]:
    """The column of labels, the columns of levels, and whether the rows are cells."""
    by_row = table.find(*expression.RECEPTOR, *expression.TRANSMITTER)
    label = by_row or (options.id and table.find(options.id)) or table.header[0]
    ids = table.matching("wormbaseid|geneid|flybaseid|seqnames?|threshold")
    named = [column for column in table.others(label, *ids) if column not in table.unnamed]
    return label, [column for column in named if _holds_levels(table, column)], not by_row


def _is_cengen(table: Table) -> bool:
    return table.has("Wormbase_ID")


def _holds_levels(table: Table, column: str) -> bool:
    sample = table.sample(column)[:9]
    return 2 * sum(map(values.is_number, sample)) >= len(sample)


def _kind(table: Table, options: Options) -> expression.Expressed | None:
    _, levels, rows_are_cells = _labelled(table, options)
    if options.kind is None and rows_are_cells:
        return "transmitters" if levels and all(map(transmitters.known, levels)) else None
    if options.kind is None and (len(levels) > 1 or _is_cengen(table)):
        return "receptors" if table.find(*expression.RECEPTOR) else "transmitters"
    kinds: dict[str | None, expression.Expressed] = {
        "transmitters": "transmitters",
        "receptors": "receptors",
    }
    return kinds.get(options.kind)


def claims(table: Table, options: Options) -> bool:
    if options.kind not in (None, "transmitters", "receptors") or not _kind(table, options):
        return False
    if (
        options.kind is None
        and not _labelled(table, options)[2]
        and table.matching("(body|root|neuron|cell|skeleton)(id)?")
    ):
        return False  # Its rows are cells, one of whose columns is a transmitter or a gene.
    levels = _labelled(table, options)[1]
    if (
        options.kind is None
        and 2 * len(levels) <= len(table.others(table.find("threshold"), *table.unnamed))
        and not _is_cengen(table)
    ):
        return False
    return any(map(table.sample, levels))


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("CeNGEN" if _is_cengen(table) else "expression matrix")
    label, levels, rows_are_cells = _labelled(table, options)
    if others := table.others(label, *levels, *table.unnamed):
        out.notes.append(f"Left out {listing(others)}, as not holding levels.")
    listed, found = matrices.entries(table, label, levels, "level")
    roles = ("cell, type or class", "levels") if rows_are_cells else ("gene", "levels of a cell")
    out.explain(
        {label: roles[0]} | dict.fromkeys(levels, roles[1]) | dict.fromkeys(others, "left out")
    )
    if table.has("AWC_ON", "AWC_OFF") and not table.has("AWC"):
        on, off = (levels.index(table.need(name)) for name in ("AWC_ON", "AWC_OFF"))
        found = _one_awc(found, on, off, len(levels))
        levels = [*levels, "AWC"]
        out.notes.append(
            "AWC has the mean of AWC_ON and AWC_OFF, whose sides differ between animals."
        )
    columns = {
        label: listed[label].take(found.row),
        "(header)": pa.array(levels).take(found.column),
    }
    long = Table.of(
        table.where,
        columns | {"(level)": found.value},
        listed.rows[found.row],
        delimiter=table.delimiter,
    )
    cell, expressed = (label, "(header)") if rows_are_cells else ("(header)", label)
    kind = _kind(table, options) or "receptors"
    if len(found.row):
        expression.read(
            long.whole(),
            kind,
            out,
            cell=cell,
            expressed=expressed,
            level="(level)",
            receptors=options.receptors,
        )


def _one_awc(found: matrices.Entries, on: int, off: int, joined: int) -> matrices.Entries:
    """Replace two columns by their mean, as the column `joined`."""
    either = np.isin(found.column, (on, off))
    mean = np.bincount(found.row[either], found.value[either]) / 2
    rows = np.flatnonzero(mean)
    return matrices.Entries(
        np.append(found.row[~either], rows),
        np.append(found.column[~either], np.full(len(rows), joined)),
        np.append(found.value[~either], mean[rows]),
    )
