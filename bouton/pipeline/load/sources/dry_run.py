"""`load --dry-run`: how each file would be read. It needs no server, and changes nothing."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bouton.loaders.preview import Preview, preview
from bouton.pipeline.load import sources
from bouton.pipeline.load.sources import download, named
from bouton.pipeline.workspace.config import Entry
from bouton.pipeline.workspace.folder import Workspace


@dataclass
class DryRun:
    """How some files would be read."""

    files: list[Preview] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def summary(self) -> dict[str, Any]:
        """The same, for JSON."""
        return {"files": [file.summary() for file in self.files], "notes": self.notes}

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.files), "\n".join([*self.notes, "Nothing was loaded."])])


def dry_run(workspace: Workspace, given: Sequence[str], options: Entry) -> DryRun:
    """Read files, URLs and datasets with `options`, on top of those that bouton.toml keeps.

    A URL is downloaded to a temporary folder. A dataset's files are read only if they are cached.
    """
    listed, result = sources.listed(workspace), DryRun()
    for item in given:
        if dataset := named.find(workspace, item):
            result.notes.append(dataset.credit)
        for entry in sources.entries_for(workspace, item, options, alone=len(given) == 1):
            title = sources.name(entry)
            entry = listed.get(title, {}) | entry
            if dataset and not named.path(entry).exists():
                size = named.listed(entry)[1].bytes / 1e6
                result.notes.append(f"{title} would be downloaded ({size:,.1f} MB).")
                continue
            with tempfile.TemporaryDirectory() as folder:
                if download.is_url(entry["path"]):
                    file = download.download(entry["path"], Path(folder))
                else:
                    file = sources.file_of(workspace, entry)
                result.files.append(preview(file, sources.how_to_read(entry), name=title))
    return result
