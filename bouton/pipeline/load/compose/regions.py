"""Each cell's synapses by region, as neuPrint gives them: `roiInfo`, and `true` for each region."""

import json
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import csr_array

from bouton.graph.element_types import CONNECTS_TO, SEGMENT, ElementType
from bouton.pipeline.load.tidy import Tidy
from bouton.text import listing

MOST_REGIONS = 1000
"""With more regions than this, cells get their roiInfo and no property for each."""

_COUNTS = """
    SELECT place, entry.key AS region, entry.value.post AS synapses FROM (
        SELECT place,
            unnest(map_entries(from_json(roiInfo, '"MAP(TEXT, STRUCT(post DOUBLE))"'))) AS entry
        FROM region_texts
    ) WHERE synapses > 0
"""


def tables(tidy: Tidy, files: dict[ElementType, str]) -> dict[ElementType, str]:
    """The table of cells again, with the regions in which their connections lie.

    In a cell's `roiInfo`, `pre` adds up its outputs in a region and `post` its inputs, as its own
    `pre` and `post` do for the whole. A neuron table's own `roiInfo` stays as it is.
    """
    if CONNECTS_TO not in files:
        return {}
    if tidy.columns(tidy.scan(files[CONNECTS_TO])).get("roiInfo") != "VARCHAR":
        return {}
    cells = tidy.scan(files[SEGMENT])
    names = pq.read_table(tidy.folder / files[SEGMENT], columns=["name"])["name"].combine_chunks()
    regions, outputs, inputs = _synapses_by_region(tidy, files[CONNECTS_TO], names)
    if not regions:
        return {}
    taken = {key.lower(): kind for key, kind in tidy.columns(cells).items()}
    columns = {"name": names}
    if "roiinfo" not in taken:
        columns["roiInfo"] = _as_json(regions, outputs, inputs)
    columns |= _flags(regions, outputs + inputs, taken, tidy.notes)
    tidy.db.register("regions_of_cells", pa.table(columns))
    return {SEGMENT: tidy.save(f"FROM {cells} JOIN regions_of_cells USING (name)", 1)}


def _synapses_by_region(
    tidy: Tidy, connections: str, names: pa.Array
) -> tuple[list[str], csr_array, csr_array]:
    """The regions in alphabetical order, and the outputs and the inputs of each cell in each."""
    known: dict[str, int] = {}
    totals = {end: csr_array((len(names), 0)) for end in ("pre", "post")}
    wanted = [*totals, "roiInfo"]
    with pq.ParquetFile(tidy.folder / connections, read_dictionary=wanted) as file:
        for group in range(0, file.num_row_groups, 16):
            groups = range(group, min(group + 16, file.num_row_groups))
            rows = file.read_row_groups(groups, wanted).drop_null().combine_chunks()
            if not len(rows):
                continue
            # Many connections have the same roiInfo, so each different text is parsed once.
            texts = rows["roiInfo"].chunk(0)
            by_text = _parsed(tidy, texts.dictionary, known)
            by_connection = by_text[texts.indices.to_numpy()].tocoo()
            for end, total in totals.items():
                ends = rows[end].chunk(0)
                cell = pc.index_in(ends.dictionary, names).take(ends.indices).to_numpy()
                places = (cell[by_connection.row], by_connection.col)
                total.resize(element_type := (len(names), len(known)))
                totals[end] = total + csr_array((by_connection.data, places), element_type)
    order = [known[region] for region in sorted(known)]
    return sorted(known), totals["pre"][:, order], totals["post"][:, order]


def _parsed(tidy: Tidy, texts: pa.Array, known: dict[str, int]) -> csr_array:
    """The synapses that each text gives to each region. New regions are numbered in `known`."""
    tidy.db.register("region_texts", pa.table({"place": np.arange(len(texts)), "roiInfo": texts}))
    counts = pa.table(tidy.db.sql(_COUNTS))
    regions = counts["region"].combine_chunks().dictionary_encode()
    numbers = [known.setdefault(region, len(known)) for region in regions.dictionary.to_pylist()]
    places = (counts["place"].to_numpy(), np.array(numbers, int)[regions.indices.to_numpy()])
    return csr_array((counts["synapses"].to_numpy(), places), (len(texts), len(known)))


def _as_json(regions: list[str], outputs: csr_array, inputs: csr_array) -> pa.Array:
    """Each cell's roiInfo, or null if it is in no region."""
    both = (outputs + 1j * inputs).sorted_indices()  # One entry holds a region's two counts.
    keys = pa.array([json.dumps(region, ensure_ascii=False) for region in regions])
    pre, post = _text(both.data.real), _text(both.data.imag)
    pieces = pc.binary_join_element_wise(
        keys.take(both.indices), ': {"pre": ', pre, ', "post": ', post, "}", ""
    )
    nowhere = pa.array(np.diff(both.indptr) == 0)
    lists = pa.ListArray.from_arrays(both.indptr.astype(np.int32), pieces, mask=nowhere)
    return pc.binary_join_element_wise("{", pc.binary_join(lists, ", "), "}", "")


def _text(counts: np.ndarray) -> pa.Array:
    whole = not (counts % 1).any()
    return pa.array(counts.astype(np.int64) if whole else counts.round(9)).cast(pa.string())


def _flags(
    regions: list[str], synapses: csr_array, taken: Mapping[str, str], notes: list[str]
) -> dict[str, pa.Array]:
    """A column for each region, true or null. `taken` has the type of the cells' other columns."""
    used = {"roiinfo": "VARCHAR", "neuron": "a label", **taken}
    flags, skipped, by_region = {}, [], synapses.tocsc()
    for index, region in enumerate(regions):
        if region.lower() not in used and len(regions) <= MOST_REGIONS:
            inside = by_region[:, [index]].toarray().ravel() > 0
            flags[region], used[region.lower()] = pa.array(inside, mask=~inside), "a region"
        elif used.get(region.lower()) != "BOOLEAN":  # A neuron table may give the same flag itself.
            skipped.append(region)
    if skipped:
        notes.append(
            f"Cells get no property for the regions {listing(skipped, 3)}: their names are taken, "
            f"or there are over {MOST_REGIONS:,}. They are in roiInfo."
        )
    return flags
