"""The :Meta node, which marks a database as bouton's and says what it holds."""

import shlex
from dataclasses import dataclass
from typing import Any

from bouton import __version__
from bouton.cypher import statement
from bouton.errors import RefusedError
from bouton.graph.connection import Connection

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Meta:
    properties: dict[str, Any]
    """Empty until bouton first writes."""
    unfinished: bool
    """Whether a run is under way or was cut short, or a result waits to be computed again."""
    foreign: bool
    """Whether the database holds data that bouton did not begin."""

    def require_ours(self) -> None:
        if self.foreign:
            raise RefusedError(
                "This database holds data but not bouton's :Meta node, so bouton will not write "
                "to it. Point NEO4J_URI or NEO4J_DATABASE at an empty database."
            )


def found(graph: Connection) -> Meta:
    """What the database says of itself, unless it belongs to another workspace than the reader."""
    metas, unfinished, occupied = graph.rows(statement("meta/read"))[0]
    properties: dict[str, Any] = next((meta for meta in metas if "formatVersion" in meta), {})
    meta = Meta(properties, bool(properties) and unfinished, occupied and not properties)
    if graph.owner:
        graph.owner.check(properties, unfinished=meta.unfinished)
    return meta


def read(graph: Connection, *, restoring: bool = False) -> Meta:
    """As `found`, but refuse a newer format, and a database that a restore has left incomplete."""
    meta = found(graph)
    properties = meta.properties
    version = properties.get("formatVersion", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise RefusedError(
            f"This database has format version {version}, and bouton {__version__} reads version "
            f"{FORMAT_VERSION}. Upgrade bouton to open it. Nothing was changed."
        )
    if "restoring" in properties and not restoring:
        file, kept = shlex.quote(str(properties["restoring"])), properties.get("replaced")
        raise RefusedError(
            "A restore of this database is under way or was cut short, so it is incomplete. "
            f"If none is running, `bouton db restore {file}` completes it."
            + (f" To go back, restore {kept}, which holds what was there before." if kept else "")
        )
    return meta


def has_cells(graph: Connection) -> bool:
    return graph.rows("RETURN EXISTS { (:Segment) }")[0][0]
