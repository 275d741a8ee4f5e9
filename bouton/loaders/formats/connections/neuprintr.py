"""neuprintr's synapses: a row is an output (`prepost` 0) or an input (1) of `bodyid`."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.loaders import edges
from bouton.loaders.columns import properties, values
from bouton.loaders.columns.groups import Groups
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table


def claims(table: Table, options: Options) -> bool:
    return table.has("prepost", "bodyid", "partner") and not options.pre


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("neuprintr synapses", "fly")
    batch = table.whole()
    direction, own, partner = (table.need(name) for name in ("prepost", "bodyid", "partner"))
    meanings = {"0": 0, "1": 1, "0.0": 0, "1.0": 1, "pre": 0, "post": 1}
    is_input = values.codes(batch, direction, values.keyword(meanings, "a direction"), bool)
    body, other = out.names.read(batch, own), out.names.read(batch, partner)
    pre, post = pc.if_else(is_input, other, body), pc.if_else(is_input, body, other)
    connector = values.text(batch, table.need("connector_id"))
    output_row, input_row = _sides(is_input, pre, post, connector)
    if twice := len(batch) - len(input_row):
        out.notes.append(f"Counted once {twice:,} synapses listed from both sides.")

    columns = {"pre": pre.take(input_row), "post": post.take(input_row)}
    axes = [table.need(axis) for axis in "xyz"] if table.has(*"xyz") else []
    for axis, column in zip("XYZ", axes, strict=False):
        position = values.numbers(batch, column)
        columns |= {f"pre{axis}": position[output_row], f"post{axis}": position[input_row]}
    if options.synapses and twice < len(input_row):
        out.notes.append("A synapse listed from one side has that side's position at both ends.")
    if cell_type := table.find("type"):
        out.describe({"name": body, "type": values.text(batch, cell_type)})
    others = table.others(direction, own, partner, cell_type, *axes)
    for name, cells in properties.read(batch, others, columns, out.notes).items():
        columns[name] = cells.take(input_row)
    synapses = Table.of(table.where, columns, batch.rows[input_row])
    layout = edges.layout(
        synapses, replace(options, kind="synapses"), "pre", "post", published=True
    )
    out.explain({own: "cell", partner: "partner", direction: "output or input"})
    out.explain(dict.fromkeys(axes, "position"))
    edges.read(synapses, layout, out, explain=False)


def _sides(is_input: np.ndarray, *keys: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each synapse's row as an output and as an input. Where it has one row, that is both.

    The nth output row and the nth input row of a connector and a pair are the same synapse.
    """
    codes = [k.dictionary_encode(null_encoding="encode").indices.to_numpy() for k in keys]
    order = np.lexsort([is_input, *codes])
    listed = Groups(*(code[order] for code in (is_input, *codes)))
    nth = np.empty_like(order)
    nth[order] = np.arange(len(order)) - listed.starts[listed.of_row]
    order = np.lexsort([is_input, nth, *codes])
    starts = Groups(*(code[order] for code in (nth, *codes))).starts
    return order[starts], order[np.append(starts[1:], len(order)) - 1]
