"""Several rows for one pair of cells: whether they may be added up."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.errors import InputError
from bouton.loaders.columns.groups import Groups
from bouton.loaders.containers.table import key
from bouton.loaders.edges import kinds
from bouton.loaders.edges.layout import WEIGHTS
from bouton.loaders.edges.rows import Rows


def examine(chunk: pa.RecordBatch, rows: Rows) -> np.ndarray:
    """The places of the weighted rows that repeat an earlier one exactly.

    `chunk` is sorted by pair and region. An error asks about rows that may not be added up.
    """
    layout = rows.layout
    keys = [name for name in ("pre", "post", "region") if name in chunk.column_names]
    groups = Groups(*(chunk[name].to_numpy() for name in keys))
    if len(groups) == len(chunk):
        return np.empty(0, int)
    if layout.ask_about_kinds:
        _refuse_kinds(chunk, groups, rows)
    if not layout.weight or layout.options.repeats == "sum":
        return np.empty(0, int)

    several = np.diff(groups.starts, append=len(chunk))[groups.of_row] > 1
    if "forward" in chunk.column_names:  # A cell's gap junction with itself is listed both ways.
        several &= chunk["pre"].to_numpy() != chunk["post"].to_numpy()
    places = np.flatnonzero(several)
    compared = pa.table(chunk.take(places)).drop_columns("line")
    numbered = compared.append_column("place", [places])
    first = numbered.group_by(compared.column_names).aggregate([("place", "min")])["place_min"]
    repeats = np.setdiff1d(places, first.to_numpy())
    if len(repeats) and layout.ask_about_repeats and not layout.options.repeats:
        table, line = rows.table, chunk["line"].to_numpy()[repeats].min()
        raise InputError(
            f"{table.where}: {table.unit} {line} repeats an earlier one exactly"
            + (f", as do {len(repeats) - 1:,} or more others" if len(repeats) > 1 else "")
            + ". Give --repeats once if they are the same synapses, as when overlapping downloads "
            "are joined, or --repeats sum if they are further synapses."
        )
    return repeats


def _refuse_kinds(chunk: pa.RecordBatch, groups: Groups, rows: Rows) -> None:
    """Ask about a column with few values in which a pair's rows differ."""
    options, table = rows.layout.options, rows.table
    answered = kinds.answered(table, options)
    for slot, column in rows.property_columns.items():
        cells = chunk[slot]
        is_weight = kinds.counted(column) or key(column) in map(key, WEIGHTS)
        if column in answered or pa.types.is_floating(cells.type):
            continue
        if is_weight and "forward" in chunk.column_names:  # Chemical weights differ by direction.
            continue
        # Single synapses differ in many ways, such as the compartment, and are still one kind.
        if not (rows.layout.weight or kinds.is_signal(column)) or kinds.is_id(column):
            continue
        if not groups.agreed(cells)[1].any():
            continue
        found = pc.unique(cells).drop_null().cast(pa.string()).to_pylist()
        few = len(found) <= kinds.MOST_KINDS
        if few or (pa.types.is_string(cells.type) and 2 * len(found) < len(cells)):
            raise kinds.question(table, options, column, found)
