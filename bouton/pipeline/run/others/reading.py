"""From the files of an other to its tables, in a scratch folder."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from bouton import datasets
from bouton.errors import InputError
from bouton.files import expanded
from bouton.graph.element_types import CONNECTS_TO, GAP_JUNCTION, SEGMENT
from bouton.jobs._shared import reconstructions
from bouton.jobs._shared.reconstructions import Other
from bouton.loaders import matches
from bouton.pipeline.load import conflicts, sources, tidy
from bouton.pipeline.load.compose import compose
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.run.others.words import parts
from bouton.pipeline.run.others.workspaces import OtherWorkspace
from bouton.pipeline.workspace import config, tables
from bouton.pipeline.workspace.folder import Workspace

KINDS = {"cells": SEGMENT, "connections": CONNECTS_TO, "gap_junctions": GAP_JUNCTION}


def table(root: Path, word: str, scratch: Path) -> Other:
    """A table of matches."""
    return Other(None, _saved({"table": matches.read(root / word)}, scratch))


def connectome(root: Path, word: str, scratch: Path) -> Other:
    """A workspace, or files and datasets that are read and merged as a load would."""
    files = list(parts(word, root))
    folders = [path for file, _ in files if (path := root / expanded(file)).is_dir()]
    if folders and (files[1:] or files[0][1]):
        raise InputError(f"{word} joins a workspace with something else. Load that into it.")
    if folders:
        other = _of_workspace(OtherWorkspace(folders[0]), scratch)
    else:
        entries = [entry for file, sheet in files for entry in _entries(root, file, sheet)]
        other = _of_sources(root, entries, scratch)
    if "connections" not in other.tables:
        raise InputError(
            f"{word} holds no chemical connections. Join the files of one connectome with a +, as "
            "in edges.csv+neurons.csv."
        )
    return other


def _entries(root: Path, file: str, sheet: str | None) -> list[config.Entry]:
    if (root / expanded(file)).exists():
        return [{"path": file, **({"sheet": sheet} if sheet else {})}]
    return [{"path": str(path), **config.entry(options)} for path, options in datasets.files(file)]


def _of_workspace(other: OtherWorkspace, scratch: Path) -> Other:
    workspace = other.workspace
    if other.needs_graph:
        with other.graph() as graph:
            held = reconstructions.own(graph)
        return Other(held.species, _saved(reconstructions.as_tables(held), scratch))
    if other.is_loaded_as_listed:
        found = _of_manifest(other.manifest, workspace.tables)
    else:
        found = _of_sources(workspace.root, list(sources.listed(workspace).values()), scratch)
    if other.signs:
        signs = pq.ParquetFile(other.signs).read(["start", "end", "sign"])
        found.tables.update(
            _saved({"signs": signs.rename_columns(["pre", "post", "sign"])}, scratch)
        )
    return found


def _of_sources(root: Path, entries: list[config.Entry], scratch: Path) -> Other:
    reader = Workspace(root, "managed", read_only=True)
    reader.state, reader.tables = scratch, scratch / "tables"
    read = [_read(reader, entry) for entry in entries]
    with tidy.opened(reader, read) as opened:
        conflicts.check(opened, read)
        return _of_manifest(compose(opened, []), reader.tables)


def _read(reader: Workspace, entry: config.Entry) -> Source:
    """An error's advice is reworded, since `compare` has none of the options of `load`."""
    try:
        return sources.read(reader, entry)
    except InputError as error:
        message = str(error).replace("--sheet ", f"{Path(entry['path']).name}#")
        if re.search(r" --\w", message):
            message += " To give such options, load it into a workspace and compare with that."
        raise InputError(message.replace(" Nothing was loaded.", "")) from error


def _of_manifest(manifest: Manifest, folder: Path) -> Other:
    files = {kind: manifest.tables.get(str(element)) for kind, element in KINDS.items()}
    return Other(
        manifest.as_meta()["species"], {kind: folder / file for kind, file in files.items() if file}
    )


def _saved(given: Mapping[str, Any], scratch: Path) -> dict[str, Path]:
    """Write Arrow tables or DataFrames as files that are named by their content."""
    files, draft, folder = {}, scratch / "table.parquet", scratch / "tables"
    for kind, each in given.items():
        pq.write_table(pa.table(each), draft)
        files[kind] = folder / tables.keep(draft, folder)
    return files
