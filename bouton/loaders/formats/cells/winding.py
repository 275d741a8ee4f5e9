"""The larva's annotations (Winding et al. 2023): a row for each left and right pair of neurons.

They omit 346 of the 2,952 neurons, so they are no census.
"""

import numpy as np
import pyarrow as pa

from bouton.loaders import neurons
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table, key
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table


def claims(table: Table, options: Options) -> bool:
    by_cell = table.has("id", "additional_annotations", "level_7_cluster")
    paired = table.has("left_id", "right_id")
    return (paired or by_cell) and options.kind in (None, "neurons", "cells") and not options.pre


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("Winding 2023 annotations", "fly")
    out.notes.append(
        "This table lists only annotated neurons, so it makes no other cell a fragment."
    )
    if not table.has("left_id", "right_id"):
        neurons.read(table, table.need("id"), out, complete=False)
        return
    batch = table.whole()
    columns = {side: table.need(f"{side}_id") for side in ("left", "right")}
    parts, rows = [], []
    for side, column in columns.items():
        present = batch.only(
            values.codes(batch, column, lambda c: key(c) not in ("nopair", ""), bool)
        )
        if len(present):
            cells = {"ID": out.names.read(present, column), "SIDE": pa.repeat(side, len(present))}
            parts.append(pa.table(cells | {c: present[c] for c in table.others(*columns.values())}))
            rows.append(present.rows)
    if parts:
        both = pa.concat_tables(parts), np.concatenate(rows)
        neurons.read(
            Table.of(table.where, *both, typed=table.typed, delimiter=table.delimiter),
            "ID",
            out,
            complete=False,
        )
