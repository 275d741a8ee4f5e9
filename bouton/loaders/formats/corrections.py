"""People's corrections: an export of the query `corrections`, or a table of cells or of pairs.

In a table of cells or pairs, each value that is filled in is a correction, and a blank is none.
"""

from collections.abc import Iterator

import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import neurons
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table, key
from bouton.loaders.edges.layout import WEIGHTS
from bouton.loaders.formats.cells import neuron_table
from bouton.loaders.formats.connections import edge_list
from bouton.loaders.output import Output
from bouton.loaders.tidy import COLUMNS, Options
from bouton.text import listing

READS = Table
RANK = -1

CHANGES = ("set", "removed", "added", "deleted")
TRANSMITTER = ("transmitter", "neurotransmitter", "assignednt")
Row = tuple[str | None, ...]
"""A value for each of the tidy table's columns."""


def claims(table: Table, options: Options) -> bool:
    named = options.kind == "corrections" and bool(table.has_header or options.pre or options.id)
    return named or (options.kind is None and _is_export(table))


def _is_export(table: Table) -> bool:
    return table.has("element", "change", "property", "value")


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("corrections")
    batch = table.whole()
    if _is_export(table):
        rows = list(_exported(batch))
    elif (ends := edge_list.ends(table, options)) and not options.id:
        rows = list(_of_pairs(batch, table.need(ends[0]), table.need(ends[1]), options, out))
    elif column := neuron_table.id_column(table, options):
        rows = list(_of_cells(batch, column, out))
    else:
        raise InputError(
            f"{table.where} does not show what it corrects: {listing(table.header)}. Name the "
            "column of cells with --id, or those of a connection's ends with --pre and --post."
        )
    given: dict[Row, Row] = {}
    for row in rows:
        if given.setdefault(place := (*row[:4], row[5]), row) != row:
            what = f"{row[5] or 'change'} of {' → '.join(filter(None, row[1:4]))}"
            raise InputError(
                f"{table.where} gives the {what} twice, as {given[place][6]} and {row[6]}."
            )
    columns = zip(*given.values(), strict=True)
    out.write(
        "corrections",
        {n: pa.array(c, "str") for n, c in zip(COLUMNS["corrections"], columns, strict=False)},
    )


def _exported(batch: Batch) -> Iterator[Row]:
    table = batch.table
    columns = [
        values.text(batch, column).to_pylist()
        if (column := table.find(name))
        else [None] * len(batch)
        for name in COLUMNS["corrections"]
    ]
    for index, (element, name, pre, post, change, what, value) in enumerate(
        zip(*columns, strict=True)
    ):
        if change not in CHANGES:
            raise batch.error(index, table.need("change"), f"use one of {listing(CHANGES)}.")
        if not (element and (name or (pre and post))):
            raise batch.error(index, table.need("element"), "it needs a name, or a pre and a post.")
        if change in ("set", "removed") and not what:
            raise batch.error(index, table.need("property"), "the cell is empty.")
        if change == "set" and value is None:
            raise batch.error(index, table.need("value"), "the cell is empty.")
        what = "predictedNt" if element == "Segment" and key(what or "") in TRANSMITTER else what
        yield element, name, pre, post, change, what, value


def _of_cells(batch: Batch, id_column: str, out: Output) -> Iterator[Row]:
    table, names = batch.table, out.names.read(batch, id_column).to_pylist()
    known = {
        key(alias): name for name, (_, aliases) in neurons.PROPERTIES.items() for alias in aliases
    }
    known |= dict.fromkeys(TRANSMITTER, "predictedNt")
    out.explain({id_column: "cell"})
    for column in table.others(id_column):
        what = known.get(key(column), column)
        parse = neurons.PROPERTIES[what][0] if what in neurons.PROPERTIES else values.text
        out.explain({column: f"corrects {what}"})
        for name, value in zip(
            names, values.as_text(parse(batch, column)).to_pylist(), strict=True
        ):
            if value is not None:
                yield "Segment", name, None, None, "set", what, value


def _of_pairs(batch: Batch, pre: str, post: str, options: Options, out: Output) -> Iterator[Row]:
    """A weight of 0 deletes the connection."""
    table, codes = batch.table, [out.names.encode(batch, column) for column in (pre, post)]
    out.names.respell()
    pairs = list(
        zip(*(out.names.decode(out.names.respelled(c)).to_pylist() for c in codes), strict=True)
    )
    weight = table.need(options.weight) if options.weight else table.find(*WEIGHTS)
    sign = table.find("sign", "polarity")
    out.explain({pre: "presynaptic cell", post: "postsynaptic cell"})
    for column in table.others(pre, post):
        what = {weight: "weight", sign: "sign"}.get(column, column)
        out.explain({column: f"corrects {what}"})
        if what == "weight":
            found = values.numbers(batch, column)
            if (found < 0).any():
                raise batch.error((found < 0).argmax(), column, "a weight cannot be negative.")
            given = [None if each != each else f"{each:.17g}" for each in found]
        elif what == "sign":
            given = [str(each) if each else None for each in values.signs(batch, column)]
        else:
            given = values.text(batch, column).to_pylist()
        for pair, value in zip(pairs, given, strict=True):
            if what == "weight" and value == "0":
                yield "ConnectsTo", None, *pair, "deleted", None, None
            elif value is not None:
                yield "ConnectsTo", None, *pair, "set", what, value
