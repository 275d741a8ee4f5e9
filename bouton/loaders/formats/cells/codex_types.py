"""Codex's tables of cell types. They have no row for an untyped neuron, so they list only some."""

from bouton.loaders import neurons
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table


def claims(table: Table, options: Options) -> bool:
    types = table.has("primary_type", "additional_type(s)") or table.has("family", "subsystem")
    types = types or bool(table.find("column_id", "connectivity_tag", "processed_labels"))
    return options.kind is None and table.has("root_id") and types and not table.has("super_class")


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("Codex cell types")
    out.notes.append("This table lists only typed neurons, so it makes no other cell a fragment.")
    neurons.read(table, table.need("root_id"), out, complete=False)
