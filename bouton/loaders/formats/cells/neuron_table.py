"""Any table with a row for each cell."""

from bouton.loaders import neurons
from bouton.loaders.containers.table import Table, key
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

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


def read(table: Table, options: Options, out: Output) -> None:
    column = table.need(id_column(table, options) or "id")
    out.identify("neuron table", "fly" if key(column) in ("bodyid", "body") else None)
    neurons.read(table, column, out, complete=options.kind != "cells")
