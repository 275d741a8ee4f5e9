"""Which transmitters cells release, which receptors they have, and the rules that join the two."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.errors import InputError
from bouton.loaders.columns import groups, names, properties, values
from bouton.loaders.containers.table import Batch, Table
from bouton.loaders.output import Output
from bouton.loaders.vocabulary import transmitters, worm
from bouton.text import listing

Expressed = Literal["transmitters", "receptors"]

CELL = (
    *("cell", "neuron", "name", "root_id", "bodyId", "neuron_id", "cell_id", "id"),
    *("type", "cell_type", "neuron_type", "class", "neuron_class", "cell_class"),
)
TRANSMITTER = ("transmitter", "nt", "neurotransmitter", "transmitters", "neurotransmitters")
RECEPTOR = ("receptor", "receptors", "receptor_gene", "gene", "gene_name")


def _transmitters(cell: str) -> list[str]:
    return [
        names.checked(name) + ("" if is_present else transmitters.NEGATIVE)
        for name, is_present in transmitters.listed(cell).items()
    ]


def _receptors(cell: str) -> list[str]:
    parts = [] if cell in values.MISSING else map(str.strip, re.split(r"[,;|]", cell))
    return [worm.gene(names.checked(part)) for part in parts if part]


_PARSERS: dict[Expressed, Callable[[str], list[str]]] = {
    "transmitters": _transmitters,
    "receptors": _receptors,
}


def read(
    batch: Batch,
    kind: Expressed,
    out: Output,
    *,
    cell: str,
    expressed: str,
    level: str | None = None,
    others: Iterable[str] = (),
    receptors: str | None = None,
) -> None:
    """Read rows that each name a cell and what it expresses, which may be a list.

    `receptors` lists the genes that the user calls receptors, with commas between them.
    """
    what = kind.removesuffix("s")
    cells = out.names.read(batch, cell)
    levels = values.amounts(batch, level, "level") if level else np.ones(len(batch))
    parsed, indices = values.each(batch, expressed, _PARSERS[kind])
    lists = pa.array(parsed, pa.list_(pa.string())).take(indices)
    if empty := np.count_nonzero((lists.value_lengths().to_numpy() == 0) | (levels == 0)):
        out.notes.append(f"Left out {empty:,} rows with no {what} or a level of 0.")
    source = lists.value_parent_indices().to_numpy()
    keep = levels[source] > 0
    source = source[keep]
    columns = {"cell": cells.take(source), what: lists.flatten().filter(keep)}
    columns["level"] = pa.array(levels[source])
    out.explain(
        {cell: "cell, type or class", expressed: what} | ({level: "level"} if level else {})
    )
    extra = properties.read(batch, others, columns, out.notes)
    columns |= {name: column.take(source) for name, column in extra.items()}
    if kind == "receptors" and receptors:
        named = _receptors(receptors)
        if missing := set(named).difference(*parsed):
            raise InputError(
                f"--receptors names {min(missing)}, which no cell of {batch.table.where} expresses."
            )
        columns["namedReceptor"] = pc.if_else(pc.is_in(columns[what], pa.array(named)), True, None)
    elif kind == "transmitters":
        found = {name.removesuffix(transmitters.NEGATIVE) for each in parsed for name in each}
        if unknown := sorted(name for name in found if not transmitters.known(name)):
            out.notes.append(
                f"Kept {listing(unknown, 5)} as peptides or the like, which give no sign."
            )
    if len(source):
        rows = batch.rows[source]
        out.write(kind, groups.unique(columns, ["cell", what], batch.table, rows, out.notes))


def read_rules(table: Table, out: Output, *, transmitter: str, receptor: str, sign: str) -> None:
    """Read rows that each give the sign of a transmitter at a receptor."""
    batch = table.whole()
    signed = values.signs(batch, sign) != 0
    if not signed.all():
        out.notes.append(f"Left out {np.count_nonzero(~signed):,} rules with no sign.")
    if not len(batch := batch.only(signed)):
        return
    columns = {
        "transmitter": values.labels(
            batch, transmitter, lambda cell: transmitters.canonical(names.checked(cell))
        ),
        "receptor": values.labels(batch, receptor, lambda cell: worm.gene(names.checked(cell))),
        "sign": pa.array(values.signs(batch, sign), pa.int64()),
    }
    columns |= properties.read(batch, table.others(transmitter, receptor, sign), columns, out.notes)
    out.explain({transmitter: "transmitter", receptor: "receptor", sign: "sign"})
    keys = ["transmitter", "receptor"]
    out.write("rules", groups.unique(columns, keys, table, batch.rows, out.notes))
