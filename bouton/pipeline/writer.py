"""What surrounds every change: the locks, recovery from the last writer, and tidying up."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from bouton.errors import BusyError, RefusedError
from bouton.files import checksum, write_atomically
from bouton.graph import lock, meta, runs
from bouton.pipeline import checksums
from bouton.pipeline.manifest import Manifest
from bouton.pipeline.workspace import Workspace, patience
from bouton.progress import log
from bouton.server.process import Server


@dataclass
class Writer:
    in_step: bool
    """Every result is current and bouton.toml lists just those. Whoever spoils that clears it."""


def in_step(workspace: Workspace) -> bool:
    """Whether graph, bouton.toml and code are untouched since a writer found them in step."""
    file = workspace.state / "stamp"
    return file.exists() and file.read_text() == _stamp(workspace)


def _stamp(workspace: Workspace) -> str:
    config = checksum(workspace.config) if workspace.config.exists() else ""
    graph = workspace.graph
    return json.dumps([graph.revision(), config, checksums.of_folder()])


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
        found = meta.read(graph)
        unused = not found.properties and not workspace.config.exists()
        writer = Writer(unused or in_step(workspace))
        with lock.writing(graph, wait):
            Server(workspace.staging).discard()
            if meta.read(graph).unsettled:
                writer.in_step = False
                _recover(workspace, reloading)
            yield writer
            _tidy_up(workspace)
        if writer.in_step:
            write_atomically(workspace.state / "stamp", _stamp(workspace))


def before_reading(workspace: Workspace) -> None:
    """Complete what a dead writer left, or say that a live one is at work."""
    if meta.read(workspace.graph).unsettled:
        try:
            with writing(workspace, wait=0):
                pass
        except BusyError:
            log.warning("Another bouton is writing, so this may see a part of its changes")


def _recover(workspace: Workspace, reloading: bool) -> None:
    from bouton.pipeline import loading, settle

    log.info("Completing a run that was cut short")
    for run in [run for run in runs.live(workspace.graph) if run.plan is not None][-1:]:
        loading.resume(workspace, run)
    if not reloading:
        if any(run.plan for run in runs.live(workspace.graph)):
            raise RefusedError(
                "A load from another workspace was cut short, so the graph is incomplete. "
                "Run `bouton refresh` in a workspace that lists the sources."
            )
        settle.warn(settle.settle(workspace))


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
            from bouton.pipeline import settle

            with writing(workspace):
                settle.warn(settle.settle(workspace))
        return answer
