"""Finding what people have corrected since bouton last wrote, and putting it on record."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from bouton.graph import corrections as records
from bouton.graph import meta, runs
from bouton.graph.client import Graph
from bouton.graph.corrections import ANNOTATIONS, MANUAL_SIGN, Correction, is_sign
from bouton.graph.element_types import CONNECTS_TO, NEURON, SEGMENT, ElementType, combined, overlap
from bouton.graph.read import edits
from bouton.graph.runs import Run
from bouton.graph.write import by_hand, renamed, schema
from bouton.graph.write.written import Written
from bouton.pipeline.load.compose.corrections import in_tables, typed
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.stamp import Watch
from bouton.pipeline.workspace import tables
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log
from bouton.text import plural

LISTED = ("Segment", "ConnectsTo", "GapJunction", "Releases", "Expresses", "Rule")
"""The sources' elements whose corrections go on record. A load spares those of any other too."""


@dataclass
class Findings:
    now: list[Correction]
    before: list[Correction]
    values: dict[tuple[ElementType, str], dict[tuple[str, ...], Any]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """Values to write: a source's where a correction was removed, and each `manualSign`."""
    links: dict[ElementType, pa.Table] = field(default_factory=dict)
    """The sources' relationships to make again, since a deleted cell was taken back."""
    incomplete: list[Run] = field(default_factory=list)
    """The runs of which a person removed a value, and which must write it again."""

    def changed(self) -> set[str]:
        """The labels and properties that `record` will change."""
        names = {
            f"{element_type.name}.{key}"
            for (element_type, key), given in self.values.items()
            if given
        }
        names |= {element_type.name for element_type in self.links}
        return names | ({"Correction"} if any(records.difference(self.before, self.now)) else set())


def update(workspace: Workspace, watch: Watch) -> None:
    """Bring the record up to date, if anyone may have edited the graph."""
    if watch.edited:
        watch.notice()
        record(workspace.graph, find(workspace))
        watch.edited = False
        if count := edits.neurons_that_are_no_cells(workspace.graph):
            log.warning(
                "Analyses leave out %s :Neuron without the label :Segment, which every cell "
                "needs. To add it: MATCH (n:Neuron&!Segment) SET n:Segment",
                f"{count:,}",
            )


def find(workspace: Workspace) -> Findings:
    """Compare the graph with what the sources and analyses last wrote. This writes nothing."""
    graph = workspace.graph
    manifest, live = Manifest.of(meta.read(graph)), runs.live(graph)
    found = Findings([], records.recorded(graph))
    earlier = {each.key(): each for each in found.before if each.is_by_hand()}
    for text, name in manifest.tables.items():
        element_type, file = ElementType.parse(text), workspace.tables / name
        if element_type.name in LISTED and tables.is_intact(file):
            _of_source(graph, element_type, file, earlier, found)
        elif element_type.name in LISTED:
            found.now += [each for each in earlier.values() if each.element == element_type.name]
    _of_cells_taken_back(workspace, manifest, earlier, found)
    if str(SEGMENT) in manifest.tables:
        owned = combined(manifest.owns, *(run.owns for run in live)).get(str(SEGMENT), [])
        found.now += edits.of_cells(graph, [key for key in ANNOTATIONS if key not in owned])
    _of_analyses(workspace, manifest, live, earlier, found)
    added = {(each.element, each.names) for each in found.now if each.change == "added"}
    listed = [
        replace(each, value=typed(each.value))
        for each in in_tables(workspace.tables, manifest.sources)
        if each.change != "deleted" or (each.element, each.names) not in added
    ]
    found.now = list({each.key(): each for each in listed + found.now}.values())
    return found


def record(graph: Graph, found: Findings) -> None:
    """The record comes last, so that doing this again completes it after a kill."""
    changed, live = found.changed(), runs.live(graph)
    readers = [run for run in live if run.status != "running" and overlap(run.reads, changed)]
    runs.mark(graph, readers, "stale")
    runs.forget_inputs(graph, found.incomplete)
    fresh, ended = records.difference(found.before, found.now)
    with graph.kept.writing(changed):
        for element_type, table in found.links.items():
            by_hand.create(graph, element_type, table)
        for (element_type, key), values in found.values.items():
            by_hand.write(graph, element_type, key, values)
        schema.ensure(graph, ["Correction"] if fresh else [])
        records.record(graph, fresh, ended)
    known = {(each.key(), repr(each.value)) for each in found.before if each.is_by_hand()}
    if count := sum(e.is_by_hand() and (e.key(), repr(e.value)) not in known for e in fresh):
        log.info(
            "Recorded %s made by hand; `bouton query corrections` lists all",
            plural(count, "correction"),
        )
    for analysis in dict.fromkeys(run.analysis for run in found.incomplete):
        log.warning("Values that %s wrote have been removed, and it writes them again", analysis)


def written_by(workspace: Workspace, writers: list[Run], recorded: list[Correction]) -> Written:
    """What these runs wrote, if the workspace has it all."""
    files: dict[ElementType, list[Path]] = defaultdict(list)
    for run in writers:
        for text, name in (run.tables or {}).items():
            files[ElementType.parse(text)].append(workspace.tables / name)
    intact = all(tables.is_intact(file) for each in files.values() for file in each)
    known = intact and all(run.tables is not None for run in writers)
    return Written(workspace.graph, files if known else None, recorded)


def _of_source(
    graph: Graph,
    element_type: ElementType,
    file: Path,
    earlier: dict[str, Correction],
    found: Findings,
) -> None:
    """Removing a correction gives the value back to its source. Removing any other is one."""
    table = pq.ParquetFile(file).read([k for k in pq.read_schema(file).names if k != MANUAL_SIGN])
    for edit in (edits.of_links if element_type.is_link else edits.of_nodes)(
        graph, element_type, table
    ):
        was = earlier.get(edit.key()) or earlier.get(replace(edit, property=None).key())
        bare = edit.property == NEURON and was is not None and was.change == "deleted"
        if bare or (edit.change == "removed" and was and was.change != "removed"):
            found.values[element_type, str(edit.property)][edit.names] = edit.source_value
        else:
            found.now.append(edit)


def _of_cells_taken_back(
    workspace: Workspace, manifest: Manifest, earlier: dict[str, Correction], found: Findings
) -> None:
    """A deleted cell that someone creates again gets its relationships too."""
    deleted = {each.names for each in earlier.values() if each.change == "deleted"}
    filled = {
        names
        for (element_type, _), of in found.values.items()
        if element_type == SEGMENT
        for names in of
    }
    if not (cells := {name for (name,) in filled & deleted}):
        return
    for text, file in manifest.tables.items():
        element_type = ElementType.parse(text)
        lost = [
            each
            for each in found.now
            if (each.element, each.change) == (element_type.name, "deleted")
            and cells.intersection(each.names)
        ]
        if lost and element_type.is_link:
            table = pq.read_table(workspace.tables / file)
            keys = table.select([0, 1])
            ends = pa.table(
                list(zip(*(each.names for each in lost), strict=True)), keys.schema.names
            )
            found.links[element_type] = table.join(
                ends.cast(keys.schema), keys.schema.names, None, "left semi"
            )
            ended = {each.key() for each in lost}
            found.now = [each for each in found.now if each.key() not in ended]


def _of_analyses(
    workspace: Workspace,
    manifest: Manifest,
    live: list[Run],
    earlier: dict[str, Correction],
    found: Findings,
) -> None:
    """Signs, and the properties that analyses put on cells."""
    on_cells = {key for run in live for key in run.owns.get(str(SEGMENT), [])}
    for element_type, key in [(CONNECTS_TO, "sign"), *((SEGMENT, key) for key in sorted(on_cells))]:
        if key in manifest.owns.get(str(element_type), []):
            continue
        writers = [run for run in live if key in run.owns.get(str(element_type), [])]
        written = written_by(workspace, writers, found.before)
        theirs, any_removed = by_hand.find(workspace.graph, element_type, key, written)
        new = [e.names for e in theirs if e.source_value is None and e.key() not in earlier]
        moved = renamed.results(written, element_type, new)
        for names, keys in moved.items():
            for each in keys:
                found.values[element_type, each][names] = None
        for edit in theirs:
            if was := earlier.get(edit.key()):
                found.now.append(replace(edit, source_value=was.source_value))
            elif key not in moved.get(edit.names, ()):
                found.now.append(edit)
        if any_removed or moved:
            found.incomplete += [run for run in writers if run.status == "finished"]
    _mirror_signs(workspace, manifest, earlier, found)


def _mirror_signs(
    workspace: Workspace, manifest: Manifest, earlier: dict[str, Correction], found: Findings
) -> None:
    """`polarity` reads a person's sign as `manualSign`, which a table of corrections gives too."""

    def signs(among: Iterable[Correction]) -> dict[tuple[str, ...], Any]:
        return {
            e.names: e.value for e in among if (e.element, e.property) == ("ConnectsTo", "sign")
        }

    now = signs(found.now)
    wanted = dict.fromkeys(signs(earlier.values()))
    file = workspace.tables / manifest.tables.get(str(CONNECTS_TO), "")
    if wanted and file.is_file() and MANUAL_SIGN in pq.read_schema(file).names:
        given = pq.ParquetFile(file).read(["pre", "post", MANUAL_SIGN]).drop_null()
        listed = zip(*(column.to_pylist() for column in given.columns), strict=True)
        wanted |= {(pre, post): sign for pre, post, sign in listed if (pre, post) in wanted}
    wanted |= {names: int(sign) if is_sign(sign) else None for names, sign in now.items()}
    found.values[CONNECTS_TO, MANUAL_SIGN] = by_hand.differing(
        workspace.graph, CONNECTS_TO, MANUAL_SIGN, wanted
    )
