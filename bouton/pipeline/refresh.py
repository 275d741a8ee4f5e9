"""`bouton refresh`: making the graph hold what bouton.toml lists, as those sources are now."""

from dataclasses import replace

from bouton.errors import InputError
from bouton.graph import meta, runs
from bouton.pipeline.load import sources
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.run import checksums
from bouton.pipeline.run.others import changed_other, warn_of_gone
from bouton.pipeline.stamp import Watch
from bouton.pipeline.summary import AnalysisStep, Summary, source_steps
from bouton.pipeline.workspace import config, listing
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.writer import writing


def refresh(workspace: Workspace, *, force: bool = False, dry_run: bool = False) -> Summary:
    missing = InputError(f"{workspace.config} does not exist, so there is nothing to refresh.")
    if not (workspace.config.exists() or workspace.state.exists()):
        raise missing
    with workspace.locked():
        listing.restore(workspace)
        if not workspace.config.exists():
            raise missing
        read = [sources.read(workspace, entry) for entry in sources.listed(workspace).values()]
        old = Manifest()
        if dry_run or not workspace.is_new:
            found = meta.read(workspace.graph)
            if dry_run:
                found.require_ours()
            old = Manifest.of(found)
        same = (old.sources, old.code) == (read, checksums.of_package())
        idle = same and Watch(workspace).is_idle
        live = runs.live(workspace.graph) if idle else []
        if idle and not any(changed_other(workspace, run) for run in live):
            warn_of_gone(workspace, live)
            names = [name for name in config.read(workspace.config) if name != "sources"]
            summary = Summary(analyses=[AnalysisStep(name, "current") for name in names])
        else:
            summary = _update(workspace, read, force, dry_run)
        return replace(summary, sources=source_steps(old.sources, read), dry_run=dry_run)


def _update(workspace: Workspace, read: list[Source], force: bool, dry_run: bool) -> Summary:
    """An idle refresh is quick because it imports none of this."""
    from bouton.pipeline.load import loading
    from bouton.pipeline.run import freshness

    sections = config.read(workspace.config)
    analyses = freshness.listed(workspace, sections)
    wanted = loading.Wanted(read, sections.get("sources", []), force=force)
    if dry_run:
        watch = Watch(workspace)
        summary = loading.update(workspace, wanted, watch, dry_run=True)
        summary.analyses = freshness.preview(workspace, watch, analyses, set(summary.changes))
        return summary
    imported = loading.import_if_first(workspace, wanted)
    with writing(workspace, loading=True) as watch:
        summary = imported or loading.update(workspace, wanted, watch)
        summary.analyses = freshness.update(workspace, watch, analyses)
        return summary
