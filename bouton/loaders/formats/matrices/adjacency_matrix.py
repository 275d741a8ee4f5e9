"""An adjacency matrix with names in its first row and first column. Rows are presynaptic."""

from dataclasses import replace

import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import matrices
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table, key, listing
from bouton.loaders.edges.layout import electrical
from bouton.loaders.output import Output
from bouton.loaders.tidy import Kind, Options

READS = Table
RANK = 5


def _columns(table: Table) -> list[str]:
    return [c for c in table.header[1:] if c not in table.unnamed or table.sample(c)]


def claims(table: Table, options: Options) -> bool:
    if options.kind == "matrix":
        return True
    if options.kind not in (None, "connections", "gap_junctions") or options.pre or options.id:
        return False
    corner, labels = table.header[0], table.sample(table.header[0])
    cells = [cell for row in table.head[:10] for cell in row[1:200] if cell]
    if not labels or values.is_number(corner) or 2 * sum(map(values.is_number, cells)) < len(cells):
        return False
    shared = sum(key(label.removesuffix(".0")) in table.keys for label in labels)
    if key(corner) in map(key, labels) or not cells:
        return False  # The first row is data: this is an edge list with no header.
    if corner in table.unnamed:
        return shared > 0 or labels[0] not in ("0", "1")  # Those start a row index.
    return shared > 1 and 2 * shared >= min(len(labels), len(table.header) - 1)


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("adjacency matrix")
    label, columns = table.header[0], _columns(table)
    listed, found = matrices.entries(table, label, columns, "weight")
    post = matrices.names(table.where, pa.array(columns), out, "column", range(2, len(columns) + 2))
    labels = listed[label] if table.typed else values.text(listed, label)
    pre = matrices.names(table.where, labels, out, "row", listed.rows)
    if options.kind != "matrix":
        _refuse_mismatch(
            table.where, dict(zip(pre.to_pylist(), listed.rows, strict=True)), post.to_pylist()
        )
    gap = electrical(table, replace(options, kind=None) if options.kind == "matrix" else options)
    kind: Kind = "gap_junctions" if gap else "connections"
    out.notes.append(f"Read a {len(pre):,} by {len(post):,} matrix, its rows as presynaptic.")
    matrices.connections(table.where, pre, post, found, kind, out)


def _refuse_mismatch(where: str, rows: dict[str, int], columns: list[str]) -> None:
    across = set(columns)
    no_column = [f"{name} (row {row})" for name, row in rows.items() if name not in across]
    no_row = [f"{name} (column {i})" for i, name in enumerate(columns, 2) if name not in rows]
    if no_column or no_row:
        raise InputError(
            f"{where}: the matrix's row and column labels do not match."
            + (f" No column is named {listing(no_column, 3)}." if no_column else "")
            + (f" No row is named {listing(no_row, 3)}." if no_row else "")
            + " Correct them, or give --as matrix if rows and columns are meant to differ."
        )
