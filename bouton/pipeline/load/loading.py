"""Bringing the graph from one manifest to the next."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from bouton.errors import RefusedError
from bouton.graph import meta, runs
from bouton.graph.bulk.overlay import Overlay
from bouton.graph.client import Graph
from bouton.graph.element_types import ElementType, combined
from bouton.graph.runs import Run
from bouton.graph.write import annotations, changes, schema
from bouton.pipeline.load import compose, conflicts, delta, rebuild, tidy
from bouton.pipeline.load.delta import Delta
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.load.tidy import Tidy
from bouton.pipeline.run import checksums
from bouton.pipeline.summary import Summary
from bouton.pipeline.workspace.folder import Workspace

SHRINKAGE = 0.2
"""The share of its rows that a source may lose without --force."""


def load(
    workspace: Workspace,
    sources: list[Source],
    *,
    force: bool = False,
    whole: bool = False,
    dry_run: bool = False,
    accepted: Callable[[], object] = lambda: None,
) -> Summary:
    """Make the graph hold exactly `sources`. `accepted` is called between checks and writing."""
    graph = workspace.graph
    old, live = Manifest.of(meta.read(graph)), runs.live(graph)
    for run in live:
        if run.plan is not None:  # another workspace's, so trust neither version of its tables
            plan = Manifest.from_dict(run.plan)
            touched = dict(plan.tables.items() ^ old.tables.items())
            tables = old.tables | dict.fromkeys(touched, "unknown")
            old = replace(old, tables=tables, owns=combined(old.owns, plan.owns))
    fresh = [source for source in sources if whole or source not in old.sources]
    if not (force or whole):
        _refuse_shrinkage(old, fresh)
    with tidy.opened(workspace, sources) as opened:
        conflicts.check(opened, fresh)
        new = compose.compose(opened, fresh)
        deltas = delta.between(opened, workspace, old, new, whole)
        summary = Summary(changes=delta.counts(deltas), notes=opened.notes)
        if not deltas and not any(run.plan for run in live):
            if not dry_run:
                accepted()
                if new != old:
                    runs.update_meta(graph, new.as_meta())
            return summary
        writing = _Writing(workspace, opened, deltas, old, new)
        if not force:
            writing.refuse_losses(live)
        if dry_run:
            return summary
        accepted()
        run = run_for(new, summary.changes, whole)
        runs.start(graph, run, live)
        writing.apply()
        runs.finish(graph, run, [each for each in live if each.plan], new.as_meta())
        return summary


def run_for(new: Manifest, counts: dict[str, Any], whole: bool) -> Run:
    return Run(
        "load",
        {"sources": {source.name: source.checksum for source in new.sources}, "whole": whole},
        inputs=checksums.of_data([source.checksum for source in new.sources]),
        code=new.code,
        summary=counts,
        plan=asdict(new),
    )


def resume(workspace: Workspace, run: Run) -> None:
    """Complete a load that was cut short, if this workspace has its tables."""
    graph, new = workspace.graph, Manifest.from_dict(run.plan or {})
    if all((workspace.tables / file).exists() for file in new.files()):
        old = Manifest.of(meta.read(graph))
        with tidy.opened(workspace, new.sources) as tables:
            deltas = delta.between(tables, workspace, old, new, whole := run.parameters["whole"])
            again = run_for(new, run.summary, whole)
            runs.start(graph, again, [])
            runs.mark(graph, [run], "interrupted")
            _Writing(workspace, tables, deltas, old, new).apply()
        runs.finish(graph, again, [], new.as_meta())


class _Writing:
    """Small changes go to the running server. A mass of new elements goes to the importer."""

    def __init__(
        self, workspace: Workspace, tables: Tidy, deltas: list[Delta], old: Manifest, new: Manifest
    ) -> None:
        self.workspace, self.graph = workspace, workspace.graph
        self.tables, self.deltas, self.old, self.new = tables, deltas, old, new
        added, removed = sum(each.added for each in deltas), sum(each.removed for each in deltas)
        self.rebuilds = not workspace.external_server and rebuild.pays(self.graph, added, removed)
        self.found = self._find("removed" if self.rebuilds else "true")

    def _find(self, condition: str) -> list[changes.Located]:
        return changes.find(self.graph, [d.change(self.tables, condition) for d in self.deltas])

    def refuse_losses(self, live: list[Run]) -> None:
        old = self.old
        owned = combined(old.owns, *(run.owns for run in live))
        annotations.refuse_takeover(self.graph, self.new.owns, old.owns, "Add --force to let it")
        changes.refuse_losses(self.graph, self.found, owned, list(map(ElementType.parse, old.owns)))
        for each in self.deltas:
            if each.blind and each.removed and each.shape.name != "Source":
                raise RefusedError(
                    f"This would remove {each.removed:,} :{each.shape.name}. They were loaded from "
                    "another workspace, so bouton cannot tell them from any that people added. "
                    "Copy its .bouton/tables here, or add --force. Nothing was changed."
                )

    def apply(self) -> None:
        if self.rebuilds:
            if rebuild.rebuild(self.workspace, self.tables, self.new, self._carry_over):
                return
            self.found = self._find("true")
        files = self.tables.files(self.new)
        schema.ensure(self.graph, [shape.name for shape in files if not shape.is_link])
        changes.apply(self.graph, self.found, files)

    def _carry_over(self, imported: Graph) -> None:
        """What is copied gets the sources' changes as it would have in the old store."""
        before, after = self.tables.files(self.old), self.tables.files(self.new)
        laid = Overlay(self.graph, imported, before, list(after)).lay(
            [e.doomed for e in self.found]
        )
        undone = [
            d.change_among(self.tables, laid[d.shape]) for d in self.deltas if d.shape in laid
        ]
        changes.apply(imported, changes.find(imported, undone), after)


def _refuse_shrinkage(old: Manifest, fresh: list[Source]) -> None:
    before = {source.name: source for source in old.sources}
    for source in fresh:
        was = before.get(source.name)
        if was is None or was.checksum == source.checksum:
            continue
        for kind, count in was.rows.items():
            if (now := source.rows.get(kind, 0)) < count * (1 - SHRINKAGE):
                raise RefusedError(
                    f"{source.name} shrank from {count:,} to {now:,} {kind.replace('_', ' ')}, "
                    "as a cut-off download would. If that is right, add --force. "
                    "Nothing was changed."
                )
