"""Tables that list each chemical synapse twice, from its sender and from its receiver.

Varshney et al. 2011 write S and R. Durbin's table of White et al. 1986 has Send and Receive.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.loaders import edges
from bouton.loaders.columns import values
from bouton.loaders.containers import headers
from bouton.loaders.containers.table import Table, key
from bouton.loaders.edges import kinds
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table

_SENT, _RECEIVED, _GAP, _MUSCLE = range(4)
_TYPES = {
    **dict.fromkeys(("s", "sp", "send", "send_joint"), _SENT),
    **dict.fromkeys(("r", "rp", "receive", "receive_joint"), _RECEIVED),
    **dict.fromkeys(("ej", "gap_junction", "gapjunction"), _GAP),
    "nmj": _MUSCLE,
}


def _is_varshney(table: Table) -> bool:
    return table.has("Neuron 1", "Neuron 2", "Type", "Nbr")


def _columns(table: Table, options: Options) -> tuple[str, str, str, str] | None:
    """The columns of the two cells, of the type of contact and of the count."""
    if _is_varshney(table):
        return table.need("Neuron 1"), table.need("Neuron 2"), table.need("Type"), table.need("Nbr")
    columns = table.others()
    if len(columns) < 4 or (table.has_header and headers.is_data(table.header, table.head)):
        return None
    words = set(map(values.word, table.sample(columns[2])))
    if not (words <= _TYPES.keys() and words & {"rp", "receive", "receive_joint", "send_joint"}):
        return None
    counts = [
        column
        for column in columns[3:]
        if (sample := table.sample(column)) and all(map(values.is_number, sample))
    ]
    weight = table.need(options.weight) if options.weight else counts[-1] if counts else None
    return (columns[0], columns[1], columns[2], weight) if weight else None


def claims(table: Table, options: Options) -> bool:
    return _columns(table, options) is not None


def read(table: Table, options: Options, out: Output) -> None:
    if _is_varshney(table):
        out.identify("Varshney 2011", "worm", "Varshney 2011")
    out.identify("table of sent and received synapses")
    found = _columns(table, options)
    assert found  # The table was claimed.
    first, second, column, weight = found
    batch = table.whole()
    kind = values.codes(batch, column, values.keyword(_TYPES, "a type of contact"), int)
    values.amounts(batch, weight)
    others = {c: values.text(batch, c) for c in table.others(*found)}
    for other, cells in others.items():
        distinct = pc.unique(cells).drop_null().to_pylist()
        if 1 < len(distinct) <= kinds.MOST_KINDS and other not in kinds.answered(table, options):
            raise kinds.question(table, replace(options, kind="connections"), other, distinct)

    one, another = values.text(batch, first), values.text(batch, second)
    received = kind == _RECEIVED
    pre, post = pc.if_else(received, another, one), pc.if_else(received, one, another)
    animals = [others[other] for other in kinds.answered(table, options) if other in others]
    keys = [cells.fill_null("").to_pylist() for cells in (pre, post, *animals)]
    pairs = [tuple(map(key, row)) for row in zip(*keys, strict=True)]
    sent = {pair for pair, is_sent in zip(pairs, kind == _SENT, strict=True) if is_sent}
    twin = received & np.array([pair in sent for pair in pairs])
    for rows, note in (
        (twin, "Left out {} rows that give sent synapses again, as seen from the receiver."),
        (received & ~twin, "Kept {} rows of received synapses that no sender lists."),
        (kind == _MUSCLE, "Left out {} NMJ rows, which name no muscle."),
    ):
        if rows.any():
            out.notes.append(note.format(f"{np.count_nonzero(rows):,}"))

    keep = ~twin & (kind != _MUSCLE)
    words = pa.array(np.where(kind == _GAP, "electrical", "chemical"))
    columns = pa.table({first: pre, second: post, weight: batch[weight], column: words})
    layout = edges.Layout(kind="connections", pre=first, post=second, weight=weight)
    layout.junction, layout.electrical = column, {"chemical": False, "electrical": True}
    layout.options = Options(repeats="sum")  # Single and joint synapses may be as many.
    out.explain(dict.fromkeys(others, "left out") | {column: "sent, received or electrical"})
    contacts = Table.of(
        table.where, columns.filter(keep), batch.rows[keep], delimiter=table.delimiter
    )
    edges.read(contacts, layout, out)
