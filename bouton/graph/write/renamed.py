"""Results that came along when someone renamed a cell. They are a run's, and no person's."""

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from bouton.graph.element_types import SEGMENT, ElementType
from bouton.graph.read import scan
from bouton.graph.read.ends import ids_of, locate
from bouton.graph.write import batches
from bouton.graph.write.written import Written

Names = tuple[str, ...]


def results(
    written: Written, element_type: ElementType, among: list[Names]
) -> dict[Names, list[str]]:
    """Of some cells or connections, those that hold results of another name, with the properties.

    A run wrote the same values under a name that no cell has now. A sign that differs from that
    run's was set by a person since, and is not among the properties.
    """
    found: dict[Names, list[str]] = {}
    for file in (written.files or {}).get(element_type, []) if among else []:
        table = pq.read_table(file)
        keys = table.column_names[element_type.key_columns :]
        if not (before := _of_missing_cells(written, element_type, table)):
            continue
        ends = pa.table(
            list(zip(*among, strict=True)), ["first", "second"][: element_type.key_columns]
        )
        rows, places = locate(written.graph, element_type, ends)
        columns = map(scan.restored, batches.read(written.graph, rows, list(map(scan.value, keys))))
        for place, *values in zip(places, *columns, strict=True):
            names, stored = among[place], dict(zip(keys, values, strict=True))
            former = [(None, None), (names[0], None), (None, names[-1]), (None,)]
            for row in (row for each in former for row in before.get(each, [])):
                same = [key for key in keys if row[key] == stored[key]]
                if same and {*keys} - {*same} <= {"sign"} and len(same) > len(found.get(names, [])):
                    found[names] = same
    return found


def _of_missing_cells(
    written: Written, element_type: ElementType, table: pa.Table
) -> dict[tuple[str | None, ...], list[dict[str, Any]]]:
    """The rows that name a missing cell, with None for its name. A person's sign is left out."""
    ends = table.columns[: element_type.key_columns]
    missing = [ids_of(written.graph, SEGMENT.name, end) < 0 for end in ends]
    chosen = missing[0] | missing[-1]
    corrected = {each.names for each in written.corrections if each.property == "sign"}
    rows: dict[tuple[str | None, ...], list[dict[str, Any]]] = {}
    for row, *gone in zip(
        table.filter(chosen).to_pylist(), *(each[chosen] for each in missing), strict=True
    ):
        names = tuple(row.values())[: element_type.key_columns]
        if names not in corrected:
            known = tuple(None if lost else name for name, lost in zip(names, gone, strict=True))
            rows.setdefault(known, []).append({k: v if v == v else None for k, v in row.items()})
    return rows
