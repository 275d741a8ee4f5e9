"""What surrounds every change: the locks, completing the last writer's work, and tidying up."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bouton.cypher import statement
from bouton.errors import InputError, RefusedError, TooLargeError
from bouton.graph import lock, meta, runs
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.run import checksums, others
from bouton.pipeline.stamp import Stamp, Watch, of_config
from bouton.pipeline.workspace import listing, tables
from bouton.pipeline.workspace.folder import Workspace, patience
from bouton.progress import log
from bouton.server.process import Server

INCOMPLETE = "A load was cut short, so the graph is incomplete"


@contextmanager
def writing(
    workspace: Workspace, wait: float | None = None, *, loading: bool = False
) -> Iterator[Watch]:
    """Be the only writer, of a graph in which whatever was cut short has been completed.

    A writer that is `loading` brings the results up to date itself, and may take the place of a
    load that cannot be completed.
    """
    wait = patience() if wait is None else wait
    with workspace.locked(wait):
        graph, watch, refusal = workspace.graph, Watch(workspace), None
        restore_meta(watch)
        with lock.writing(graph, wait):
            watch.notice()
            if watch.edited and watch.stamp.meta:
                from bouton.pipeline import bookkeeping

                bookkeeping.restore(workspace, watch.stamp)
            (workspace.state / "stamp").unlink(missing_ok=True)
            if not meta.has_cells(graph):
                watch.edited = watch.unchecked = bool(Manifest.of(meta.read(graph)).tables)
            Server(workspace.staging).discard()
            listing.restore(workspace)
            _complete(workspace, watch, loading)
            try:
                yield watch
                _tidy_up(workspace)
            except (InputError, RefusedError, TooLargeError) as error:
                refusal = error
        if not watch.unchecked:
            watch.leave(_stamp(workspace))
        if refusal:
            raise refusal


def restore_meta(watch: Watch) -> None:
    """Put back a deleted :Meta node, without which the database would pass for someone else's.

    This is done only in the same store, and only if that has about as many cells as it had.
    """
    graph, stamp = watch.workspace.graph, watch.stamp
    if watch.edited and stamp.cells and not meta.read(graph).properties:
        store, cells = graph.rows(statement("meta/store"))[0]
        if store == stamp.store and 0.8 <= cells / stamp.cells <= 1.2:
            graph.write("CREATE (meta:Meta) SET meta = $properties", properties=stamp.meta)
            log.warning("The :Meta node had been deleted, and is put back")


def update_results(workspace: Workspace, wait: float | None = None) -> None:
    """Record people's corrections, and compute again each result that is out of date."""
    from bouton.pipeline.run import freshness

    with writing(workspace, wait) as watch:
        freshness.update(workspace, watch)


def _complete(workspace: Workspace, watch: Watch, loading: bool) -> None:
    live = runs.live(workspace.graph)
    if not any(run.is_unfinished or run.plan for run in live):
        return
    from bouton.pipeline.load import apply
    from bouton.pipeline.run import freshness

    log.info("Completing a run that was cut short")
    for run in [run for run in live if run.plan and run.is_unfinished][-1:]:
        apply.resume(workspace, run, watch)
    if loading:
        return
    if any(run.plan for run in runs.live(workspace.graph)):
        raise RefusedError(f"{INCOMPLETE}. Run `bouton refresh` where its sources are listed.")
    freshness.update(workspace, watch)


def _stamp(workspace: Workspace) -> Stamp:
    live = runs.live(workspace.graph)
    other_code = sorted(checksums.outside_package({run.analysis for run in live}))
    as_listed = all(run.status == "finished" for run in live) and listing.matches(workspace, live)
    return Stamp.of_graph(workspace.graph, other_code, of_config(workspace) if as_listed else None)


def _tidy_up(workspace: Workspace) -> None:
    """Delete the tables and stored results that nothing in the graph needs."""
    live = runs.live(workspace.graph)
    needed = Manifest.of(meta.read(workspace.graph)).files()
    for run in live:
        needed |= {workspace.result(run.id).name, *(run.tables or {}).values()}
        needed |= Manifest.from_dict(run.plan or {}).files() | others.tables_of(run)
    tables.prune(workspace.tables, needed)
    tables.link(workspace.tables)
    for file in workspace.result("").parent.glob("*"):
        if file.name not in needed:
            with suppress(OSError):
                file.unlink()
    for record in workspace.state.glob("readings/*.json"):
        if not needed.issuperset(json.loads(record.read_bytes())["tables"].values()):
            record.unlink()
    shutil.rmtree(workspace.state / "scratch", ignore_errors=True)
