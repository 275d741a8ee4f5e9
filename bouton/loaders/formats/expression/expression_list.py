"""Expression with a row for each cell, type or class and what it releases or expresses."""

from bouton.loaders import expression
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table
RANK = 3

_LEVELS = ("level", "expression", "expression_level", "tpm", "value")


def _cell(table: Table, options: Options) -> str | None:
    return table.find(options.id) if options.id else table.find(*expression.CELL)


def _expressed(table: Table, options: Options) -> dict[expression.Expressed, str]:
    predicted = ("nt_type", "top_nt", "predictedNt") if options.kind else ()
    found: dict[expression.Expressed, str | None] = {
        "transmitters": table.find(*expression.TRANSMITTER, *predicted),
        "receptors": table.find(*expression.RECEPTOR),
    }
    return {
        kind: column for kind, column in found.items() if column and options.kind in (None, kind)
    }


def claims(table: Table, options: Options) -> bool:
    cell = _cell(table, options)
    if not (cell and _expressed(table, options)):
        return False
    if not options.kind and table.matching("numberof(connections|synapses)|syncount|nsynapses"):
        return False  # These are connections, with the transmitter of each.
    # A table that also gives each cell's type or side is a neuron table.
    described = {*table.matching("type|celltype|primarytype|side|superclass")} - {cell}
    return bool(options.kind or not described)


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("expression")
    cell, found = table.need(_cell(table, options) or "cell"), _expressed(table, options)
    level = table.need(options.weight) if options.weight else table.find(*_LEVELS)
    batch, others = table.whole(), table.others(cell, level, *found.values())
    for kind, column in found.items():
        expression.read(
            batch,
            kind,
            out,
            cell=cell,
            expressed=column,
            level=level,
            others=others,
            receptors=options.receptors,
        )
