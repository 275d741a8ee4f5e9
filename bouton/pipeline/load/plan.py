"""The plan of a load: the graph's new tables, and how they differ from what it holds."""

from dataclasses import dataclass, replace
from functools import cached_property

from bouton.graph import meta, runs
from bouton.graph.element_types import combined
from bouton.graph.runs import Run
from bouton.graph.write import changes
from bouton.graph.write.changes import Compared
from bouton.pipeline.load import compose, conflicts, delta
from bouton.pipeline.load.delta import Delta
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.load.tidy import Tidy
from bouton.pipeline.run import checksums
from bouton.pipeline.workspace.folder import Workspace

IMPORT_FROM = 400_000
"""The number of new elements from which a bulk import beats writing to the running server."""


@dataclass
class Plan:
    workspace: Workspace
    tables: Tidy
    old: Manifest
    new: Manifest
    replace: bool = False
    """True if the load starts over, so that what people deleted comes back."""

    @cached_property
    def deltas(self) -> list[Delta]:
        return delta.between(self.tables, self.workspace, self.old, self.new, self.replace)

    @cached_property
    def in_bulk(self) -> bool:
        return bulk_import_is_faster(self)

    @cached_property
    def compared(self) -> list[Compared]:
        """The changes beside what the graph holds. A bulk import needs only the removals."""
        return self.compare("removed" if self.in_bulk else "true")

    def compare(self, condition: str) -> list[Compared]:
        graph = self.workspace.graph
        return [changes.compare(graph, each.change(self.tables, condition)) for each in self.deltas]

    def run(self) -> Run:
        sources = self.new.sources
        return Run(
            "load",
            {"sources": {each.name: each.checksum for each in sources}, "whole": self.replace},
            inputs=checksums.of_data([each.checksum for each in sources]),
            code=self.new.code,
            reads=[],
            summary=delta.counts(self.deltas),
            plan=self.new.as_dict(),
        )


def for_new_database(workspace: Workspace, tables: Tidy) -> Plan:
    conflicts.check(tables, tables.sources)
    return Plan(workspace, tables, Manifest(), compose.compose(tables, tables.sources))


def for_graph(workspace: Workspace, tables: Tidy, *, start_over: bool = False) -> Plan:
    """The plan that makes the graph hold exactly the sources of `tables`."""
    old = Manifest.of(meta.read(workspace.graph))
    fresh = [source for source in tables.sources if start_over or source not in old.sources]
    new = old
    at_hand = tables.has_all(old)
    if fresh or not at_hand or (old.sources, old.code) != (tables.sources, checksums.of_package()):
        conflicts.check(tables, fresh)
        new = compose.compose(tables, fresh)
    for run in runs.live(workspace.graph):
        if run.plan:
            old = _after_unfinished(old, Manifest.from_dict(run.plan), new)
    return Plan(workspace, tables, old, new, start_over)


def _after_unfinished(old: Manifest, begun: Manifest, new: Manifest) -> Manifest:
    """Where a load to other tables was begun, no table tells what the graph holds."""
    mixed = [
        text
        for text in old.tables | begun.tables
        if begun.tables.get(text) not in (old.tables.get(text), new.tables.get(text))
    ]
    tables = old.tables | dict.fromkeys(mixed, "unknown")
    return replace(old, tables=tables, owns=combined(old.owns, begun.owns))


def bulk_import_is_faster(plan: Plan) -> bool:
    """What stays of the old store has to be copied through memory, so it must be little."""
    added, removed = (sum(getattr(d, count) for d in plan.deltas) for count in ("added", "removed"))
    if plan.workspace.external_server or added < IMPORT_FROM:
        return False
    if any(each.last_is_lost for each in plan.deltas):
        return False
    kept = plan.workspace.graph.rows("RETURN COUNT { () } + COUNT { ()-->() }")[0][0] - removed
    return kept <= min(added / 3, 1_000_000)
