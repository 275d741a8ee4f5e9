"""A user's own Cypher that writes, after which corrections and results are brought up to date."""

import re
from collections.abc import Sequence
from typing import Any

from bouton.errors import BoutonError
from bouton.graph import lock, meta, runs
from bouton.graph.element_types import EVERYTHING, combined
from bouton.graph.runs import Run
from bouton.pipeline import writer
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.stamp import Watch
from bouton.pipeline.workspace.folder import Workspace, patience
from bouton.progress import log

ALWAYS_USED = (
    "Segment Neuron ConnectsTo GapJunction Meta Run FromRun Source Lock Correction "
    "name key weight level sign manualSign type side predictedNt"
)
TOKEN = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/|`[^`]*`|\$?\w+|\S""", re.S
)
WRITING = {"SET", "REMOVE", "CREATE", "MERGE", "FOREACH"}
OPAQUE = {"DELETE", "CALL", "INSERT", "DROP", "$"}
"""After one of these, a statement may change things that it does not name."""


def edit(
    workspace: Workspace, cypher: str, parameters: dict[str, Any]
) -> tuple[list[str], Sequence[Sequence[Any]]]:
    """Run the statement. Nothing that bouton finds amiss stops it, since it may be the remedy."""
    with workspace.locked():
        graph, watch = workspace.graph, Watch(workspace)
        writer.restore_meta(watch)
        with lock.writing(graph, patience()):  # not held any longer: it may touch the :Lock node
            pass
        revision = graph.revision()
        watch.notice()
        answer = graph.ask(cypher, parameters, write=True)
        try:
            if graph.revision() == revision:
                watch.restart()  # the driver counts it even if it set only the same values
                if graph.revision() == revision:
                    watch.leave(watch.stamp)
            else:
                _follow(workspace, watch, cypher)
        except BoutonError as error:
            log.warning("The query has run, but the results could not be checked: %s", error)
        return answer


def _follow(workspace: Workspace, watch: Watch, cypher: str) -> None:
    graph = workspace.graph
    manifest, live = Manifest.of(meta.read(graph)), runs.live(graph)
    if not (manifest.tables or live or meta.has_cells(graph)):
        return
    names = names_written(cypher)
    if names is not None and names.isdisjoint(_names_used(manifest, live)):
        read_all = [run for run in live if EVERYTHING in run.reads]
        runs.mark(graph, [run for run in read_all if run.status != "running"], "stale")
        watch.leave(watch.stamp)
        if not read_all:
            return
    writer.update_results(workspace)


def names_written(cypher: str) -> set[str] | None:
    """Names that include every label, type and property that a statement may write, if it tells.

    These are all the words from its first clause that writes up to its final RETURN.

    >>> sorted(names_written("MATCH (n {name: 'AVAL'}) SET n.note = 'check' RETURN n.type"))
    ['SET', 'n', 'note']
    >>> names_written("MATCH (n) SET n += $values") is None
    True
    """
    tokens = [each for each in TOKEN.findall(cypher) if not each.startswith(("//", "/*"))]
    words = [each.upper() for each in tokens]
    if "\\u" in cypher or not OPAQUE.isdisjoint(words) or WRITING.isdisjoint(words):
        return None
    clauses = [place for place, word in enumerate(words) if word in WRITING]
    ends = [p for p in range(clauses[-1], len(words)) if _is_final_return(words, p)]
    part = tokens[clauses[0] : ends[0] if ends else None]
    for before, token, after in zip(["", *part], part, [*part[1:], ""], strict=False):
        sets_whole = before.upper() in ("SET", ",") and after in ("=", "+")
        subscript = token == "[" and (before in ")]" or before[-1].isalnum() or before[-1] in "_`")
        if sets_whole or subscript or (token[0] == "$" and after == ")"):
            return None
    return {each.strip("`") for each in part if each[0] == "`" or each.isidentifier()}


def _is_final_return(words: list[str], place: int) -> bool:
    """The word may also be a subquery's, or the name of a variable, property or label."""
    before, after = words[:place], words[place:]
    is_clause = words[place] == "RETURN" and before[-1] not in (".", ":", ",", "REMOVE")
    return is_clause and before.count("{") == before.count("}") and {"=", ":"}.isdisjoint(after)


def _names_used(manifest: Manifest, live: list[Run]) -> set[str]:
    """All that a source or an analysis owns or reads."""
    owned = combined(manifest.owns, *(run.owns for run in live))
    names = {*ALWAYS_USED.split(), *re.findall(r"\w+", " ".join(owned))}
    names |= {key for keys in owned.values() for key in keys}
    return names | {part for run in live for each in run.reads for part in each.split(".", 1)}
