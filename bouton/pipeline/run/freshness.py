"""After any change, every result in the graph is checked, and computed again or removed."""

from itertools import combinations

from bouton.errors import InputError, RefusedError, TooLargeError
from bouton.graph import runs
from bouton.graph.runs import Run
from bouton.pipeline.run import analysis as analyses
from bouton.pipeline.run.analysis import Analysis
from bouton.pipeline.summary import AnalysisStep as Step
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log


def listed(workspace: Workspace) -> list[Analysis]:
    """The analyses in bouton.toml."""
    analyses = [
        Analysis.parse(workspace, name, entry)
        for name, entries in config.read(workspace.config).items()
        if name != "sources"
        for entry in entries
    ]
    for one, other in combinations(analyses, 2):
        if (one.name, one.slot) == (other.name, other.slot):
            raise InputError(f"bouton.toml lists {one} and {other}, which replace each other.")
    return analyses


def as_listed(workspace: Workspace) -> bool:
    """Whether the graph has results of just the analyses that bouton.toml lists."""
    held = [Analysis.of(workspace, run) for run in runs.live(workspace.graph)]
    try:
        wanted = listed(workspace)
    except InputError:  # which is for a refresh to report
        return False
    return len(held) == len(wanted) and all(each in held for each in wanted)


def settle(
    workspace: Workspace,
    wanted: list[Analysis] | None = None,
    *,
    trusted: bool = False,
    dry_run: bool = False,
) -> list[Step]:
    """Make the graph hold current results of `wanted`, by default of what it has results of.

    `trusted` says that nobody has changed the inputs of a finished run.
    """
    graph, steps = workspace.graph, []
    live = [run for run in runs.live(graph) if run.analysis != "load"]
    if wanted is None:
        wanted = [Analysis.of(workspace, run) for run in {r.place: r for r in live}.values()]
    places = {(each.name, each.slot) for each in wanted}
    overwritten = set()
    for run in {run.place: run for run in live if run.place not in places}.values():
        steps.append(Step(run.analysis, "removed", "bouton.toml no longer lists it"))
        if not dry_run:
            analyses.erase(workspace, live, run)
            overwritten.add(run.analysis)
            trusted = trusted and not analyses.feeds_others(run)

    # Those that select by sign go last, so that they see the signs that the others write.
    for analysis in sorted(wanted, key=lambda each: analyses.may_read_signs(vars(each.parameters))):
        live = runs.live(graph)
        earlier = analysis.earlier(live)
        try:
            why = _why(analysis, earlier, trusted)
            steps.append(Step(str(analysis), "run" if why else "current", why or ""))
            if dry_run:
                continue
            if why:
                log.info("Running %s, as %s", analysis, why)
                analysis.store(live, record=False)
                overwritten.add(analysis.name)
            elif analysis.name in overwritten:  # a later run outranks one that shares its nodes
                analysis.store(live, earlier[0], record=False)
            elif earlier[0].status == "stale":
                runs.mark(graph, earlier, "finished")
        except (InputError, TooLargeError, RefusedError) as error:
            steps = [step for step in steps if step.analysis != str(analysis)]
            steps.append(Step(str(analysis), "failed", str(error)))
            if earlier and not dry_run:
                analyses.erase(workspace, live, earlier[-1], str(error))
                trusted = False
        vars(analysis).pop("inputs", None)
    return steps


def _why(analysis: Analysis, earlier: list[Run], trusted: bool) -> str | None:
    if not earlier:
        return "it has no result yet"
    return "it was cut short" if earlier[1:] else analysis.difference(earlier[0], trusted)


def warn(steps: list[Step]) -> None:
    for step in steps:
        if step.action == "failed":
            log.warning("The results of %s were removed: %s", step.analysis, step.reason)
