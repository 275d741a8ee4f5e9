"""Copying elements of any kind from one database to another, through Cypher.

They go in groups, as parallel lists: nodes with the same labels, or relationships of one type.
"""

from typing import Any

import numpy as np

from bouton.cypher import internal_id, quote, statement
from bouton.graph.bulk import literals
from bouton.graph.client import Graph
from bouton.graph.element_types import key_of
from bouton.graph.write import batches

Group = dict[str, Any]
"""`ids` and `properties`, with `labels` for nodes, or `type`, `start` and `end`."""


def all_nodes(graph: Graph, condition: str = "true") -> tuple[np.ndarray, np.ndarray]:
    """The internal id of each node `x`, and its number of outgoing relationships."""
    columns = f"collect({internal_id('x')}), collect(COUNT {{ (x)-->() }})"
    ids, degrees = graph.rows(f"MATCH (x) WHERE {condition} RETURN {columns}")[0]
    return np.array(ids, np.int64), np.array(degrees, np.int64)


def read(graph: Graph, what: str, ids: np.ndarray) -> list[Group]:
    """The `nodes` with these ids, the `links` that start at them, or the `listed_links`."""
    groups = [dict(row) for row in graph.rows(statement(f"dump/{what}"), ids=ids.tolist())]
    for group in groups:
        pattern = literals.NODE if what == "nodes" else literals.LINK
        found = dict(zip(group["ids"], group["properties"], strict=True))
        group["properties"] = list(literals.encode(graph, pattern, found).values())
    return groups


def part(group: Group, rows: list[int]) -> Group:
    return {
        name: column if name in ("labels", "type") else [column[row] for row in rows]
        for name, column in group.items()
    }


def write(graph: Graph, group: Group, new: dict[int, int], onto: str | None = None) -> None:
    """`new` has the internal id that each copied node was given, and gains those of the group.

    With a label or type to go `onto`, an element takes the place of any with its key or its ends.
    """
    for first in range(0, len(group["properties"]), batches.ROWS_A_TRANSACTION):
        rows = slice(first, first + batches.ROWS_A_TRANSACTION)
        properties = list(map(literals.decode, group["properties"][rows]))
        if "labels" in group:
            parts = {"labels": "".join(f":{quote(label)}" for label in group["labels"])}
            parts |= {"label": quote(onto), "key": key_of(onto)} if onto else {}
            cypher = statement("dump/merge_nodes" if onto else "dump/create_nodes", **parts)
            [[ids]] = graph.write(cypher, properties=properties)
            new.update(zip(group["ids"][rows], ids, strict=True))
        else:
            start, end = ([new[node] for node in group[key][rows]] for key in ("start", "end"))
            verb = "MERGE" if onto else "CREATE"
            cypher = statement("dump/create_links", type=quote(group["type"]), verb=verb)
            graph.write(cypher, start=start, end=end, properties=properties)
