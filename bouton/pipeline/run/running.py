"""An analysis that a user asks for, and the results that the graph holds."""

from collections.abc import Iterator

from bouton import jobs
from bouton.errors import InputError
from bouton.graph import runs
from bouton.pipeline.run import analysis as analyses
from bouton.pipeline.run import freshness
from bouton.pipeline.run.analysis import Analysis
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.writer import before_reading, in_step, recheck, writing
from bouton.progress import log


def run(analysis: Analysis, *, write: bool) -> jobs.Result:
    workspace = analysis.workspace
    before_reading(workspace)
    if not workspace.graph.rows("RETURN EXISTS { (:Segment) }")[0][0]:
        raise InputError("The database holds no cells yet. Load some with `bouton load FILE`.")
    if not write:
        return analysis.compute()
    with writing(workspace) as writer:
        graph = workspace.graph
        live = runs.live(graph)
        earlier = analysis.earlier(live)
        same = (
            earlier[0] if earlier and not analysis.difference(earlier[0], writer.in_step) else None
        )
        if same:
            log.info("Its inputs and parameters are unchanged, so this makes no new run")
            if writer.in_step and same == [r for r in live if r.analysis == analysis.name][-1]:
                return analysis.recall(same)
        result, stored = analysis.store(live, same)
        if any(map(analyses.feeds_others, [stored, *earlier])):
            steps = freshness.settle(workspace, trusted=True)
            freshness.warn(steps)
            writer.in_step &= all(step.action != "failed" for step in steps)
        return result


def results(
    workspace: Workspace, name: str | None = None
) -> Iterator[tuple[runs.Run, jobs.Result]]:
    """Each run that has results in the graph, oldest first, once all are known to be current."""
    with workspace.locked():
        if not in_step(workspace):
            recheck(workspace)
        for each in runs.live(workspace.graph):
            if name in (None, each.analysis):
                yield each, Analysis.of(workspace, each).recall(each)
