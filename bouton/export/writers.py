"""Tables and networks as CSV, Parquet, GraphML and NumPy files."""

import re
from pathlib import Path
from typing import IO
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.errors import InputError
from bouton.graph.read.columns import texts
from bouton.graph.read.tables import CONNECTION_TYPE
from bouton.progress import log, track
from bouton.text import FORMULA_STARTS

ROWS_A_BATCH = 250_000
FORMULA = f"^('*[{re.escape(''.join(FORMULA_STARTS))}])"
"""Text that already has such an apostrophe gets another, since the loaders take one away."""
NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "\t": "#9", "\n": "#10", "\r": "#13"}


def parquet(table: pa.Table, file: Path) -> None:
    """Write a table as Parquet."""
    import pyarrow.parquet as pq

    # Without Arrow's own schema, names are read back as text and not as categories.
    pq.write_table(table, file, compression="zstd", store_schema=False)


def csv(table: pa.Table, file: Path) -> None:
    """Write a table as CSV, with an apostrophe before text that a spreadsheet would run."""
    from pyarrow.csv import write_csv

    def not_formulas(values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type):
            return pa.DictionaryArray.from_arrays(values.indices, not_formulas(values.dictionary))
        if pa.types.is_nested(values.type):
            values = texts(values.to_pylist())
        if not (pa.types.is_string(values.type) or pa.types.is_large_string(values.type)):
            return values
        if not pc.any(pc.match_substring_regex(pc.unique(values), FORMULA)).as_py():
            return values
        return pc.replace_substring_regex(values, FORMULA, r"'\1")

    names = not_formulas(pa.array(table.column_names)).to_pylist()
    columns = [not_formulas(values.combine_chunks()) for values in table.columns]
    with pa.output_stream(file) as stream:  # compresses if the name ends in .gz
        write_csv(pa.table(columns, names), stream)


def graphml(cells: pa.Table, links: pa.Table, file: Path) -> None:
    """Write GraphML. A node's id is its name. A gap junction is one edge, by `connectionType`."""
    attributes = {"node": cells, "edge": links.drop_columns(["pre", "post"])}
    with file.open("wb") as output:
        output.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
        output.write(b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for element, table in attributes.items():
            for place, field in enumerate(table.schema):
                output.write(
                    f'<key id="{element[0]}{place}" for="{element}" attr.name='
                    f'{quoteattr(field.name)} attr.type="{_xml_type(field.type)}"/>\n'.encode()
                )
        output.write(b'<graph edgedefault="directed">\n')
        _elements(output, "node", cells.select(["name"]).rename_columns(["id"]), cells)
        ends = links.select(["pre", "post"]).rename_columns(["source", "target"])
        _elements(output, "edge", ends, attributes["edge"])
        output.write(b"</graph>\n</graphml>\n")


def _xml_type(kind: pa.DataType) -> str:
    if pa.types.is_integer(kind):
        return "long"
    return "double" if pa.types.is_floating(kind) else "boolean" if kind == pa.bool_() else "string"


def _elements(output: IO[bytes], element: str, identity: pa.Table, data: pa.Table) -> None:
    for first in track(range(0, len(data), ROWS_A_BATCH), f"Writing {element}s"):
        ids, values = (table.slice(first, ROWS_A_BATCH) for table in (identity, data))
        lines = pc.binary_join_element_wise(
            f"<{element}",
            *(_wrapped(f' {key}="', ids[key], '"') for key in ids.column_names),
            ">",
            *(
                _wrapped(f'<data key="{element[0]}{place}">', column, "</data>")
                for place, column in enumerate(values.columns)
            ),
            f"</{element}>\n",
            "",
            null_handling="replace",
        )
        _, offsets, content = lines.buffers()
        output.write(content[: np.frombuffer(offsets, np.int32)[len(lines)]])


def _wrapped(before: str, column: pa.ChunkedArray, after: str) -> pa.Array:
    """Each value as XML text between two tags, or null. A value that repeats is done once."""
    values = column.combine_chunks()
    if pa.types.is_nested(values.type):
        values = texts(values.to_pylist())
    coded = values.dictionary_encode()
    escaped = coded.dictionary.cast(pa.string())
    if len(bad := escaped.filter(pc.match_substring_regex(escaped, NOT_XML))):
        raise InputError(
            f"GraphML cannot hold the control character in {bad[0].as_py()!r}. Use Parquet or CSV."
        )
    for raw, entity in ENTITIES.items():
        escaped = pc.replace_substring(escaped, raw, f"&{entity};")
    return pc.binary_join_element_wise(before, escaped, after, "").take(coded.indices)


def npz(cells: pa.Table, links: pa.Table, file: Path, unsigned: int) -> None:
    """What `scipy.sparse.save_npz` writes, rows presynaptic, and further arrays beside it."""
    names = cells["name"].combine_chunks()
    pre, post = (_rows(links[end], names) for end in ("pre", "post"))
    weight = links["weight"].to_numpy()
    gap = np.zeros(len(links), bool)
    if CONNECTION_TYPE in links.column_names:
        gap = _rows(links[CONNECTION_TYPE], pa.array(["electrical"])) == 0
    pairs = (pre.astype(np.int64) * len(names) + post)[~gap]
    by_pair = np.argsort(pairs, kind="stable")
    if not np.diff(pairs[by_pair]).all():
        raise InputError("A matrix has one value for each pair, but some pairs have several rows.")
    order = np.flatnonzero(~gap)[by_pair]
    arrays = {
        "format": np.array(b"csr"),
        "_is_array": np.array(True),
        "shape": np.array([len(names)] * 2),
        "indptr": np.searchsorted(pre[order], np.arange(len(names) + 1)),
        "indices": post[order],
        "data": weight[order],
        "names": np.array(names.to_pylist(), str),
    }
    if "sign" in links.column_names:
        sign = links["sign"].cast(pa.int8()).fill_null(0).to_numpy()[order]
        _account_for_unsigned(sign, unsigned)
        size = np.abs(weight[order])
        arrays |= {"data": size * np.where(sign, sign, unsigned), "weight": size, "sign": sign}
    if "neuron" in cells.column_names:
        arrays["neuron"] = cells["neuron"].to_numpy()
    if gap.any():
        arrays |= {"gap_pre": pre[gap], "gap_post": post[gap], "gap_weight": weight[gap]}
    with file.open("wb") as output:
        np.savez(output, allow_pickle=False, **arrays)


def _rows(column: pa.ChunkedArray, names: pa.Array) -> np.ndarray:
    """The place of each value among `names`, or -1."""
    coded = column.combine_chunks().dictionary_encode()
    places = pc.index_in(coded.dictionary.cast(names.type), names).fill_null(-1)
    return places.take(coded.indices).fill_null(-1).to_numpy()


def _account_for_unsigned(sign: np.ndarray, unsigned: int) -> None:
    missing = np.count_nonzero(sign == 0)
    if missing and missing == len(sign) and not unsigned:
        raise InputError(
            "None of these connections has a sign, so the matrix would be all zeros. "
            "Run `bouton polarity` first, or give --unsigned 1 for plain weights."
        )
    if missing:
        log.warning(
            "%s of %s connections have no sign, and %s. --unsigned sets that.",
            f"{missing:,}",
            f"{len(sign):,}",
            {0: "are 0 in the matrix", 1: "count as excitatory", -1: "count as inhibitory"}[
                unsigned
            ],
        )
