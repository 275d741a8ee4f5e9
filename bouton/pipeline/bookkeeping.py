"""Putting back bouton's own nodes when someone has deleted them.

:Meta, :Source and some :Run nodes have no relationships, so a clearing out of unconnected nodes
takes them along. The stamp has a copy.
"""

import pyarrow.parquet as pq

from bouton.cypher import statement
from bouton.graph import meta, runs
from bouton.graph.element_types import SEGMENT, ElementType
from bouton.graph.read.ends import locate
from bouton.graph.runs import Run
from bouton.graph.write import batches
from bouton.graph.write.batches import Rows
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.stamp import Stamp
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log

SOURCE = ElementType("Source")


def restore(workspace: Workspace, stamp: Stamp) -> None:
    """The :Source nodes, and the :Run nodes of results. The caller is the writer."""
    graph = workspace.graph
    found = meta.read(graph)
    if not stamp.meta or found.properties.get("manifest") != stamp.meta.get("manifest"):
        return
    file = workspace.tables / Manifest.of(found).tables.get(str(SOURCE), "")
    if file.is_file():
        table = pq.read_table(file)
        absent = sorted({*range(len(table))} - {*locate(graph, SOURCE, table)[1].tolist()})
        if absent:
            table = table.take(absent)
            batches.create(graph, Rows.nodes(SOURCE, table[0]), table.remove_column(0))
    [[known]] = graph.rows("MATCH (run:Run) RETURN collect(run.id)")
    places = {run.place for run in runs.live(graph)}
    for run in map(runs.parse, stamp.runs):
        if run.id not in known and run.place not in places:
            _restore_run(workspace, run)


def _restore_run(workspace: Workspace, run: Run) -> None:
    graph = workspace.graph
    runs.start(graph, run, [])
    for text, name in (run.tables or {}).items():
        element_type, file = ElementType.parse(text), workspace.tables / name
        if not element_type.is_link and element_type != SEGMENT and file.is_file():
            rows = Rows.nodes(element_type, pq.read_table(file)[0])
            batches.each(graph, rows, statement("write/adopt"), run=run.id)
    runs.finish(graph, run, [])
    log.warning("The :Run node of %s had been deleted, and is put back", run.analysis)
