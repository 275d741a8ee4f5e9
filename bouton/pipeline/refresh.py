"""`load` and `refresh`: which sources the graph should hold, and making it so."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bouton.errors import InputError, RefusedError
from bouton.graph import meta
from bouton.pipeline.load import sources
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.run import checksums
from bouton.pipeline.summary import AnalysisStep, SourceStep, Summary
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.config import Entry
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.writer import Writer, in_step, writing

if TYPE_CHECKING:
    from bouton.pipeline.run.analysis import Analysis

ONE_TABLE = re.compile(r"\.(csv|tsv|txt|parquet|feather)(\.(gz|bz2|zst))?$", re.IGNORECASE)


def load(
    workspace: Workspace,
    given: Sequence[Any],
    options: Entry,
    *,
    force: bool = False,
    backup: Callable[[], object] | None = None,
) -> Summary:
    """Add sources to those in the graph. With a way to make a `backup`, replace those instead."""
    from bouton.pipeline.load import founding, loading

    with workspace.locked(), ExitStack() as undo:
        listed = {} if backup else _listed(workspace)
        before = set(workspace.saved.glob("*"))
        entries, notes = _entries(workspace, given, options, listed)
        saved = set(workspace.saved.glob("*")) - before
        undo.callback(sources.discard_unlisted, workspace, saved)
        slow = any(sources.is_large(workspace, entry) for entry in entries.values())
        with workspace.starting() if slow and not workspace.is_new else nullcontext():
            read = [sources.read(workspace, entry) for entry in entries.values()]
        workspace.create(server=True)

        def accepted() -> None:
            if backup and old:
                notes.append(f"What the database held is kept in {backup()}.")
            config.write(workspace.config, "sources", list((listed | entries).values()))

        old: list[Source] = []
        summary = None
        if workspace.is_new:
            wanted = _joined(workspace, [], read, listed, entries, notes)
            summary = founding.load(workspace, wanted, accepted)
        with writing(workspace, reloading=True) as writer:
            if summary is None:
                old = Manifest.of(meta.read(workspace.graph)).sources
                wanted = _joined(workspace, [] if backup else old, read, listed, entries, notes)
                summary = loading.load(
                    workspace, wanted, force=force, whole=bool(backup), accepted=accepted
                )
            summary.notes += notes
            summary.sources = [s for s in _steps(old, wanted) if backup or s.name in entries]
            _settle(workspace, writer, summary)
            writer.in_step &= not summary.failures
            return summary


def _joined(
    workspace: Workspace,
    old: list[Source],
    read: list[Source],
    listed: dict[str, Entry],
    entries: dict[str, Entry],
    notes: list[str],
) -> list[Source]:
    """The sources to hold. A copy is struck from `entries`, and a file that moved from `listed`."""
    held = {source.name: source for source in old}
    for source in (source for source in read if source.name in entries):
        twin = next((each for each in held.values() if source.repeats(each)), None)
        if twin and not source.adds and source.name not in held:
            if not sources.is_gone(workspace, listed.get(twin.name)):
                notes.append(f"{source.name} is a copy of {twin.name}, which is loaded.")
                del entries[source.name]
                continue
            notes.append(f"{twin.name} has moved to {source.name}.")
            del held[twin.name], listed[twin.name]
        held[source.name] = source
    return [_at_hand(workspace, source, listed) for source in held.values()]


def _settle(
    workspace: Workspace, writer: Writer, summary: Summary, analyses: "list[Analysis] | None" = None
) -> None:
    from bouton.pipeline.run import freshness

    if summary.changes:  # which made every result stale
        writer.watch()
    summary.analyses = freshness.settle(workspace, analyses, trusted=writer.in_step)


def refresh(workspace: Workspace, *, force: bool = False, dry_run: bool = False) -> Summary:
    """Make the graph hold what bouton.toml lists, as those sources are now."""
    if not workspace.config.exists():
        raise InputError(f"{workspace.config} does not exist, so there is nothing to refresh.")
    with workspace.locked():
        wanted = [sources.read(workspace, entry) for entry in _listed(workspace).values()]
        if workspace.is_new and not dry_run:
            return replace(_apply(workspace, wanted, force), sources=_steps([], wanted))
        found = meta.read(workspace.graph)
        found.require_ours()
        old = Manifest.of(found)
        if old.sources and not wanted and not force:
            raise RefusedError("bouton.toml lists no sources. Add --force to empty the graph.")
        same = old.sources == wanted and old.code == checksums.of_folder("pipeline")
        if same and not found.unsettled and in_step(workspace):
            names = [name for name in config.read(workspace.config) if name != "sources"]
            steps = [AnalysisStep(name, "current") for name in names]
            return Summary(_steps(wanted, wanted), analyses=steps, dry_run=dry_run)
        summary = _plan(workspace, wanted, force) if dry_run else _apply(workspace, wanted, force)
        summary.sources = _steps(old.sources, wanted)
        return summary


def _apply(workspace: Workspace, wanted: list[Source], force: bool) -> Summary:
    from bouton.pipeline.load import founding, loading
    from bouton.pipeline.run import freshness

    analyses = freshness.listed(workspace)
    founded = founding.load(workspace, wanted) if workspace.is_new else None
    with writing(workspace, reloading=True) as writer:
        summary = founded or loading.load(workspace, wanted, force=force)
        _settle(workspace, writer, summary, analyses)
        writer.in_step = not summary.failures
        return summary


def _plan(workspace: Workspace, wanted: list[Source], force: bool) -> Summary:
    from bouton.pipeline.load import loading
    from bouton.pipeline.run import freshness

    analyses, trusted = freshness.listed(workspace), in_step(workspace)
    summary = loading.load(workspace, wanted, force=force, dry_run=True)
    summary.dry_run = True
    summary.analyses = freshness.settle(workspace, analyses, trusted=trusted, dry_run=True)
    if summary.changes:
        why = "it runs again if the changes touch its inputs"
        summary.analyses = [
            replace(step, action="check", reason=why)
            if step.action in ("current", "failed")
            else step
            for step in summary.analyses
        ]
    return summary


def _listed(workspace: Workspace) -> dict[str, Entry]:
    entries = config.read(workspace.config).get("sources", [])
    names = [sources.name(entry) for entry in entries]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{workspace.config} lists {twice[0]} twice.")
    return dict(zip(names, entries, strict=True))


def _entries(
    workspace: Workspace, given: Sequence[Any], options: Entry, listed: dict[str, Entry]
) -> tuple[dict[str, Entry], list[str]]:
    """An entry for each thing given, by name. A listed file keeps the options that it had."""
    entries, notes = [], []
    for item in given:
        if isinstance(item, str | os.PathLike):
            entry = {"path": sources.location(workspace, item), **options}
            if len(given) > 1 and ONE_TABLE.search(str(item)):
                entry.pop("sheet", None)  # It is another file's, and would be in this one's name.
            entries.append(listed.get(sources.name(entry), {}) | entry)
        else:
            saved, remarks = sources.save(workspace, item, options)
            entries += saved
            notes += remarks
    return {sources.name(entry): entry for entry in entries}, notes


def _at_hand(workspace: Workspace, source: Source, listed: dict[str, Entry]) -> Source:
    if sources.at_hand(workspace, source):
        return source
    if source.name not in listed:
        raise RefusedError(
            f"The database holds {source.name}, which was loaded from another workspace. Load from "
            "there, name that file too, or use --replace to start over. Nothing was loaded."
        )
    return sources.read(workspace, listed[source.name])


def _steps(old: list[Source], new: list[Source]) -> list[SourceStep]:
    before, after = ({source.name: source for source in each} for each in (old, new))

    def state(name: str) -> str:
        if name not in before or name not in after:
            return "new" if name in after else "removed"
        return "unchanged" if before[name] == after[name] else "changed"

    return [
        SourceStep(name, state(name), source.format, source.rows, source.notes)
        for name, source in (before | after).items()
    ]
