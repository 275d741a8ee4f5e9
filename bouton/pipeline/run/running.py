"""An analysis that a user asks for, and the results that the graph holds."""

from collections.abc import Iterator
from contextlib import nullcontext

from bouton import jobs
from bouton.errors import InputError
from bouton.graph import meta, runs
from bouton.pipeline.reading import before_reading
from bouton.pipeline.run import others
from bouton.pipeline.run.analysis import Analysis
from bouton.pipeline.stamp import Watch
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.writer import update_results, writing
from bouton.progress import log


def run(analysis: Analysis, *, write: bool) -> jobs.Result:
    workspace = analysis.workspace
    analysis.parameters = others.located(workspace, analysis.job, analysis.parameters)
    before_reading(
        workspace, "" if write else " ".join(analysis.reads).replace("Correction", "sign")
    )
    if not meta.has_cells(workspace.graph):
        raise InputError("The database holds no cells yet. Load some with `bouton load FILE`.")
    if not write:
        return analysis.compute()
    from bouton.pipeline.run import freshness  # with DuckDB, which a question does without

    with writing(workspace) as watch:
        if beside := getattr(analysis.job, "beside", None):
            siblings = [run for run in runs.live(workspace.graph) if run.analysis == analysis.name]
            stored = [Analysis.of(workspace, run).parameters for run in siblings]
            analysis.parameters = beside(analysis.parameters, stored)
        freshness.update(workspace, watch, asked=analysis)
        if analysis.result is None:
            return analysis.recall(analysis.earlier(runs.live(workspace.graph))[0])
        return analysis.result


def results(
    workspace: Workspace, name: str | None = None
) -> Iterator[tuple[runs.Run, jobs.Result]]:
    """Each run that has results in the graph, oldest first.

    They are brought up to date first. One that cannot be has the status `stale` and an `error`.
    """
    with nullcontext() if workspace.read_only else workspace.locked():
        live, unchecked = runs.live(workspace.graph), Watch(workspace).unchecked
        if not workspace.read_only and (unchecked or any(r.is_unfinished or r.plan for r in live)):
            update_results(workspace)
            live, unchecked = runs.live(workspace.graph), False
        for each in live:
            if name in (None, each.analysis) and not each.plan:
                yield from _result(workspace, each, unchecked)


def _result(
    workspace: Workspace, run: runs.Run, unchecked: bool
) -> Iterator[tuple[runs.Run, jobs.Result]]:
    try:
        analysis = Analysis.of(workspace, run)
        why = run.error or analysis.why_outdated([run], unchecked)
    except InputError as error:
        log.warning("The results of %s are left out: %s", run.analysis, error)
        return
    if why:
        run.status, run.error = "stale", why
        log.warning("The results of %s are stale: %s", analysis, why)
    result = analysis.kept_result(run) if why or workspace.read_only else analysis.recall(run)
    if result is None:
        log.warning(
            "This workspace has no copy of the results of %s, so they are left out", analysis
        )
    else:
        yield run, result
