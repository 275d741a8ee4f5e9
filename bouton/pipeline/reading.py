"""What comes before a user reads the graph: they learn if it is incomplete or out of date."""

import re

from bouton.errors import BoutonError, BusyError
from bouton.graph import meta, runs
from bouton.graph.element_types import names_of
from bouton.graph.runs import Run
from bouton.pipeline import writer
from bouton.pipeline.stamp import Stamp
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log

EDITED = "The graph was edited after"
"""How the warning begins that some results may be stale."""


def before_reading(workspace: Workspace, about: str = "") -> None:
    """Complete what a writer left when it died, and warn of stale results that `about` names.

    `about` is a query, or any text with the labels and properties that are to be read. If it names
    :Correction, the edits made since bouton last looked are put on record first.
    """
    graph = workspace.graph
    meta.read(graph)
    words = set(re.findall(r"\w+", about))
    live = runs.live(graph)
    concerned = [run for run in live if words & _written(run)]
    edited = bool(concerned or "Correction" in words) and (
        Stamp.read(workspace).revision != graph.revision()
    )
    unfinished = any(run.is_unfinished for run in live)
    if unfinished or (edited and "Correction" in words):
        if workspace.read_only:
            log.warning("The graph is being changed, or has been since bouton last checked it")
        elif _caught_up(workspace):
            edited, live = False, runs.live(graph)
    for run in live:
        if run.plan and run.error:
            log.warning("%s: %s", writer.INCOMPLETE, run.error)
        elif run.error and words & _written(run):
            log.warning("The results of %s are stale: %s", run.analysis, run.error)
    if edited and concerned and not unfinished:
        log.warning(
            "%s the results of %s were checked. `bouton refresh` checks them.",
            EDITED,
            " and ".join(dict.fromkeys(run.analysis for run in concerned)),
        )


def _caught_up(workspace: Workspace) -> bool:
    """Whatever goes wrong here, the user's query must still run, since it may be the remedy."""
    try:
        writer.update_results(workspace, wait=0)
    except BusyError:
        log.warning("Another bouton is writing, so this may see a part of its changes")
    except BoutonError as error:
        log.warning("%s", error)
    else:
        return True
    return False


def _written(run: Run) -> set[str]:
    """The labels and types that a run made, and the properties that it put on the sources' own."""
    return {name.split(".", 1)[-1] for name in names_of(run.owns)}
