"""Rows that each join two cells, into connections, gap junctions, synapses and signs.

The rows are checked and encoded in one pass (`rows`), sorted by pair on disk if they are many
(`spool`), and merged in a second pass (`pairs`), so memory does not grow with the table.
"""

from bouton.loaders.containers.table import Table
from bouton.loaders.edges import polyads
from bouton.loaders.edges.layout import Layout, layout
from bouton.loaders.edges.pairs import Merger
from bouton.loaders.edges.rows import Rows
from bouton.loaders.output import Output

__all__ = ["Layout", "layout", "read"]


def read(table: Table, columns: Layout, out: Output, explain: bool = True) -> None:
    """Write the tidy tables of an edge list or a synapse table.

    Without `explain`, the table was made by a format, and its columns are not shown to the user.
    """
    table = polyads.one_partner_a_row(table, columns.post, out.notes)
    with Rows(table, columns, out) as rows:
        rows.read()
        out.explain(columns.roles() if explain else {})
        for kind in rows.spools:
            Merger(rows, kind, out).write()
