"""Keeping results current: each is checked, and computed again or marked stale with the reason."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import combinations

from neo4j.exceptions import ClientError

from bouton.errors import BoutonError, BusyError, InputError, RefusedError, ServerError
from bouton.graph import runs
from bouton.graph.element_types import names_of, overlap
from bouton.graph.runs import Run
from bouton.pipeline import corrections
from bouton.pipeline.run import storing
from bouton.pipeline.run.analysis import Analysis
from bouton.pipeline.run.order import builds_on, in_order
from bouton.pipeline.stamp import Watch
from bouton.pipeline.summary import AnalysisStep as Step
from bouton.pipeline.workspace.config import Entry
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log

MOST_ROUNDS = 3
"""How often one analysis may run in one command, when predicates read each other's results."""
UNLISTED = "bouton.toml no longer lists it"


def listed(workspace: Workspace, sections: dict[str, list[Entry]]) -> list[Analysis]:
    """The analyses in the sections of bouton.toml."""
    analyses = [
        Analysis.parse(workspace, name, entry)
        for name, entries in sections.items()
        if name != "sources"
        for entry in entries
    ]
    for one, other in combinations(analyses, 2):
        if one.place == other.place:
            raise InputError(f"bouton.toml lists {one} and {other}, which replace each other.")
    return analyses


def update(
    workspace: Workspace,
    watch: Watch,
    wanted: list[Analysis] | None = None,
    asked: Analysis | None = None,
) -> list[Step]:
    """Make the graph hold current results. The caller is the writer.

    `wanted` is all that the graph should have results of, by default what it has them of. `asked`
    joins those: it is written even if it is current, and if it fails, the error is raised.
    """
    corrections.update(workspace, watch)
    check = _Check(workspace, watch, retry=wanted is not None, asked=asked)
    if wanted is None:
        wanted = check.held()
    else:
        for run in _unlisted(workspace, wanted):
            storing.erase(watch, run)
            check.steps[run.place] = Step(run.analysis, "removed", UNLISTED)
            check.overwritten.add(run.analysis)
    check.go_through(in_order(wanted))
    watch.unchecked = watch.edited
    return list(check.steps.values())


def preview(
    workspace: Workspace, watch: Watch, wanted: list[Analysis], changing: Collection[str] = ()
) -> list[Step]:
    """What `update` would do after a load that is `changing` some labels and types."""
    live, removed = runs.live(workspace.graph), _unlisted(workspace, wanted)
    steps = [Step(run.analysis, "removed", UNLISTED) for run in removed]
    changed = {*changing, *(name for run in removed for name in names_of(run.owns))}
    corrected, incomplete = set(), []
    if watch.edited and wanted and not any(run.plan for run in live):
        found = corrections.find(workspace)
        corrected, incomplete = found.changed(), found.incomplete
    for analysis in in_order(wanted):
        earlier = analysis.earlier(live)
        try:
            why = analysis.why_outdated(earlier, watch.unchecked)
            step = Step(str(analysis), "run" if why else "current", why or "")
        except (InputError, RefusedError) as error:
            step = Step(str(analysis), "failed", str(error))
        if step.action == "current" and any(run in incomplete for run in earlier):
            step = Step(str(analysis), "run", "someone removed values that it wrote")
        elif step.action == "current" and overlap(analysis.reads, corrected):
            step = Step(str(analysis), "check", "people's corrections changed")
        elif overlap(analysis.reads, changed) and step.action in ("current", "failed"):
            step = Step(str(analysis), "check", "it runs again if the changes touch its inputs")
        elif earlier and earlier[-1].error:
            step = Step(str(analysis), "failed", earlier[-1].error)
        if step.action in ("run", "check"):
            changed |= analysis.writes
        steps.append(step)
        analysis.forget_inputs()
    return steps


def _unlisted(workspace: Workspace, wanted: list[Analysis]) -> list[Run]:
    places = {each.place for each in wanted}
    live = [run for run in runs.live(workspace.graph) if run.analysis != "load"]
    return list({run.place: run for run in live if run.place not in places}.values())


