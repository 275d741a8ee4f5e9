"""Putting an analysis's result into the graph under a :Run, and taking one out."""

from dataclasses import replace

import pyarrow.parquet as pq

from bouton.errors import RefusedError
from bouton.graph import corrections as records
from bouton.graph import meta, runs
from bouton.graph.element_types import (
    CONNECTS_TO,
    SEGMENT,
    Ownership,
    combined,
    names_of,
    overlap,
)
from bouton.graph.runs import Run
from bouton.graph.write import annotations, results
from bouton.graph.write.written import Written
from bouton.pipeline import corrections
from bouton.pipeline.load import sources
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.run import checksums
from bouton.pipeline.run.analysis import Analysis
from bouton.pipeline.stamp import Watch
from bouton.pipeline.workspace import backup, config, tables
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log


def store(watch: Watch, analysis: Analysis, same: Run | None, *, listing: bool) -> None:
    """Make the graph hold the result, under the run `same` if that one is still current.

    With `listing`, the analysis also goes into bouton.toml, and keeps its result for the caller.
    """
    workspace, graph = analysis.workspace, analysis.workspace.graph
    live = runs.live(graph)
    earlier, siblings = analysis.earlier(live), [r for r in live if r.analysis == analysis.name]
    result = analysis.recall(same) if same else analysis.compute()
    wanted = results.tables(analysis.job.elements(result))
    owns, known = results.ownership(wanted), _known(workspace, live)
    _require_declared(analysis, owns)
    _require_free(workspace, analysis, owns, live)
    written = _written(watch, siblings, analysis.name)
    results.prepare(graph, wanted, getattr(analysis.job, "INDEXES", ()))
    run = same or Run(
        analysis.name,
        config.plain(analysis.parameters),
        analysis.place[1],
        analysis.checksum,
        checksums.of_analysis(analysis.name),
        summary=result.summary(),
    )
    run.reads, run.tables = sorted(analysis.reads), _keep_tables(workspace, wanted)
    run.others = analysis.others.keep() if analysis.others else None
    if not same:
        analysis.keep(run, result)
    if listing:
        _list(analysis)
        analysis.result = result
    # A node that is taken over from another slot must lose the properties that only it gave.
    beside = combined(*(each.owns for each in siblings))
    loaded = {str(SEGMENT), str(CONNECTS_TO)}
    shared = {text: beside[text] for text in beside.keys() & owns.keys() - loaded}
    owned = combined(owns, shared, *(each.owns for each in earlier))
    runs.start(graph, replace(run, owns=owned), earlier + _readers(live, owned))
    replacement = results.Replacement(
        graph, run.id, [each.id for each in earlier], owned, combined(known, owns), written
    )
    replacement.write(wanted)
    run.owns = owns
    runs.finish(graph, run, earlier, timed=siblings[-1:] != [same])
    if replacement.kept:
        log.info("Kept %s values that people set among its results", f"{replacement.kept:,}")


def erase(watch: Watch, run: Run) -> None:
    """Take a run's results out of the graph."""
    workspace, graph = watch.workspace, watch.workspace.graph
    live = runs.live(graph)
    ending = [each for each in live if each.place == run.place]
    owned = combined(*(each.owns for each in ending))
    written = _written(watch, [r for r in live if r.analysis == run.analysis], run.analysis)
    runs.forget_inputs(graph, ending)
    runs.mark(graph, [r for r in _readers(live, owned) if r.status != "running"], "stale")
    ids = [each.id for each in ending]
    results.Replacement(graph, run.id, ids, owned, _known(workspace, live), written).write({})
    runs.mark(graph, ending, "removed")


def is_latest(workspace: Workspace, earlier: list[Run]) -> bool:
    """Whether no later run of the same analysis can have taken over its nodes."""
    live = runs.live(workspace.graph)
    return [run for run in live if run.analysis == earlier[0].analysis][-1].id == earlier[0].id


def _readers(live: list[Run], owned: Ownership) -> list[Run]:
    return [run for run in live if overlap(run.reads, names_of(owned))]


def _known(workspace: Workspace, live: list[Run]) -> Ownership:
    return combined(Manifest.of(meta.read(workspace.graph)).owns, *(run.owns for run in live))


def _require_declared(analysis: Analysis, owns: Ownership) -> None:
    for name in sorted(names_of(owns)):
        if not overlap([name], analysis.writes):
            raise RefusedError(
                f"{analysis.name} gives {name}, which its `writes` does not declare."
            )


def _require_free(
    workspace: Workspace, analysis: Analysis, owns: Ownership, live: list[Run]
) -> None:
    """A property on cells or connections has one owner. A sign that a person set is welcome."""
    graph, loaded = workspace.graph, Manifest.of(meta.read(workspace.graph)).owns
    others = combined(loaded, *(run.owns for run in live if run.place != analysis.place))
    if taken := sorted(name for name in names_of(owns) & names_of(others) if "." in name):
        raise RefusedError(
            f"{analysis.name} would overwrite {taken[0]}, which a source or another analysis "
            "gives. Nothing was changed."
        )
    recorded = records.recorded(graph)
    corrected = {
        str(element_type): [
            k.property for k in recorded if k.element == element_type.name and k.property
        ]
        for element_type in (SEGMENT, CONNECTS_TO)
    }
    free = combined(
        loaded, *(run.owns for run in live), corrected, {str(CONNECTS_TO): ["sign", "signBasis"]}
    )
    for key in annotations.keys_in_use(graph, owns, free):
        raise RefusedError(
            f"Someone has set {key}, and this would overwrite it. Rename that property first. "
            "Nothing was changed."
        )


def _written(watch: Watch, siblings: list[Run], name: str) -> Written:
    """If what the analysis last wrote is lost, a person's value cannot be told from its own."""
    workspace = watch.workspace
    written = corrections.written_by(workspace, siblings, records.recorded(workspace.graph))
    if written.files is None and not watch.backed_up:
        watch.backed_up = True
        log.warning(
            "This workspace has no record of what %s last wrote, so values that were set by hand "
            "among its results may be replaced. The database as it was is kept in %s",
            name,
            backup.backup(workspace, None),
        )
    return written


def _keep_tables(workspace: Workspace, wanted: results.Tables) -> dict[str, str]:
    kept = {}
    with sources.scratch(workspace) as folder:
        for element_type, table in wanted.items():
            pq.write_table(table, folder / "table.parquet", write_statistics=False)
            kept[str(element_type)] = tables.keep(folder / "table.parquet", workspace.tables)
    tables.link(workspace.tables)
    return kept


def _list(analysis: Analysis) -> None:
    """Put the analysis in bouton.toml, in the place of any that it replaces."""
    workspace, name = analysis.workspace, analysis.name
    entries = config.read(workspace.config).get(name, [])
    listed = [(entry, Analysis.parse(workspace, name, entry)) for entry in entries]
    kept = [entry for entry, other in listed if other.place != analysis.place]
    same = [entry for entry, other in listed if other == analysis]
    config.write(
        workspace.config, name, [*kept, same[0] if same else config.entry(analysis.parameters)]
    )
