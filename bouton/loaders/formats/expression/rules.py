"""Rules: the sign of a transmitter at a receptor."""

from bouton.loaders import expression
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table
RANK = 2

_COLUMNS = (expression.TRANSMITTER, expression.RECEPTOR, ("sign", "polarity", "effect"))


def claims(table: Table, options: Options) -> bool:
    return options.kind in (None, "rules") and all(table.find(*names) for names in _COLUMNS)


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("rules")
    transmitter, receptor, sign = (table.need(*names) for names in _COLUMNS)
    expression.read_rules(table, out, transmitter=transmitter, receptor=receptor, sign=sign)
