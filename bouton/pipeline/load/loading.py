"""Making the graph hold some sources: plan, check what would be lost, and apply."""

from dataclasses import dataclass, field

from bouton.errors import RefusedError
from bouton.graph import corrections as records
from bouton.graph import meta, runs
from bouton.graph.corrections import MANUAL_SIGN
from bouton.graph.write.changes import Compared
from bouton.pipeline import corrections
from bouton.pipeline.load import apply, bulk, delta, losses, tidy
from bouton.pipeline.load import plan as plans
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.stamp import Watch
from bouton.pipeline.summary import Summary
from bouton.pipeline.workspace import backup, config
from bouton.pipeline.workspace.folder import Workspace


@dataclass(frozen=True)
class Wanted:
    """The sources that the graph should hold, as they have been read."""

    sources: list[Source]
    entries: list[config.Entry]
    """What bouton.toml should list, once the load is accepted."""
    notes: list[str] = field(default_factory=list)
    force: bool = False
    replace: bool = False


def import_if_first(workspace: Workspace, wanted: Wanted) -> Summary | None:
    """Return None, having done nothing, if the sources are small or there is a database."""
    if not bulk.suits_first_load(workspace, wanted.sources):
        return None
    with workspace.server.exclusive(), tidy.opened(workspace, wanted.sources) as tables:
        if not workspace.is_new:
            return None
        plan = plans.for_new_database(workspace, tables)
        config.write(workspace.config, "sources", wanted.entries)
        bulk.make_first_store(plan)
        return Summary(changes=delta.counts(plan.deltas), notes=tables.notes + wanted.notes)


def update(workspace: Workspace, wanted: Wanted, watch: Watch, dry_run: bool = False) -> Summary:
    """Unless this is a dry run, the caller is the writer."""
    graph = workspace.graph
    if not dry_run and not any(run.plan for run in runs.live(graph)):
        corrections.update(workspace, watch)
    with tidy.opened(workspace, wanted.sources) as tables:
        old = Manifest.of(meta.read(graph))
        watch.edited |= not tables.has_all(old)  # planning may make them again
        plan = plans.for_graph(workspace, tables, start_over=wanted.replace)
        summary = Summary(changes=delta.counts(plan.deltas), notes=tables.notes + wanted.notes)
        lost = losses.of(plan, records.recorded(graph)) if plan.deltas else []
        if lost and not wanted.force:
            remedy = "Add --force to go on, after a backup. Nothing was changed."
            raise RefusedError(" ".join([*lost, remedy]))
        if dry_run:
            summary.notes += _disputes(plan.compared)
            return summary
        if lost or (wanted.replace and plan.old.sources):
            watch.backed_up = True
            summary.notes.append(
                f"What the database held is kept in {backup.backup(workspace, None)}."
            )
        listed = config.read(workspace.config).get("sources", [])
        config.write(workspace.config, "sources", wanted.entries)
        try:
            summary.notes += _disputes(apply.apply(plan, watch))
        except apply.UndoneError:
            config.write(workspace.config, "sources", listed)
            raise
        return summary


def _disputes(compared: list[Compared]) -> list[str]:
    """A sentence for each label or type in which a source changed what a person had corrected."""
    notes = []
    for each in compared:
        if disputed := each.disputed():
            examples = "; ".join(
                f"the {'sign' if key == MANUAL_SIGN else key} of {' → '.join(names)} "
                f"stays {theirs!r}" + ("" if now is None else f", and not {now!r}")
                if key
                else f"{' → '.join(names)} stays deleted"
                for names, key, theirs, now in disputed[:3]
            )
            notes.append(
                f"The sources differ from {len(disputed):,} of people's corrections to "
                f":{each.change.element_type.name}, which are kept: {examples}."
            )
    return notes
