"""Each cell's synapses by region, as neuPrint gives them: `roiInfo`, and `true` for each region."""

import json
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.graph.element_types import CONNECTS_TO, SEGMENT, ElementType
from bouton.loaders.columns.groups import Groups
from bouton.loaders.containers.table import listing
from bouton.pipeline.load.tidy import Tidy

MOST_REGIONS = 1000
"""With more regions than this, cells get their roiInfo and no property for each."""

_COUNTS = """
    SELECT coalesce(pre, post) AS name, region,
        round(coalesce(sum(synapses) FILTER (post IS NULL), 0), 9) AS outputs,
        round(coalesce(sum(synapses) FILTER (pre IS NULL), 0), 9) AS inputs
    FROM (
        SELECT pre, post, entry.key AS region, sum(entry.value.post) AS synapses
        FROM (
            SELECT pre, post,
                unnest(map_entries(from_json(roiInfo, '"MAP(TEXT, STRUCT(post DOUBLE))"'))) AS entry
            FROM {connections}
        )
        GROUP BY GROUPING SETS ((pre, region), (post, region))
    )
    GROUP BY ALL HAVING outputs + inputs > 0 ORDER BY name, region
"""


def tables(tidy: Tidy, files: dict[ElementType, str]) -> dict[ElementType, str]:
    """The table of cells again, with the regions in which their connections lie.

    In a cell's `roiInfo`, `pre` adds up its outputs in a region and `post` its inputs, as its own
    `pre` and `post` do for the whole. A neuron table's own `roiInfo` stays as it is.
    """
    if CONNECTS_TO not in files:
        return {}
    cells, connections = files[SEGMENT], files[CONNECTS_TO]
    taken = {key.lower(): kind for key, kind in tidy.columns(tidy.scan(cells)).items()}
    if (regions := _of_cells(tidy, tidy.scan(connections), taken)) is None:
        return {}
    tidy.db.register("regions_of_cells", regions)
    return {
        SEGMENT: tidy.save(f"FROM {tidy.scan(cells)} LEFT JOIN regions_of_cells USING (name)", 1)
    }


def _of_cells(tidy: Tidy, connections: str, taken: Mapping[str, str]) -> pa.Table | None:
    """A row for each cell with a region. `taken` has the type of each property that cells have."""
    if tidy.columns(connections).get("roiInfo") != "VARCHAR":
        return None
    counts = pa.table(tidy.db.sql(_COUNTS.format(connections=connections)))
    if not len(counts):
        return None
    names, regions = (
        counts[key].combine_chunks().dictionary_encode() for key in ("name", "region")
    )
    cells, region = Groups(names.indices.to_numpy()), regions.indices.to_numpy()
    words = regions.dictionary.to_pylist()

    columns = {"name": names.dictionary}
    if "roiinfo" not in taken:
        keys = pa.array([json.dumps(word, ensure_ascii=False) for word in words]).take(region)
        outputs, inputs = (_text(counts[key].combine_chunks()) for key in ("outputs", "inputs"))
        pieces = pc.binary_join_element_wise(
            keys, ': {"pre": ', outputs, ', "post": ', inputs, "}", ""
        )
        lists = pa.ListArray.from_arrays(
            np.append(cells.starts, len(pieces)).astype(np.int32), pieces
        )
        columns["roiInfo"] = pc.binary_join_element_wise("{", pc.binary_join(lists, ", "), "}", "")
    used, skipped = {"roiinfo": "VARCHAR", "neuron": "a label", **taken}, []
    for word, index in sorted((word, index) for index, word in enumerate(words)):
        if word.lower() not in used and len(words) <= MOST_REGIONS:
            inside = np.zeros(len(cells), bool)
            inside[cells.of_row[region == index]] = True
            columns[word], used[word.lower()] = pa.array(inside, mask=~inside), "a region"
        elif used.get(word.lower()) != "BOOLEAN":  # A neuron table may give the same flag itself.
            skipped.append(word)
    if skipped:
        tidy.notes.append(
            f"Cells get no property for the regions {listing(skipped, 3)}: their names are taken, "
            f"or there are over {MOST_REGIONS:,}. They are in roiInfo."
        )
    return pa.table(columns)


def _text(counts: pa.Array) -> pa.Array:
    """Whole counts are written as integers, whatever their size."""
    whole = pc.all(pc.equal(counts, pc.floor(counts))).as_py()
    return (counts.cast(pa.int64()) if whole else counts).cast(pa.string())
