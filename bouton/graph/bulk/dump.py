"""A whole database as lines of JSON, read and written through Cypher alone.

The first line holds the schema. Each later one holds nodes with the same labels, or relationships
of one type, as parallel lists.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bouton.cypher import quote, statement
from bouton.graph.bulk import literals
from bouton.graph.client import Graph
from bouton.graph.read import scan
from bouton.graph.write import schema
from bouton.graph.write.batches import ROWS_A_TRANSACTION
from bouton.progress import track

LOCK = "(x:Lock AND coalesce(x.name, '') = 'writer')"
META = "(x:Meta AND x.formatVersion IS NOT NULL)"
SCHEMA = {
    "CONSTRAINT": "SHOW CONSTRAINTS YIELD * WHERE labelsOrTypes <> ['Lock']",
    "INDEX": "SHOW INDEXES YIELD * WHERE owningConstraint IS NULL AND type <> 'LOOKUP'",
}


def lines(graph: Graph) -> Iterator[bytes]:
    """Everything but the writer's lock. It is one state only if nobody writes meanwhile."""
    yield _line({"schema": [created for _, _, created in _schema(graph)]})
    every = f"MATCH (x) WHERE NOT {LOCK} RETURN collect(id(x)), collect(COUNT {{ (x)-->() }})"
    ids, degrees = (np.array(column, np.int64) for column in graph.rows(every)[0])
    for what, sizes in (("nodes", np.ones_like(ids)), ("links", degrees)):
        piece = np.cumsum(sizes[sizes > 0]) // (2 * ROWS_A_TRANSACTION)
        pieces = np.split(ids[sizes > 0], np.flatnonzero(np.diff(piece)) + 1)

        def pull(piece: np.ndarray, what: str = what) -> bytes:
            groups = [
                dict(row) for row in graph.rows(statement(f"dump/{what}"), ids=piece.tolist())
            ]
            for group in groups:
                pattern = literals.LINK if what == "links" else literals.NODE
                found = dict(zip(group["ids"], group["properties"], strict=True))
                group["properties"] = list(literals.encode(graph, pattern, found).values())
            return b"".join(map(_line, groups))

        yield from track(scan.side_by_side(pull, pieces, 2), f"Copying {what}", len(pieces))


def begin(graph: Graph, file: Path, kept: Path | None) -> None:
    """Mark the database as incomplete until `finish`, with the backups to go forward or back to."""
    graph.write(statement("dump/begin"), file=str(file), kept=kept and str(kept))


def replace(graph: Graph, dumped: Iterable[bytes]) -> int:
    """Under the writer's lock, delete everything and write a dump in its place.

    The present :Meta node stays. Return the id of the dump's own, for `finish` to put in its place.
    """
    _clear(graph)
    groups = map(json.loads, dumped)
    definitions = next(groups)["schema"]
    new: dict[int, int] = {}
    for group in track(groups, "Restoring"):
        if "Meta" in group.get("labels", ()):
            for node, properties in zip(group["ids"], group["properties"], strict=True):
                if properties.pop("formatVersion", None):
                    successor = node
        _create(graph, group, new)
    schema.apply(graph, definitions)
    return new[successor]


def finish(graph: Graph, successor: int) -> None:
    graph.write(statement("dump/finish"), id=successor)


def _create(graph: Graph, group: dict[str, Any], new: dict[int, int]) -> None:
    """`new` has the internal id that each node of the dump was given, and gains the group's."""
    for first in range(0, len(group["properties"]), ROWS_A_TRANSACTION):
        part = slice(first, first + ROWS_A_TRANSACTION)
        rows = list(map(literals.decode, group["properties"][part]))
        if "labels" in group:
            labels = "".join(f":{quote(label)}" for label in group["labels"])
            [[ids]] = graph.write(statement("dump/create_nodes", labels=labels), properties=rows)
            new.update(zip(group["ids"][part], ids, strict=True))
        else:
            start, end = ([new[node] for node in group[key][part]] for key in ("start", "end"))
            cypher = statement("dump/create_links", type=quote(group["type"]))
            graph.write(cypher, start=start, end=end, properties=rows)


def _schema(graph: Graph) -> list[tuple[str, str, str]]:
    return [
        (kind, name, created)
        for kind, show in SCHEMA.items()
        for name, created in graph.ask(f"{show} RETURN name, createStatement", {})[1]
    ]


def _clear(graph: Graph) -> None:
    schema.apply(graph, [f"DROP {kind} {quote(name)}" for kind, name, _ in _schema(graph)])
    for pattern in ("()-[x]->()", f"(x) WHERE NOT ({LOCK} OR {META})"):
        batches = f"CALL {{ WITH x DELETE x }} IN TRANSACTIONS OF {ROWS_A_TRANSACTION} ROWS"
        graph.ask(f"MATCH {pattern} {batches}", {}, write=True)


def _line(group: dict[str, Any]) -> bytes:
    return json.dumps(group, separators=(",", ":")).encode() + b"\n"
