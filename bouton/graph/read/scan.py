"""Reading many nodes or relationships as columns.

One row that holds a list for each column comes back some 80 times faster than a row for each
relationship.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from bouton.cypher import internal_id, quote, statement
from bouton.graph.connection import Connection
from bouton.graph.element_types import NEURON, ElementType, key_of
from bouton.progress import track

T = TypeVar("T")
R = TypeVar("R")

LINKS_A_QUERY = 100_000
NODES_A_QUERY = 200_000
THREADS = 3
DELETED = "Someone deleted part of the graph while bouton worked on it. Try again."


def side_by_side(work: Callable[[T], R], pieces: Iterable[T], threads: int) -> Iterator[R]:
    """Map in order, with few pieces under way, so that an error or Ctrl-C stops it soon."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[R]] = deque()
        for piece in pieces:
            pending.append(pool.submit(work, piece))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def collected(expressions: Sequence[str]) -> str:
    return ", ".join(f"collect({each}) AS c{i}" for i, each in enumerate(expressions))


def value(key: str, variable: str = "x") -> str:
    """A property, with an empty byte array for none: `collect` would drop a null."""
    return f"{variable}:Neuron" if key == NEURON else f"coalesce({variable}.{quote(key)}, $absent)"


def restored(column: list[Any]) -> list[Any]:
    """Undo `value`."""
    return [None if item == ABSENT else item for item in column]


ABSENT = b""

ID = internal_id("x")
ENDS = f"{internal_id('a')} * 4294967296 + {internal_id('b')}"
"""A relationship's two ends in one value, since each value costs more than the arithmetic."""


def integers(column: list[int]) -> np.ndarray:
    return np.fromiter(column, np.int64, len(column))


def ends(column: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Undo `ENDS`."""
    both = integers(column)
    return both >> 32, both & 0xFFFFFFFF


def in_use(graph: Connection, element_type: ElementType) -> bool:
    """Whether anything has the label or type. Asking costs less than planning a search."""
    names = graph.rows(
        "CALL db.relationshipTypes()" if element_type.is_link else "CALL db.labels()"
    )
    return any(row[0] == element_type.name for row in names)


def property_keys(graph: Connection) -> set[str]:
    """Every key that was ever set. One that is not among them needs no reading."""
    return {row[0] for row in graph.rows("CALL db.propertyKeys()")}


def node_ids(graph: Connection, label: str, keys: Sequence[str]) -> np.ndarray:
    """The internal id of the node that has each key, or -1."""
    if not in_use(graph, ElementType(label)):
        return np.full(len(keys), -1)
    find = (
        f"UNWIND $keys AS key OPTIONAL MATCH (x:{quote(label)} {{{key_of(label)}: key}}) "
        f"RETURN collect(coalesce({ID}, -1))"
    )
    found = [
        graph.rows(find, keys=list(keys[i : i + NODES_A_QUERY]))[0][0]
        for i in range(0, len(keys), NODES_A_QUERY)
    ]
    return np.concatenate([np.array(ids, np.int64) for ids in found or [[]]])


def all_ids(graph: Connection, label: str) -> np.ndarray:
    return np.array(graph.rows(f"MATCH (x:{quote(label)}) RETURN collect({ID})")[0][0], np.int64)


def nodes(graph: Connection, ids: np.ndarray, expressions: Sequence[str]) -> list[list[Any]]:
    """A column for each expression on `x`, over the nodes that have these internal ids."""
    cypher = f"UNWIND $ids AS id MATCH (x) WHERE {ID} = id RETURN {collected(expressions)}"
    columns: list[list[Any]] = [[] for _ in expressions]
    pieces = np.array_split(ids, len(ids) // 50_000 + 1)
    for part in side_by_side(
        lambda piece: graph.rows(cypher, ids=piece.tolist(), absent=ABSENT)[0], pieces, THREADS
    ):
        for column, values in zip(columns, part, strict=True):
            column.extend(values)
    return columns


def links(
    graph: Connection,
    element_type: ElementType,
    anchors: np.ndarray,
    expressions: Sequence[str],
    use: Callable[[list[list[Any]]], R],
    *,
    incoming: bool = False,
    condition: str = "",
    **parameters: Any,
) -> Iterator[R]:
    """Call `use` on pieces of the relationships that start (or end) at the nodes `anchors`.

    It gets a column for each expression on `(a)-[x]->(b)`. Ends are not checked for their labels.
    """
    if not in_use(graph, element_type):
        yield use([[] for _ in expressions])
        return
    anchor = "b" if incoming else "a"
    cypher = statement(
        "pull/links",
        type=quote(element_type.name),
        anchor=internal_id(anchor),
        condition=condition and f"AND {condition}",
        columns=collected(expressions),
    )

    def pull(piece: np.ndarray) -> R:
        return use(list(graph.rows(cypher, nodes=piece.tolist(), absent=ABSENT, **parameters)[0]))

    pieces = pieces_of(graph, element_type, anchors, incoming)
    yield from track(
        side_by_side(pull, pieces, THREADS), f"Reading {element_type.name}", len(pieces)
    )


def pieces_of(
    graph: Connection, element_type: ElementType, anchors: np.ndarray, incoming: bool
) -> list[np.ndarray]:
    """Split the nodes by their degrees, so that hubs do not make one answer huge."""
    if len(anchors) <= 500:
        return np.array_split(anchors, len(anchors) // 170 + 1)
    link = f"-[:{quote(element_type.name)}]->"
    degree = f"COUNT {{ (){link}(x) }}" if incoming else f"COUNT {{ (x){link}() }}"
    ids, degrees = (np.array(each, np.int64) for each in nodes(graph, anchors, ["id", degree]))
    return split(ids, degrees, LINKS_A_QUERY)


def split(ids: np.ndarray, sizes: np.ndarray, total: int) -> list[np.ndarray]:
    """Runs of ids whose sizes add up to about `total`. Those of size 0 are left out."""
    piece = np.cumsum(sizes[sizes > 0]) // total
    return np.split(ids[sizes > 0], np.flatnonzero(np.diff(piece)) + 1)
