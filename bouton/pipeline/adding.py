"""`bouton load`: adding sources to those that the graph holds, or replacing them."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from typing import Any

from bouton.errors import RefusedError
from bouton.graph import meta
from bouton.pipeline.load import loading, sources
from bouton.pipeline.load.loading import Wanted
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.load.sources import named
from bouton.pipeline.run import freshness
from bouton.pipeline.summary import Summary, source_steps
from bouton.pipeline.workspace import listing
from bouton.pipeline.workspace.config import Entry
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.writer import writing


def add_sources(
    workspace: Workspace, given: Sequence[Any], options: Entry, *, force: bool, start_over: bool
) -> Summary:
    """Load files, URLs or data from Python, and bring the results up to date."""
    with workspace.locked(), ExitStack() as undo:
        listing.restore(workspace)
        listed = {} if start_over else sources.listed(workspace)
        before = set(workspace.saved.glob("*"))
        entries, notes = _entries(workspace, given, options, listed)
        saved = set(workspace.saved.glob("*")) - before
        undo.callback(sources.discard_unlisted, workspace, saved)
        slow = any(sources.is_large(workspace, entry) for entry in entries.values())
        with workspace.starting() if slow and not workspace.is_new else nullcontext():
            read = [sources.read(workspace, entry) for entry in entries.values()]
        workspace.create(server=True)
        request = _Request(workspace, read, entries, listed, notes)

        old: list[Source] = []
        summary = None
        if workspace.is_new:
            wanted = request.beside([])
            summary = loading.import_if_first(workspace, wanted)
        with writing(workspace, loading=True) as watch:
            if summary is None:
                old = Manifest.of(meta.read(workspace.graph)).sources
                wanted = request.beside([] if start_over else old)
                wanted = replace(wanted, force=force, replace=start_over)
                summary = loading.update(workspace, wanted, watch)
            steps = source_steps(old, wanted.sources)
            summary.sources = [step for step in steps if start_over or step.name in entries]
            summary.analyses = freshness.update(workspace, watch)
            return summary


@dataclass(frozen=True)
class _Request:
    workspace: Workspace
    read: list[Source]
    entries: dict[str, Entry]
    """The entry of each source that was given, by its name."""
    listed: dict[str, Entry]
    """Those that bouton.toml has."""
    notes: list[str]

    def beside(self, loaded: list[Source]) -> Wanted:
        """A copy of a loaded source is left out, and a file that moved takes its place."""
        held = {source.name: source for source in loaded}
        listed, notes = dict(self.listed), list(self.notes)
        for source in self.read:
            twin = next((each for each in held.values() if source.repeats(each)), None)
            if twin and not source.adds and source.name not in held:
                if not sources.is_gone(self.workspace, listed.get(twin.name)):
                    notes.append(f"{source.name} is a copy of {twin.name}, which is loaded.")
                    continue
                notes.append(f"{twin.name} has moved to {source.name}.")
                del held[twin.name], listed[twin.name]
            held[source.name], listed[source.name] = source, self.entries[source.name]
        return Wanted(list(map(self._at_hand, held.values())), list(listed.values()), notes)

    def _at_hand(self, source: Source) -> Source:
        if sources.at_hand(self.workspace, source):
            return source
        if source.name not in self.listed:
            raise RefusedError(
                f"The database holds {source.name}, which was loaded from another workspace. Load "
                "from there, name that file too, or use --replace to start over. "
                "Nothing was loaded."
            )
        return sources.read(self.workspace, self.listed[source.name])


def _entries(
    workspace: Workspace, given: Sequence[Any], options: Entry, listed: dict[str, Entry]
) -> tuple[dict[str, Entry], list[str]]:
    """An entry for each thing given, by name. A listed file keeps the options that it had."""
    entries, notes = [], []
    for item in given:
        if isinstance(item, str | os.PathLike):
            for entry in sources.entries_for(workspace, item, options, alone=len(given) == 1):
                entry = named.with_checksum(entry) if "dataset" in entry else entry
                entries.append(listed.get(sources.name(entry), {}) | entry)
            if dataset := named.find(workspace, item):
                notes.append(dataset.credit)
        else:
            saved, remarks = sources.save(workspace, item, options)
            entries += saved
            notes += remarks
    return {sources.name(entry): entry for entry in entries}, notes
