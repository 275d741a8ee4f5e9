"""Varshney et al. 2011: each chemical synapse is listed from its sender and from its receiver."""

import numpy as np

from bouton.loaders import edges
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table

_SENT, _RECEIVED, _GAP, _MUSCLE = range(4)
_TYPES = {"s": _SENT, "sp": _SENT, "r": _RECEIVED, "rp": _RECEIVED, "ej": _GAP, "nmj": _MUSCLE}


def claims(table: Table, options: Options) -> bool:
    return table.has("Neuron 1", "Neuron 2", "Type", "Nbr")


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("Varshney 2011", "worm", "Varshney 2011")
    batch = table.whole()
    pre, post, column, weight = map(table.need, ("Neuron 1", "Neuron 2", "Type", "Nbr"))
    kind = values.codes(batch, column, values.keyword(_TYPES, "a type of contact"), int)
    values.amounts(batch, weight)
    for left_out, why in (
        (_RECEIVED, "R and Rp rows, which are the S and Sp synapses seen from the receiver"),
        (_MUSCLE, "NMJ rows, which name no muscle"),
    ):
        if count := np.count_nonzero(kind == left_out):
            out.notes.append(f"Left out {count:,} {why}.")

    keep = (kind == _SENT) | (kind == _GAP)
    kept = batch.only(keep)
    columns = {name: kept[name] for name in (pre, post, weight)}
    columns[column] = np.where(kind[keep] == _GAP, "electrical", "chemical")
    contacts = Table.of(table.where, columns, kept.rows, delimiter=table.delimiter)
    layout = edges.Layout(kind="connections", pre=pre, post=post, weight=weight, junction=column)
    edges.read(contacts, layout, out)
