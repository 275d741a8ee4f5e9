"""A whole database as lines of JSON, read and written through Cypher alone.

The first line holds the schema. Each later one holds nodes with the same labels, or relationships
of one type, as `groups` reads them.
"""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bouton.cypher import quote, statement
from bouton.graph.bulk import groups
from bouton.graph.client import Graph
from bouton.graph.read import scan
from bouton.graph.write import schema
from bouton.graph.write.batches import ROWS_A_TRANSACTION
from bouton.progress import track

LOCK = "(x:Lock AND coalesce(x.name, '') = 'writer')"
META = "(x:Meta AND x.formatVersion IS NOT NULL)"


def lines(graph: Graph) -> Iterator[bytes]:
    """Everything but the writer's lock. It is one state only if nobody writes meanwhile."""
    yield _line({"schema": [created for _, _, created in _schema(graph)]})
    ids, degrees = groups.all_nodes(graph, f"NOT {LOCK}")
    for what, sizes in (("nodes", np.ones_like(ids)), ("links", degrees)):
        pieces = scan.split(ids, sizes, 2 * ROWS_A_TRANSACTION)
        parts = scan.side_by_side(partial(groups.read, graph, what), pieces, 2)
        for part in track(parts, f"Copying {what}", len(pieces)):
            yield b"".join(map(_line, part))


def begin(graph: Graph, file: Path, kept: Path | None) -> None:
    """Mark the database as incomplete until `finish`, with the backups to go forward or back to."""
    graph.write(statement("dump/begin"), file=str(file), kept=kept and str(kept))


def replace(graph: Graph, dumped: Iterable[bytes]) -> int:
    """Under the writer's lock, delete everything and write a dump in its place.

    The present :Meta node stays. Return the id of the dump's own, for `finish` to put in its place.
    """
    _clear(graph)
    rows = map(json.loads, dumped)
    definitions = next(rows)["schema"]
    new: dict[int, int] = {}
    for group in track(rows, "Restoring"):
        if "Meta" in group.get("labels", ()):
            for node, properties in zip(group["ids"], group["properties"], strict=True):
                if properties.pop("formatVersion", None):
                    successor = node
        groups.write(graph, group, new)
    schema.apply(graph, definitions)
    return new[successor]


def finish(graph: Graph, successor: int) -> None:
    graph.write(statement("dump/finish"), id=successor)


def _schema(graph: Graph) -> list[tuple[str, str, str]]:
    """All but the constraint on :Lock, which must outlast a restore."""
    return [each for each in schema.listed(graph) if ":`Lock`)" not in each[2]]


def _clear(graph: Graph) -> None:
    schema.apply(graph, [f"DROP {kind} {quote(name)}" for kind, name, _ in _schema(graph)])
    for pattern in ("()-[x]->()", f"(x) WHERE NOT ({LOCK} OR {META})"):
        batches = f"CALL {{ WITH x DELETE x }} IN TRANSACTIONS OF {ROWS_A_TRANSACTION} ROWS"
        graph.ask(f"MATCH {pattern} {batches}", {}, write=True)


def _line(group: dict[str, Any]) -> bytes:
    return json.dumps(group, separators=(",", ":")).encode() + b"\n"