@dataclass
class _Check:
    workspace: Workspace
    watch: Watch
    retry: bool
    """True to try again what failed before, even if nothing has changed since."""
    asked: Analysis | None
    steps: dict[tuple[str, str], Step] = field(default_factory=dict)
    overwritten: set[str] = field(default_factory=set)
    """The analyses of which a run was written. A later run outranks one that shares its nodes."""
    stale: list[Analysis] = field(default_factory=list)

    def held(self) -> list[Analysis]:
        graph, analyses = self.workspace.graph, []
        for run in {run.place: run for run in runs.live(graph) if not run.plan}.values():
            try:
                analyses.append(Analysis.of(self.workspace, run))
            except InputError as error:  # its package is gone, or no longer takes its parameters
                runs.mark(graph, [run], "stale", str(error))
                self.steps[run.place] = Step(run.analysis, "failed", str(error))
        if self.asked:
            return [*(each for each in analyses if each.place != self.asked.place), self.asked]
        return analyses

    def go_through(self, ordered: list[Analysis]) -> None:
        """An analysis that has had its turn gets another if what it reads is written after it."""
        waiting, rounds = list(ordered), Counter[tuple[str, str]]()
        while waiting:
            analysis = waiting.pop(0)
            rounds[analysis.place] += 1
            try:
                if self._bring_up_to_date(analysis, rounds[analysis.place]):
                    readers = [each for each in ordered if overlap(each.reads, analysis.writes)]
                    waiting += [each for each in readers if each not in waiting]
            except Exception as error:
                if analysis is self.asked and analysis.place not in self.steps:
                    raise
                self._fail(analysis, error)
            analysis.forget_inputs()

    def _bring_up_to_date(self, analysis: Analysis, turn: int) -> bool:
        """Return whether it wrote anything."""
        graph, name = self.workspace.graph, str(analysis)
        earlier = analysis.earlier(runs.live(graph))
        asked = analysis is self.asked and turn == 1
        if earlier and earlier[-1].error and not (self.retry or self.watch.unchecked or asked):
            self.steps[analysis.place] = Step(name, "failed", earlier[-1].error)
            self.stale.append(analysis)
            return False
        for other in self.stale:
            if other is not analysis and builds_on(analysis, other):
                raise InputError(f"It reads the results of {other}, which are stale.")
        why = analysis.why_outdated(earlier, self.watch.unchecked or turn > 1)
        if why and turn > MOST_ROUNDS:
            raise InputError("Its selection changes each time that it, or another analysis, runs.")
        if why and not asked:
            log.info("Running %s, as %s", analysis, why)
        elif asked and not why:
            log.info("Its inputs and parameters are unchanged, so this makes no new run")
        outranked = not why and (
            not storing.is_latest(self.workspace, earlier) or self.watch.unchecked
            if asked
            else analysis.name in self.overwritten and turn == 1
        )
        if why or outranked:
            storing.store(self.watch, analysis, None if why else earlier[0], listing=asked)
            self.overwritten |= set() if asked or not why else {analysis.name}
        elif earlier[0].status == "stale":
            runs.mark(graph, earlier, "finished")
        if why or analysis.place not in self.steps:
            self.steps[analysis.place] = Step(name, "run" if why else "current", why or "")
        return bool(why or outranked)

    def _fail(self, analysis: Analysis, error: Exception) -> None:
        """Whatever is wrong with one analysis, the others go on. A lost server ends them all."""
        refused = isinstance(error.__cause__, ClientError)
        if isinstance(error, BusyError | OSError) or (
            isinstance(error, ServerError) and not refused
        ):
            raise error
        reason = str(error) if isinstance(error, BoutonError) else f"it has a fault: {error!r}"
        log.debug("%s failed", analysis, exc_info=error)
        graph = self.workspace.graph
        earlier = analysis.earlier(runs.live(graph))
        runs.forget_inputs(graph, [run for run in earlier if run.status == "running"])
        runs.mark(graph, earlier, "stale", reason)
        if earlier:
            log.warning("%s keeps its last results, which are stale: %s", analysis, reason)
            self.stale.append(analysis)
        self.steps[analysis.place] = Step(str(analysis), "failed", reason)
