"""An adjacency matrix with names in its first row and first column.

Around the numbers there may be totals, row and column numbers, and the names of groups of cells.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.errors import InputError
from bouton.loaders import matrices
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table, key
from bouton.loaders.matrices import Entries
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.text import listing, quoted

READS = Table
RANK = 5

_TOTAL = re.compile(r"(grand|row|col|column)?(totals?|sums?)(in|out|inputs?|outputs?|synapses)?")
_END = re.compile("(?:bodyid|type)?(pre|post)(?:synaptic)?(?:(?:root)?id|neurons?|cells?|type)?")
_MARKS = ("-", "--", "–", "—", "x", "X", "×", "*", "\\", "/", ".", "self", *values.MISSING)


def _is_total(name: str) -> bool:
    return name.lower() == "all" or bool(_TOTAL.fullmatch(key(name)))  # AL_L is a region.


def _shared(table: Table, column: str) -> int:
    """How many of a column's first cells are in the header too."""
    return len({key(cell.removesuffix(".0")) for cell in table.sample(column)} & table.keys.keys())


def _label(table: Table) -> str:
    """The column of names. Those before it number the rows, or name groups of them."""
    first = table.header[0]
    if first not in table.unnamed or _shared(table, first):
        return first
    return max(table.header[:4], key=lambda column: max(_shared(table, column), 1))


def claims(table: Table, options: Options) -> bool:
    if not table.has_header or values.is_number(table.header[0]):
        return False
    if options.kind == "matrix":
        return True
    if options.kind not in (None, "connections", "gap_junctions") or options.id or options.post:
        return False
    if options.pre not in (None, "rows", "columns"):
        return False
    corner = _label(table)
    labels, start = table.sample(corner), table.header.index(corner) + 1
    cells = [
        cell for row in table.head[:10] for cell in row[start:200] if cell not in ("", *_MARKS)
    ]
    if (
        not labels
        or len(table.header) - start < 2
        or 2 * sum(map(values.is_number, cells)) < len(cells)
    ):
        return False
    if key(corner) in map(key, labels) or not (cells or len(table.header) > 10):
        return False  # The first row is data: this is an edge list with no header.
    shared = _shared(table, corner)
    if options.pre or (shared > 1 and 2 * shared >= min(len(labels), len(table.header) - start)):
        return True
    # Row numbers start at 0 or 1.
    return corner in table.unnamed and (shared > 0 or labels[0] not in ("0", "1"))


def read(table: Table, options: Options, out: Output) -> None:
    out.identify("adjacency matrix")
    label = _label(table)
    options = replace(options, pre=options.pre or _presynaptic_side(table, label))
    if not options.pre and re.match("post|target|bodyidpost|typepost", key(label)):
        raise matrices.which_side(table.where, f"has {label} in its corner")
    start = table.header.index(label) + 1
    columns = [c for c in table.header[start:] if c not in table.unnamed or _has_numbers(table, c)]
    if remarks := [column for column in columns[-3:] if _is_remark(table, column, label)]:
        out.notes.append(f"Left out {listing(remarks)}, as not holding numbers.")
        columns = [column for column in columns if column not in remarks]
    listed, found = matrices.entries(
        _cleaned(table, label, out), label, columns, "weight", signed=True
    )
    row_names = values.text(listed, label).fill_null("").to_pylist()
    column_names = ["" if column in table.unnamed else column for column in columns]

    found, keep_rows, adds_up = _without_margins(found, row_names, column_names, "row", out)
    row_names = [name for name, keep in zip(row_names, keep_rows, strict=True) if keep]
    found, keep_columns, _ = _without_margins(
        found.transposed(), column_names, row_names, "column", out
    )
    found = found.transposed()
    listed, kept = listed.only(keep_rows), np.flatnonzero(keep_columns)
    if not (len(listed) and len(kept)):
        raise InputError(f"{table.where} is no matrix: it has only totals.")
    places = (kept + start + 1).tolist()
    post = matrices.names(table.where, pa.array(column_names).take(kept), out, "column", places)
    labels = listed[label] if table.typed else values.text(listed, label)
    pre = matrices.names(table.where, labels, out, "row", listed.rows)

    rows = dict(zip(pre.to_pylist(), listed.rows, strict=True))
    mismatch = _mismatch(rows, dict(zip(post.to_pylist(), places, strict=True)))
    # Totals that add up show that no row was lost, as it is from a file that was cut short.
    whole = adds_up and 2 * len(rows.keys() & set(post.to_pylist())) > len(rows)
    if mismatch and not (options.kind or options.pre or whole):
        advice = "Correct them, or give --as matrix if rows and columns are meant to differ."
        if rows.keys().isdisjoint(post.to_pylist()):
            advice += f" If the columns describe the cells of the rows, give --id {quoted(label)}."
        raise InputError(
            f"{table.where}: the matrix's row and column labels do not match.{mismatch} {advice}"
        )
    if mismatch:
        out.notes.append(f"The matrix's rows and columns differ.{mismatch}")
    out.explain(
        dict.fromkeys(table.header, "left out")
        | {label: "names of the matrix's rows"}
        | {columns[index]: "column of the matrix" for index in kept}
    )
    matrices.read(table.where, table.name, (pre, post), found, options, out)


