"""Constraints and indexes."""

from collections.abc import Iterable

from bouton.cypher import quote
from bouton.graph.client import Graph
from bouton.graph.element_types import key_of

CELL_INDEXES = [
    ("Segment", "type"),
    ("Segment", "bodyId"),
    ("Neuron", "name"),
    ("Neuron", "type"),
    ("Neuron", "bodyId"),
]
"""An index serves one label, and people write both."""


def ensure(graph: Graph, labels: Iterable[str], indexes: Iterable[tuple[str, str]] = ()) -> None:
    """Make each label's key unique, and index each (label, property). Return once they work."""
    labels = list(labels)
    statements = [
        f"CREATE INDEX IF NOT EXISTS FOR (x:{quote(label)}) ON x.{quote(key)}"
        for label, key in [*indexes, *(CELL_INDEXES if "Segment" in labels else [])]
    ]
    statements += [
        f"CREATE CONSTRAINT IF NOT EXISTS FOR (x:{quote(each)}) REQUIRE x.{key_of(each)} IS UNIQUE"
        for each in labels
    ]
    apply(graph, statements)


def listed(graph: Graph) -> list[tuple[str, str, str]]:
    """Each CONSTRAINT and INDEX that someone made, with its name and the statement to make it."""
    shows = {
        "CONSTRAINT": "SHOW CONSTRAINTS YIELD *",
        "INDEX": "SHOW INDEXES YIELD * WHERE owningConstraint IS NULL AND type <> 'LOOKUP'",
    }
    return [
        (kind, name, created)
        for kind, show in shows.items()
        for name, created in graph.ask(f"{show} RETURN name, createStatement", {})[1]
    ]


def apply(graph: Graph, statements: Iterable[str]) -> None:
    if not (statements := list(statements)):
        return
    with graph.explained(), graph.session(write=True) as session:
        counts = session.execute_write(
            lambda tx: [tx.run(each).consume().counters for each in statements]
        )
    if any(each.contains_updates for each in counts):
        graph.commits += 1 + sum(each.constraints_added for each in counts)  # one for each index
        graph.ask("CALL db.awaitIndexes(3600)", {}, write=True)
