"""Any table with a row for each cell."""

from bouton.errors import InputError
from bouton.loaders import neurons
from bouton.loaders.containers.table import Table, key
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.text import quoted

READS = Table
RANK = 6

_NAMES = ("neuron_id", "cell_id", "skeleton_id", "skid", "node_id", "neuron", "cell", "id", "name")


def id_column(table: Table, options: Options) -> str | None:
    """The column that names the cells."""
    if options.id:
        return table.find(options.id)
    flag = table.find("neuron")
    if flag and table.has("name") and neurons.has_flags(table, flag):
        return table.find("name")  # As bouton exports it.
    versioned = [*table.matching(r"banc\d+id"), *table.matching(r"root\d+")]
    ids = (*versioned[:1], "root_id", "pt_root_id", "bodyId", "body")
    order = (*ids[1:], ids[0]) if versioned and key(versioned[0]).startswith("root") else ids
    return table.find(*order, *_NAMES, "neuron_name", "cell_name")


def claims(table: Table, options: Options) -> bool:
    if (
        options.kind not in (None, "neurons", "cells")
        or options.pre
        or options.post
        or options.weight
    ):
        return False
    if (column := id_column(table, options)) is None:
        return False
    return bool(options.kind or options.id) or not _may_be_connections(table, column)


def _may_be_connections(table: Table, column: str) -> bool:
    """Whether the rows show a second cell or a weight, so that their columns must be named."""
    partners = "(source|target|partner|pre|post)(pt)?(root|body)?id|partner|target"
    if table.matching(f"{partners}|weight|nsynapses|syncount"):
        return True
    # A bare `id` may number anything, unless another column describes a cell.
    describes = table.matching(".*(type|class|side|name|label|soma.*)|instance|kind|group|[xyz]")
    return key(column) == "id" and len(table.others(column)) > 1 and not describes


def _has_index_of_ids(table: Table, names: str) -> bool:
    """Whether an index, as pandas writes it, holds other ids than `names`, and no row numbers."""
    index = table.sample(table.header[0]) if table.header[0] in table.unnamed else []
    if not index or index == table.sample(names):
        return False
    return all(cell.isdigit() and len(cell) > 3 for cell in index)


def read(table: Table, options: Options, out: Output) -> None:
    column = table.need(id_column(table, options) or "id")
    if not options.id and not key(column).endswith("id") and _has_index_of_ids(table, column):
        raise InputError(
            f"{table.where} has ids in its first column, which has no name, and also {column}. "
            f"Give --id {table.header[0]} or --id {quoted(column)}, whichever the connections use."
        )
    out.identify("neuron table", "fly" if key(column) in ("bodyid", "body") else None)
    neurons.read(table, column, out, complete=options.kind != "cells")
