"""Applying a plan to the graph, completing one that was cut short, and undoing one that fails."""

from neo4j.exceptions import Neo4jError

from bouton.errors import BoutonError, ServerError
from bouton.graph import corrections, meta, runs
from bouton.graph.element_types import EVERYTHING, NEURON, overlap
from bouton.graph.runs import Run
from bouton.graph.write import changes, schema
from bouton.graph.write.changes import Compared
from bouton.pipeline.load import bulk, losses, tidy
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.load.plan import Plan
from bouton.pipeline.stamp import Watch
from bouton.pipeline.workspace import tables
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log


class UndoneError(ServerError):
    """The server refused a load, and the graph is as it was before."""


def apply(plan: Plan, watch: Watch) -> list[Compared]:
    """Write the plan under a :Run, and return what was compared with the graph on the way."""
    graph = plan.workspace.graph
    live = runs.live(graph)
    unfinished = [each for each in live if each.plan]
    if not plan.deltas and not unfinished:
        if plan.new != plan.old:
            runs.update_meta(graph, plan.new.as_meta())
        return []
    tables.link(plan.workspace.tables)
    compared, run, changed = plan.compared, plan.run(), _changed(plan)
    runs.start(graph, run, [each for each in live if overlap(_used_by(each), changed)])
    try:
        if plan.in_bulk and (copied := bulk.replace_store(plan, watch)) is not None:
            compared = compared + copied
        else:
            compared = _write(plan, plan.compare("true") if plan.in_bulk else compared)
    except ServerError as error:
        if graph.halted or not isinstance(error.__cause__, Neo4jError):
            raise
        raise _undo(plan, [run, *unfinished], error) from error
    runs.finish(graph, run, unfinished, plan.new.as_meta())
    listed = any("corrections" in source.tables for source in plan.new.sources)
    met = any(corrected.any() for each in compared for corrected in each.corrected.values())
    watch.edited |= listed or met or bool(corrections.recorded(graph))
    return compared


def resume(workspace: Workspace, run: Run, watch: Watch) -> None:
    """Complete a load that was cut short, if this workspace has its tables."""
    old, new = Manifest.of(meta.read(workspace.graph)), Manifest.from_dict(run.plan or {})
    if all((workspace.tables / file).exists() for file in old.files() | new.files()):
        with tidy.opened(workspace, new.sources) as opened:
            try:
                apply(Plan(workspace, opened, old, new, run.parameters["whole"]), watch)
            except UndoneError as error:
                log.warning("%s", error)


def _changed(plan: Plan) -> set[str]:
    """The labels, types and properties that the plan changes."""
    if plan.old.as_meta()["species"] != plan.new.as_meta()["species"]:
        return {EVERYTHING}
    names = set()
    for each, compared in zip(plan.deltas, plan.compared, strict=True):
        altered = [key for key, rows in compared.change.altered.items() if rows.any()]
        if each.added or each.removed or NEURON in altered or plan.replace or plan.in_bulk:
            names.add(each.element_type.name)
        names |= {f"{each.element_type.name}.{key}" for key in altered}
    return names


def _used_by(run: Run) -> list[str]:
    """Every analysis sees the cells, whatever it declares."""
    return [*run.reads, "Segment.name"]


def _write(plan: Plan, compared: list[Compared]) -> list[Compared]:
    graph, files = plan.workspace.graph, plan.tables.files(plan.new)
    schema.ensure(graph, [element_type.name for element_type in files if not element_type.is_link])
    changes.write(graph, compared, files)
    return compared


def _undo(plan: Plan, begun: list[Run], error: ServerError) -> BoutonError:
    """Go back to the old tables, since trying again would fail again. Return what to raise."""
    graph = plan.workspace.graph
    runs.mark(graph, begun, "running", str(error))
    back = Plan(plan.workspace, plan.tables, plan.new, plan.old)
    back.in_bulk = False
    at_hand = plan.tables.has_all(plan.old)
    if not at_hand or any(losses.of_peoples_work(back, corrections.recorded(graph))):
        return ServerError(
            f"{error}\nThe load is incomplete. Remove the cause, and run `bouton refresh`."
        )
    _write(back, back.compared)
    runs.mark(graph, begun, "failed", str(error))
    return UndoneError(f"{error}\nThe load was undone.")
