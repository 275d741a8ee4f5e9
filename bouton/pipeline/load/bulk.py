"""Large loads into the managed server, through Neo4j's offline importer."""

from datetime import UTC, datetime
from typing import Any

from bouton.graph import lock, meta, runs
from bouton.graph.bulk import importer
from bouton.graph.bulk.overlay import Overlay
from bouton.graph.client import Graph
from bouton.graph.write import changes
from bouton.graph.write.changes import Compared
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.plan import Plan
from bouton.pipeline.stamp import Stamp, Watch
from bouton.pipeline.workspace.folder import Workspace, patience, privately

FIRST_IMPORT_FROM = 100_000
"""The number of rows from which the importer makes up for its own start."""


def suits_first_load(workspace: Workspace, sources: list[Source]) -> bool:
    rows = sum(sum(source.rows.values()) for source in sources)
    return workspace.is_new and rows >= FIRST_IMPORT_FROM


def make_first_store(plan: Plan) -> None:
    """Import, and only then start Neo4j, once.

    The store is imported with its :Meta and its running :Run, so it is the same as that of any
    load that is under way, and the next command completes it after a kill.
    """
    workspace, run, files = plan.workspace, plan.run(), plan.tables.files(plan.new)
    records: dict[str, dict[str, Any]] = {
        "Meta": {"formatVersion": meta.FORMAT_VERSION},
        "Run": runs.properties(run) | {"started": datetime.now(UTC)},
    }
    with workspace.staged() as staging:
        importer.build(staging, files, plan.tables.db, records)
        workspace.server.swap(staging.home / "data")
    graph = workspace.graph
    with lock.writing(graph, patience()):
        watch = Watch(workspace)  # only now, as Neo4j adds commits to an imported store's first
        watch.edited = watch.unchecked = False
        importer.complete(graph, files)
        runs.finish(graph, run, [], plan.new.as_meta())
    if not any("corrections" in source.tables for source in plan.new.sources):
        watch.leave(Stamp.of_graph(graph, [], None))


def replace_store(plan: Plan, watch: Watch) -> list[Compared] | None:
    """Import a new store, copy users' edits and analysis results into it, and swap it in.

    It is finished on a private server while the old one goes on answering, so the live store is
    whole at every moment. Return None, having changed nothing, if someone wrote meanwhile.
    """
    workspace = plan.workspace
    server, files = workspace.server, plan.tables.files(plan.new)
    with workspace.staged() as staging:
        importer.build(staging, files, plan.tables.db)
        with privately(staging, server.access.password) as imported:
            importer.complete(imported, files)
            commit = server.last_commit()
            compared = _copy_into(imported, plan)
        watch.notice()
        with workspace.stopped():
            if untouched := server.last_commit() == commit:
                staging.take_accounts(server)
                server.swap(staging.home / "data")
    if not untouched:
        return None
    watch.restart()
    return compared


def _copy_into(imported: Graph, plan: Plan) -> list[Compared]:
    """What is copied gets the sources' changes as it would have in the old store."""
    before, after = plan.tables.files(plan.old), plan.tables.files(plan.new)
    overlay = Overlay(plan.workspace.graph, imported, before, list(after))
    copied = overlay.copy([each.to_delete for each in plan.compared])
    compared = [
        changes.compare(imported, each.change_among(plan.tables, copied[each.element_type]))
        for each in plan.deltas
        if each.element_type in copied
    ]
    changes.write(imported, compared, after)
    return compared
