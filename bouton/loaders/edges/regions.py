"""`roiInfo`: a connection's synapses by region, as JSON text."""

import ast
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bouton.loaders.columns import values
from bouton.loaders.columns.groups import Groups
from bouton.loaders.containers.table import Batch, key

_NO_REGION = ("", "unasgd", "notprimary", "unassigned", "unspecified", "none", "na", "nan", "null")

_COUNT = r'"\w+": ?(0|[1-9]\d*)(\.\d+)?'
_REGION = rf'"[^"\\\x00-\x1f]*": ?\{{{_COUNT}(, ?{_COUNT})*\}}'
_PLAIN_JSON = rf"\{{{_REGION}(, ?{_REGION})*\}}"


def named(cell: str) -> str | None:
    """The region in a cell, or None where it says that there is none."""
    return None if key(cell) in _NO_REGION else cell


def is_total(region: str) -> bool:
    """Whether a row's region stands for all regions together."""
    return region.lower() in ("total", "all", "sum")  # Not by `key`, which makes "all" of AL_L.


def given(batch: Batch, column: str) -> pa.Array:
    """A column of `roiInfo` as JSON. neuprint-python writes it as a Python literal."""
    cells = values.text(batch, column)
    other = values.mask(cells.is_valid()) & ~values.matches(cells, _PLAIN_JSON)
    if not other.any():
        return cells
    return pc.replace_with_mask(cells, other, values.labels(batch.only(other), column, _as_json))


def check(batch: Batch, column: str, regions: pa.Array, weight: np.ndarray) -> None:
    """Refuse a connection that has more synapses in one region than it has in all."""
    pieces = pc.list_slice(pc.split_pattern(regions.fill_null(""), '"post":'), 1)
    found = pc.extract_regex(pieces.flatten(), r"^ ?(?P<count>\d+\.?\d*)").flatten()[0]
    counts = found.cast(pa.float64()).to_numpy(zero_copy_only=False)
    rows = pieces.value_parent_indices().to_numpy()
    if (over := (counts > weight[rows] * (1 + 1e-9)) & (weight[rows] > 0)).any():
        count, row = counts[over.argmax()], rows[over.argmax()]
        cause = f"a region has {count:g} synapses, and the whole connection {weight[row]:g}."
        raise batch.error(row, column, f"{cause} Correct the row, or remove this column.")


def _as_json(cell: str) -> str | None:
    if cell in values.MISSING:
        return None
    try:
        try:
            regions = json.loads(cell)
        except json.JSONDecodeError:
            regions = ast.literal_eval(cell)
        counts = {
            region: {name: count for name, count in found.items() if count is not None}
            for region, found in regions.items()
            if found
        }
        return json.dumps(counts, ensure_ascii=False, allow_nan=False) if counts else None
    except (ValueError, SyntaxError, AttributeError, TypeError, RecursionError):
        example = '{"LH_R": {"post": 3}}'
        raise ValueError(f"{cell[:60]!r} is not a region's counts, such as {example}.") from None


def join(first: Path, second: Path) -> bool:
    """Make one table, in `first`, of connections given in total and again by region.

    If that is not what the two tidy tables are, change nothing and say so.
    """
    total, by_region = sorted(
        map(pq.read_table, (first, second)), key=lambda t: "roiInfo" in t.column_names
    )
    if "roiInfo" in total.column_names or "roiInfo" not in by_region.column_names:
        return False
    part = by_region.select(["pre", "post", "weight", "roiInfo"]).rename_columns(
        {"weight": "(part)"}
    )
    joined = total.join(part, ["pre", "post"], join_type="left outer")
    within = pc.sum(pc.less_equal(joined["(part)"], joined["weight"])).as_py()
    if within != len(part) or 2 * pc.sum(part["(part)"]).as_py() < pc.sum(total["weight"]).as_py():
        return False
    ordered = joined.drop_columns("(part)").sort_by([("pre", "ascending"), ("post", "ascending")])
    pq.write_table(ordered, first)
    return True


def added_up(
    pairs: Groups, region: np.ndarray, weight: np.ndarray, names: list[str], whole: bool
) -> pa.Array:
    """Each pair's `roiInfo`, from rows sorted by pair and by `region`, which is -1 for none."""
    parts = Groups(pairs.of_row, region)
    located = region[parts.starts] >= 0
    rows, counts = parts.starts[located], parts.sum(weight)[located]
    pair = pairs.of_row[rows]
    opens = Groups(pair).is_first
    closes = np.roll(opens, -1)

    # A piece of text depends on its region, its count and its place in the pair. Few are distinct.
    count = pa.array(counts.astype(np.int64) if whole else counts).dictionary_encode()
    code = (count.indices.to_numpy().astype(np.int64) * len(names) + region[rows]) * 4
    coded = pa.array(code + (opens.view(np.int8) * 2 + closes)).dictionary_encode()
    distinct = coded.dictionary.to_numpy()
    starts = pa.array([f'{json.dumps(name, ensure_ascii=False)}: {{"post": ' for name in names])
    pieces = pc.binary_join_element_wise(
        pc.if_else(distinct & 2 > 0, "{", ", "),
        starts.take(distinct // 4 % len(names)),
        count.dictionary.cast(pa.string()).take(distinct // 4 // len(names)),
        pc.if_else(distinct & 1 > 0, "}}", "}"),
        "",
    ).take(coded.indices)

    # A pair's pieces lie next to each other, so new offsets into the same text join them.
    sizes = np.bincount(pair, minlength=len(pairs))
    _, offsets, text = pieces.buffers()
    ends = np.frombuffer(offsets, np.int32)[np.concatenate([[0], np.cumsum(sizes)])]
    return pa.Array.from_buffers(
        pa.string(), len(pairs), [pa.array(sizes > 0).buffers()[1], pa.py_buffer(ends), text]
    )