def _presynaptic_side(table: Table, label: str) -> str | None:
    """rows or columns, if a heading beside or above the rows' names says which end they are."""
    place, first = table.header.index(label), table.head[0]
    beside = [cell for row in table.head for cell in row[:place]]
    above = [] if any(first[place + 1 :]) else first[place : place + 1]
    ends = {found[1] for cell in (*beside, *above) if (found := _END.fullmatch(key(cell)))}
    return {"pre": "rows", "post": "columns"}[ends.pop()] if len(ends) == 1 else None


def _has_numbers(table: Table, column: str) -> bool:
    sample = table.sample(column)
    return 2 * sum(map(values.is_number, sample)) > len(sample)


def _is_remark(table: Table, column: str, label: str) -> bool:
    """Whether a column beside the matrix holds only words."""
    words = [cell for cell in table.sample(column) if cell not in _MARKS]
    return (
        bool(words) and not any(map(values.is_number, words)) and column not in table.sample(label)
    )


def _cleaned(table: Table, label: str, out: Output) -> Table:
    """The table without marks on its diagonal, and without rows that repeat its header."""
    marks: set[str] = set()

    def scan(wanted: list[str]) -> Iterator[tuple[pa.RecordBatch, np.ndarray]]:
        for batch in table.batches(wanted):
            if not table.typed and len(wanted) > 2:
                repeated = [values.mask(pc.equal(batch[c], c)) for c in wanted[1:3]]
                batch = batch.only(~(np.all(repeated, axis=0) & (not values.is_number(wanted[1]))))
            yield _unmarked(batch, label, marks), batch.rows
        if marks:
            out.notes.append(f"Read the marks on the diagonal as 0: {listing(sorted(marks))}.")

    return replace(table, scan=scan)


def _unmarked(batch: Batch, label: str, marks: set[str]) -> pa.RecordBatch:
    """The batch with its diagonal's marks made blank. They are added to `marks`."""
    columns = dict(zip(batch.data.column_names, batch.data.columns, strict=True))
    for row, name in enumerate(values.text(batch, label).to_pylist()):
        if name in columns and name != label:
            cell = str(columns[name][row].as_py() or "").strip()
            if cell in _MARKS:
                marks.add(cell)
                columns[name] = values.blanked(columns[name], np.arange(len(batch)) == row)
    return pa.record_batch(columns)


def _without_margins(
    found: Entries, names: list[str], across: list[str], unit: str, out: Output
) -> tuple[Entries, np.ndarray, bool]:
    """Drop the rows that hold totals, or that number the columns.

    Gives the other entries, which rows are kept, and whether a row of totals adds up.
    """
    cells = set(across) - {name for name in across if not name or _is_total(name)}
    compared = np.array([name in cells for name in across])
    keep, adds_up = np.ones(len(names), bool), False
    for place in sorted({0, 1, len(names) - 2, len(names) - 1} & set(range(len(names)))):
        if (name := names[place]) in cells:
            continue
        own, others = (
            np.bincount(found.column[rows], found.value[rows], len(across))[compared]
            for rows in (found.row == place, (found.row != place) & keep[found.row])
        )
        is_sum = own.any() and np.allclose(own, others, rtol=1e-3)
        counts = len(own) > 1 and own[0] in (0, 1) and (np.diff(own) == 1).all()
        if _is_total(name) or (is_sum and (not name or np.count_nonzero(own) > 2)):
            adds_up |= bool(is_sum)
            what = "holds totals" if is_sum else "is named as totals, but does not add up"
        elif _END.fullmatch(key(name)) and not (found.row == place).any():
            what = "is a heading"
        elif counts and (not name or key(name) in ("index", "id", "no", "number", "")):
            what = "numbers the cells"
        else:
            continue
        keep[place] = False
        out.notes.append(f"Left out {f'the {unit} {name}' if name else f'a {unit}'}, which {what}.")
    found = found.where(keep[found.row])
    return replace(found, row=(np.cumsum(keep) - 1)[found.row]), keep, adds_up


def _mismatch(rows: dict[str, int], columns: dict[str, int]) -> str:
    no_column = [f"{name} (row {row})" for name, row in rows.items() if name not in columns]
    no_row = [f"{name} (column {i})" for name, i in columns.items() if name not in rows]
    return (f" No column is named {listing(no_column, 3)}." if no_column else "") + (
        f" No row is named {listing(no_row, 3)}." if no_row else ""
    )
