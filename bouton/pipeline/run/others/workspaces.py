"""Another workspace as a connectome to compare with.

Its stamp names the tables from which its graph was written, so as a rule no server is needed. What
people changed by hand is in the graph alone, which is then asked.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bouton.errors import BusyError, InputError
from bouton.files import checksum
from bouton.graph import runs
from bouton.graph.element_types import CONNECTS_TO
from bouton.graph.meta import Meta
from bouton.pipeline.load import sources
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.stamp import Stamp
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log

if TYPE_CHECKING:
    from bouton.graph.client import Graph


class OtherWorkspace:
    """What a workspace's folder tells of its connectome. Nothing in it is changed."""

    def __init__(self, root: Path) -> None:
        self.workspace = workspace = Workspace(root, "managed", read_only=True)
        self._is_managed = workspace.identity.uses_managed()
        has_database = workspace.identity.has_database() and not (
            self._is_managed and workspace.is_new
        )
        self._stamp = stamp = Stamp.read(workspace) if has_database else Stamp(by_hand=False)
        self._commit = (
            list(workspace.server.last_commit()) if has_database and self._is_managed else None
        )
        self.manifest = Manifest.of(Meta(stamp.meta, unfinished=False, foreign=False))
        self.signs = next(
            (
                workspace.tables / (run.tables or {}).get(str(CONNECTS_TO), "")
                for run in map(runs.parse, stamp.runs)
                if "sign" in run.owns.get(str(CONNECTS_TO), [])
            ),
            None,
        )
        """The table of the signs that an analysis wrote to its graph, if one has."""

    @cached_property
    def needs_graph(self) -> bool:
        """Whether the graph may hold anything that the workspace's tables do not."""
        files = [self.workspace.tables / name for name in self.manifest.tables.values()]
        lost = not all(file.is_file() for file in [*files, self.signs] if file)
        return lost or self._stamp.by_hand or self._commit not in (None, self._stamp.last_commit)

    @cached_property
    def is_loaded_as_listed(self) -> bool:
        """Whether its tables are those of its sources. A source that is gone has not changed."""
        loaded = {source.name: source for source in self.manifest.sources}
        return loaded.keys() == self._contents.keys() and all(
            options == loaded[name].options and content in (None, loaded[name].checksum)
            for name, (options, content) in self._contents.items()
        )

    @cached_property
    def _contents(self) -> dict[str, tuple[dict[str, Any], str | None]]:
        """The options of each listed source, and the checksum of its file if that is at hand."""
        found = {}
        for name, entry in sources.listed(self.workspace).items():
            file = sources.file_of(self.workspace, entry)
            found[name] = sources.options(entry), checksum(file) if file.is_file() else None
        return found

    def origin(self) -> list[Any]:
        """Values that stay the same for as long as its connectome does."""
        if self.needs_graph:
            return [self._commit or self._stamp.revision]
        wiring = self.manifest.tables if self.is_loaded_as_listed else self._contents
        return [wiring, self.signs and self.signs.name]

    @contextmanager
    def graph(self) -> Iterator[Graph]:
        """Connect to its graph. A server that is started for this is stopped again."""
        workspace = self.workspace
        if not self._is_managed:
            raise InputError(
                f"The graph of {workspace.root} may have been changed by hand, and is on a server "
                "of your own, which cannot be asked from here. If it was not, run `bouton refresh` "
                "there. If it was, run `bouton export FILE` there, and compare with those files."
            )
        log.info("Reading the graph of %s, which may have been changed by hand", workspace.root)
        try:
            with closing(workspace):
                if any(run.plan or run.status == "running" for run in runs.live(workspace.graph)):
                    raise InputError(
                        f"{workspace.root} is being written, or that was cut short. Try again "
                        "after `bouton refresh` there."
                    )
                yield workspace.graph
        finally:
            if workspace.started:
                with suppress(BusyError), Workspace(workspace.root, "managed").locked(0):
                    workspace.server.stop()
