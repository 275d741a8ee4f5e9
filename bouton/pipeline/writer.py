"""What surrounds every change: the locks, recovery from the last writer, and tidying up."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from bouton.errors import BusyError, InputError, RefusedError, TooLargeError
from bouton.files import checksum, write_atomically
from bouton.graph import commits, lock, meta, runs
from bouton.graph.client import Graph
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.run import checksums
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.folder import Workspace, patience
from bouton.progress import log
from bouton.server.process import Server


class Writer:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.in_step = False
        """Every result is current and bouton.toml lists just those. Who spoils that clears it."""
        self.watch()

    def watch(self) -> None:
        """Look out for other clients' commits from now on. Every input must be read after this."""
        self._others = commits.by_others(self._graph)

    def alone(self) -> bool:
        return commits.by_others(self._graph) == self._others


def in_step(workspace: Workspace) -> bool:
    """Whether graph, bouton.toml and code are untouched since a writer found them in step."""
    file = workspace.state / "stamp"
    return file.exists() and file.read_text() == _stamp(workspace)


def _stamp(workspace: Workspace) -> str:
    return json.dumps([workspace.graph.revision(), _listing(workspace), checksums.of_folder()])


def _listing(workspace: Workspace) -> str:
    return checksum(workspace.config) if workspace.config.exists() else ""


def _has_no_analyses(workspace: Workspace) -> bool:
    return not runs.live(workspace.graph) and config.read(workspace.config).keys() <= {"sources"}


@contextmanager
def writing(
    workspace: Workspace, wait: float | None = None, *, reloading: bool = False
) -> Iterator[Writer]:
    """Be the only writer, of a graph in which whatever was cut short has been completed.

    One who is `reloading` settles the results itself, and can mend another workspace's load.
    """
    wait = patience() if wait is None else wait
    with workspace.locked(wait):
        graph = workspace.graph
        writer = Writer(graph)
        untouched = in_step(workspace)
        refusal = None
        with lock.writing(graph, wait):
            writer.in_step = (untouched and writer.alone()) or _has_no_analyses(workspace)
            Server(workspace.staging).discard()
            if not writer.in_step and meta.read(graph).unsettled:
                _recover(workspace, reloading)
            before = graph.commits, _listing(workspace)
            try:
                yield writer
                _tidy_up(workspace)
            except (InputError, RefusedError, TooLargeError) as error:
                refusal = error
                writer.in_step &= before == (graph.commits, _listing(workspace))
        if writer.in_step and (stamp := _stamp(workspace)) and writer.alone():
            write_atomically(workspace.state / "stamp", stamp)
        if refusal:
            raise refusal


def before_reading(workspace: Workspace) -> None:
    """Complete what a dead writer left, or say that a live one is at work."""
    if meta.read(workspace.graph).unsettled:
        try:
            with writing(workspace, wait=0):
                pass
        except BusyError:
            log.warning("Another bouton is writing, so this may see a part of its changes")


def recheck(workspace: Workspace) -> None:
    """Check every result against its inputs, and compute again or remove what is outdated."""
    from bouton.pipeline.run import freshness

    with writing(workspace) as writer:
        freshness.warn(freshness.settle(workspace))
        writer.in_step = freshness.as_listed(workspace)


def _recover(workspace: Workspace, reloading: bool) -> None:
    from bouton.pipeline.load import loading
    from bouton.pipeline.run import freshness

    log.info("Completing a run that was cut short")
    for run in [run for run in runs.live(workspace.graph) if run.plan is not None][-1:]:
        loading.resume(workspace, run)
    if not reloading:
        if any(run.plan for run in runs.live(workspace.graph)):
            raise RefusedError(
                "A load from another workspace was cut short, so the graph is incomplete. "
                "Run `bouton refresh` in a workspace that lists the sources."
            )
        freshness.warn(freshness.settle(workspace))


def _tidy_up(workspace: Workspace) -> None:
    """Delete the tables and cached results that nothing in the graph needs."""
    graph = workspace.graph
    needed = Manifest.of(meta.read(graph)).files()
    needed |= {workspace.result(run.id).name for run in runs.live(graph)}
    for file in [*workspace.tables.glob("*"), *workspace.result("").parent.glob("*")]:
        if file.name not in needed:
            with suppress(OSError):
                file.unlink()
    for record in workspace.state.glob("readings/*.json"):
        if not needed.issuperset(json.loads(record.read_bytes())["tables"].values()):
            record.unlink()
    shutil.rmtree(workspace.state / "scratch", ignore_errors=True)


def edit(
    workspace: Workspace, cypher: str, parameters: dict[str, Any]
) -> tuple[list[str], Sequence[Sequence[Any]]]:
    """Run a user's statement that may write, and then see to the results that it outdated."""
    with workspace.locked():
        with writing(workspace):  # not held while it runs, since it may touch the :Lock node
            pass
        graph = workspace.graph
        revision = graph.revision()
        answer = graph.ask(cypher, parameters, write=True)
        if graph.revision() != revision and runs.live(graph):
            recheck(workspace)
        return answer
