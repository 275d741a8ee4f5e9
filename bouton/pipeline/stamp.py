"""Knowing that nothing has changed, without reading the graph.

When a writer has checked every result, it leaves Neo4j's bookmark in `.bouton/stamp`, with
checksums of bouton's code and of bouton.toml. Any commit by anyone changes the bookmark, so for as
long as it is the same, each :Run's status is true and all corrections are on record.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from bouton.cypher import statement
from bouton.errors import InputError
from bouton.files import checksum, write_atomically
from bouton.graph import commits, corrections, meta, runs
from bouton.graph.client import Graph
from bouton.graph.element_types import CONNECTS_TO, GAP_JUNCTION, SEGMENT
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.run import checksums
from bouton.pipeline.workspace.folder import Workspace

META_KEYS = ("formatVersion", "identity", "manifest", "species", "dataset")


@dataclass(frozen=True)
class Stamp:
    revision: str = ""
    code: str = ""
    other_code: list[str] = field(default_factory=list)
    """The files of the analyses that come from other packages."""
    config: str | None = None
    """The checksum of bouton.toml, if the graph has current results of just what it lists."""

    store: str = ""
    cells: int = 0
    meta: dict[str, Any] = field(default_factory=dict)
    runs: list[dict[str, Any]] = field(default_factory=list)
    """Copies of :Meta and of the results' :Run nodes, in case someone deletes those."""

    by_hand: bool = True
    """False if the graph's cells and connections were just those of the workspace's tables."""
    last_commit: list[int] | None = None
    """The end of a managed server's log, which tells of later commits while it is stopped."""

    @classmethod
    def of_graph(cls, graph: Graph, other_code: list[Path], config: str | None) -> "Stamp":
        """All but the bookmark."""
        store, cells = graph.rows(statement("meta/store"))[0]
        found = meta.read(graph)
        properties = found.properties
        return cls(
            code=checksums.of_package(*other_code),
            other_code=list(map(str, other_code)),
            config=config,
            store=store,
            cells=cells,
            meta={key: properties[key] for key in META_KEYS if key in properties},
            runs=list(map(runs.properties, runs.live(graph))),
            by_hand=_changed_by_hand(graph, Manifest.of(found)),
        )

    @classmethod
    def read(cls, workspace: Workspace) -> "Stamp":
        try:
            return cls(**json.loads((workspace.state / "stamp").read_bytes()))
        except (OSError, TypeError, ValueError):
            return cls()

    def write(self, workspace: Workspace) -> None:
        write_atomically(workspace.state / "stamp", json.dumps(asdict(self), default=str))

    def has_this_code(self) -> bool:
        return self.code == checksums.of_package(*map(Path, self.other_code))


def _changed_by_hand(graph: Graph, manifest: Manifest) -> bool:
    """People's own cells and parallel connections are not on record, but show in the counts."""
    import pyarrow.parquet as pq

    if any(each.is_by_hand() for each in corrections.recorded(graph)):
        return True
    counts = graph.rows(statement("meta/counts"))[0]
    kinds = {"cells": SEGMENT, "connections": CONNECTS_TO, "gap junctions": GAP_JUNCTION}
    for what, kind in kinds.items():
        name = manifest.tables.get(str(kind))
        try:
            if counts[what] != (pq.read_metadata(graph.tidy_file(name)).num_rows if name else 0):
                return True
        except (InputError, OSError, ValueError):  # the table is lost or damaged
            return True
    return False


def of_config(workspace: Workspace) -> str:
    return checksum(workspace.config) if workspace.config.exists() else ""


class Watch:
    """What may have changed since the stamp, kept up to date while bouton itself writes."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.stamp = workspace, Stamp.read(workspace)
        self.restart()
        self.edited = self.stamp.revision != workspace.graph.revision()
        """True if people may have made corrections that are not on record yet."""
        self.unchecked = self.edited or not self.stamp.has_this_code()
        """True if results that are marked finished may have other inputs or code by now."""
        self.backed_up = False
        """True once this command has made a backup, so that it needs no other."""

    @property
    def is_idle(self) -> bool:
        """True if the stored results are up to date and are just those that bouton.toml lists."""
        return not self.unchecked and self.stamp.config == of_config(self.workspace)

    def restart(self) -> None:
        """Look out for other clients' commits from now on, as is needed in a new store."""
        self._others = commits.by_others(self.workspace.graph)

    def notice(self) -> None:
        """Take note of any commit that another client has made meanwhile."""
        others, self._others = self._others, commits.by_others(self.workspace.graph)
        if others != self._others:
            self.edited = self.unchecked = True

    def leave(self, stamp: Stamp) -> None:
        """Write `stamp` with the present bookmark, unless something is left to check."""
        if self.workspace.identity.is_managed():
            stamp = replace(stamp, last_commit=list(self.workspace.server.last_commit()))
        stamp = replace(stamp, revision=self.workspace.graph.revision())
        self.notice()
        if not (self.edited or self.unchecked):
            stamp.write(self.workspace)
