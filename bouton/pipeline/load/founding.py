"""A large first load of a managed workspace: import, and only then start Neo4j, once.

The store is imported with its :Meta and its running :Run, so it is the same as that of any load
that is under way, and the next command completes it after a kill.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from bouton.graph import lock, meta, runs
from bouton.graph.bulk import importer
from bouton.pipeline.load import compose, conflicts, delta, loading, tidy
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.summary import Summary
from bouton.pipeline.workspace.folder import Workspace, patience

WORTHWHILE = 100_000
"""The number of rows from which the importer makes up for its own start."""


def load(
    workspace: Workspace, sources: list[Source], accepted: Callable[[], object] = lambda: None
) -> Summary | None:
    """Return None, having done nothing, if the sources are small or there is a store by now."""
    if sum(sum(source.rows.values()) for source in sources) < WORTHWHILE:
        return None
    with workspace.server.exclusive():
        if not workspace.is_new:
            return None
        with tidy.opened(workspace, sources) as opened:
            conflicts.check(opened, sources)
            new = compose.compose(opened, sources)
            deltas = delta.between(opened, workspace, Manifest(), new, whole=False)
            summary = Summary(changes=delta.counts(deltas), notes=opened.notes)
            accepted()
            run, files = loading.run_for(new, summary.changes, whole=False), opened.files(new)
            records: dict[str, dict[str, Any]] = {
                "Meta": {"formatVersion": meta.FORMAT_VERSION},
                "Run": runs.properties(run) | {"started": datetime.now(UTC)},
            }
            with workspace.staged() as staging:
                importer.build(staging, files, opened.db, records)
                workspace.server.swap(staging.home / "data")
    graph = workspace.graph
    with lock.writing(graph, patience()):
        importer.complete(graph, files)
        runs.finish(graph, run, [], new.as_meta())
    return summary
