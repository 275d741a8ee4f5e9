"""Bringing the graph from one manifest to the next."""

from collections.abc import Callable
from dataclasses import asdict, replace

from bouton.errors import RefusedError
from bouton.graph import annotations, changes, meta, rebuild, runs, schema
from bouton.graph.runs import Run
from bouton.graph.shapes import Shape, combined
from bouton.pipeline import checksums, compose, conflicts, delta, tidy
from bouton.pipeline.delta import Delta
from bouton.pipeline.manifest import Manifest, Source
from bouton.pipeline.summary import Summary
from bouton.pipeline.tidy import Tidy
from bouton.pipeline.workspace import Workspace
from bouton.server.process import Server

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
        deltas = delta.between(opened, graph, old, new, whole)
        summary = Summary(changes=_counts(deltas), notes=opened.notes)
        if not deltas and not any(run.plan for run in live):
            if not dry_run:
                accepted()
                runs.update_meta(graph, new.as_meta())
            return summary
        writing = _Writing(workspace, opened, deltas, new)
        if not force:
            writing.refuse_losses(old, live)
        if dry_run:
            return summary
        accepted()
        run = Run(
            "load",
            {"sources": {source.name: source.checksum for source in sources}, "whole": whole},
            inputs=checksums.of_data([source.checksum for source in sources]),
            code=new.code,
            summary=summary.changes,
            plan=asdict(new),
        )
        runs.start(graph, run, live)
        writing.apply()
        runs.finish(graph, run, [each for each in live if each.plan], new.as_meta())
        return summary


def resume(workspace: Workspace, run: Run) -> None:
    """Complete a load that was cut short, if this workspace has its tables."""
    graph, new = workspace.graph, Manifest.from_dict(run.plan or {})
    if all((workspace.tables / file).exists() for file in new.files()):
        old = Manifest.of(meta.read(graph))
        with tidy.opened(workspace, new.sources) as tables:
            deltas = delta.between(tables, graph, old, new, run.parameters["whole"])
            again = Run("load", run.parameters, "", run.inputs, run.code, {}, run.summary, run.plan)
            runs.start(graph, again, [])
            runs.mark(graph, [run], "interrupted")
            _Writing(workspace, tables, deltas, new).apply()
        runs.finish(graph, again, [], new.as_meta())


class _Writing:
    """Small changes go to the running server. A mass of new elements goes to the importer."""

    def __init__(
        self, workspace: Workspace, tables: Tidy, deltas: list[Delta], new: Manifest
    ) -> None:
        self.workspace, self.graph = workspace, workspace.graph
        self.tables, self.deltas, self.new = tables, deltas, new
        added, removed = sum(each.added for each in deltas), sum(each.removed for each in deltas)
        self.rebuilds = not workspace.own and rebuild.pays(self.graph, added, removed)
        self.found = self._find("NOT added" if self.rebuilds else "true")

    def _find(self, condition: str) -> list[changes.Located]:
        return changes.find(self.graph, [d.change(self.tables, condition) for d in self.deltas])

    def refuse_losses(self, old: Manifest, live: list[Run]) -> None:
        owned = combined(old.owns, *(run.owns for run in live))
        annotations.refuse_takeover(self.graph, self.new.owns, old.owns, "Add --force to let it")
        changes.refuse_losses(self.graph, self.found, owned, list(map(Shape.parse, old.owns)))
        for each in self.deltas:
            if each.blind and each.removed and each.shape.name != "Source":
                raise RefusedError(
                    f"This would remove {each.removed:,} :{each.shape.name}. They were loaded from "
                    "another workspace, so bouton cannot tell them from any that people added. "
                    "Copy its .bouton/tables here, or add --force. Nothing was changed."
                )

    def apply(self) -> None:
        files = {Shape.parse(text): self.tables.folder / f for text, f in self.new.tables.items()}
        if self.rebuilds:
            changes.apply(self.graph, self.found)
            done = rebuild.rebuild(
                self.workspace.server,
                Server(self.workspace.staging),
                self.graph,
                files,
                self.tables.db,
            )
            self.workspace.restarted()
            if done:
                return
            self.found = self._find("added")
        schema.ensure(self.graph, [shape.name for shape in files if not shape.is_link])
        changes.apply(self.graph, self.found)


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


def _counts(deltas: list[Delta]) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {}
    for each in deltas:
        if each.shape.name != "Source":
            total = counts.setdefault(each.shape.name, {"added": 0, "changed": 0, "removed": 0})
            total["added"] += each.added
            total["changed"] += each.altered
            total["removed"] += each.removed
    return counts
