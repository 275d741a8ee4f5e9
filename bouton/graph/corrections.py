"""The :Correction nodes: the record of what people corrected, by hand or in a table.

The corrected value itself is on its cell or relationship. These nodes say who set it and what it
replaces, and bouton writes them again whenever it compares the graph with what it last wrote.
"""

import json
from dataclasses import dataclass
from typing import Any

from bouton.cypher import statement
from bouton.graph.client import Graph

BY_HAND = "a person"
MANUAL_SIGN = "manualSign"
"""The property of a connection through which `polarity` reads a sign that a person gave."""
ANNOTATIONS = ("type", "side", "predictedNt")
"""Properties of a cell that analyses read. A person's is a correction even if no source has any."""
BATCH = 5_000


@dataclass(frozen=True)
class Correction:
    element: str
    """The label or relationship type."""
    names: tuple[str, ...]
    """The name of a cell, or those of a relationship's two ends."""
    change: str
    """A value was `set` or `removed`, or a whole element `added` or `deleted`."""
    property: str | None = None
    value: Any = None
    source_value: Any = None
    """What the source or analysis gave."""
    set_by: str = BY_HAND
    """Or the name of the table of corrections."""

    def key(self) -> str:
        return json.dumps([self.element, *self.names, self.property], ensure_ascii=False)

    def is_by_hand(self) -> bool:
        return self.set_by == BY_HAND

    def properties(self) -> dict[str, Any]:
        names = zip(("pre", "post") if self.names[1:] else ("cell",), self.names, strict=True)
        return {
            "key": self.key(),
            "element": self.element,
            **dict(names),
            "change": self.change,
            "property": self.property,
            "value": self.value,
            "sourceValue": self.source_value,
            "setBy": self.set_by,
        }


def is_sign(value: Any) -> bool:
    return value in (1, -1) and not isinstance(value, bool)


def recorded(graph: Graph) -> list[Correction]:
    return [
        Correction(element, tuple(names), *rest)
        for element, names, *rest in graph.rows(statement("corrections/read"))
    ]


def difference(
    before: list[Correction], now: list[Correction]
) -> tuple[list[Correction], list[str]]:
    """The corrections that are new or changed, and the keys of those that have ended."""
    was = {each.key(): repr(each) for each in before}  # as text, in which NaN equals itself
    fresh = [each for each in now if was.get(each.key()) != repr(each)]
    return fresh, sorted(was.keys() - {each.key() for each in now})


def record(graph: Graph, fresh: list[Correction], ended: list[str]) -> None:
    for first in range(0, max(len(fresh), len(ended)), BATCH):
        part = slice(first, first + BATCH)
        rows = [each.properties() for each in fresh[part]]
        graph.write(statement("corrections/write"), fresh=rows, ended=ended[part])
