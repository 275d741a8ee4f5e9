"""NemaNode's connections, in which `typ` is 0 or 2 and `syn` lists the synapses."""

import pyarrow as pa

from bouton.loaders import edges
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table


def claims(table: Table, options: Options) -> bool:
    return table.has("pre", "post", "typ", "syn") and all(
        cell.startswith("[") for cell in table.sample(table.need("syn"))
    )


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("NemaNode connections", "worm")
    batch = table.whole()
    pre, post, kind, synapses = map(table.need, ("pre", "post", "typ", "syn"))
    values.codes(batch, kind, values.keyword({"0": 0, "2": 2}, "a type of contact"), int)
    counts = values.codes(
        batch, synapses, lambda c: len(c.strip("[]").replace(",", " ").split()), int
    )
    columns = {column: batch[column] for column in (pre, post, kind)} | {synapses: pa.array(counts)}
    layout = edges.Layout(kind="connections", pre=pre, post=post, weight=synapses)
    layout.junction, layout.electrical = kind, {"0": False, "2": True}
    layout.options = Options(repeats="sum")
    edges.read(Table.of(table.where, columns, batch.rows, unit=table.unit), layout, out)
    out.explain(dict.fromkeys(table.header, "left out"))
