"""From the sources' tidy tables to the graph's tables. The order of loading makes no difference.

Each module's `tables` gives the file of each label and relationship type that it makes.
"""

import json

import pyarrow as pa

from bouton.graph.element_types import SEGMENT, ElementType, Ownership
from bouton.pipeline.load.compose import (
    cells,
    chemistry,
    recordings,
    regions,
    signs,
    synapses,
    wiring,
)
from bouton.pipeline.load.compose.corrections import Corrector
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.load.tidy import Tidy
from bouton.pipeline.run import checksums


def compose(tidy: Tidy, fresh: list[Source]) -> Manifest:
    corrector = Corrector(tidy)
    files = corrector.corrected(wiring.tables(tidy))
    files |= cells.tables(tidy, files, fresh)
    files |= regions.tables(tidy, files)
    files |= corrector.corrected({SEGMENT: files[SEGMENT]} if SEGMENT in files else {})
    files |= corrector.corrected(signs.tables(tidy, files) | chemistry.tables(tidy, files, fresh))
    files |= corrector.corrected(synapses.tables(tidy) | recordings.tables(tidy)) | _sources(tidy)
    corrector.report(fresh)
    owns: Ownership = {
        str(element_type): list(tidy.columns(tidy.scan(file)))[element_type.key_columns :]
        for element_type, file in files.items()
    }
    tables = {str(element_type): file for element_type, file in files.items()}
    return Manifest(tidy.sources, tables, owns, checksums.of_package())


def _sources(tidy: Tidy) -> dict[ElementType, str]:
    rows = [
        {
            "name": source.name,
            "format": source.format,
            "checksum": source.checksum,
            "species": source.species,
            "owns": json.dumps(
                {kind: list(tidy.columns(tidy.scan(file))) for kind, file in source.tables.items()}
            ),
        }
        for source in tidy.sources
    ]
    if not rows:
        return {}
    tidy.db.register(
        "sources", pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(rows[0], "str")))
    )
    return {ElementType("Source"): tidy.save("FROM sources", 1)}
