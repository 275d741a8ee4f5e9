"""The kinds of node and relationship that sources and analyses own."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

NAMED = ("Segment", "Transmitter", "Receptor", "Recording", "Source", "Lock")
"""Labels whose nodes are found by `name`. All others are found by `key`."""

NEURON = ":Neuron"
"""The column of the :Segment table that says which cells have this further label."""


@dataclass(frozen=True, order=True)
class ElementType:
    """A label, or a relationship type between two labels.

    Its table starts with the key of a node, or the keys of a relationship's two ends.
    The other columns are properties, except for `NEURON`.
    """

    name: str
    start: str = ""
    end: str = ""

    @property
    def is_link(self) -> bool:
        return bool(self.start)

    @property
    def key_columns(self) -> int:
        return 2 if self.is_link else 1

    def __str__(self) -> str:
        return f"(:{self.start})-[:{self.name}]->(:{self.end})" if self.start else f"(:{self.name})"

    @classmethod
    def parse(cls, text: str) -> "ElementType":
        words = [word.strip("()[]->") for word in text.split(":")[1:]]
        return cls(words[1], words[0], words[2]) if len(words) == 3 else cls(words[0])


def key_of(label: str) -> str:
    return "name" if label in NAMED else "key"


Ownership = dict[str, list[str]]
"""For each element type, as text, the property keys that a source or an analysis owns on it."""


def combined(*owners: Ownership) -> Ownership:
    total: Ownership = {}
    for owner in owners:
        for element_type, keys in owner.items():
            total[element_type] = list(dict.fromkeys([*total.get(element_type, []), *keys]))
    return total


EVERYTHING = "*"


def overlap(one: Iterable[str], other: Collection[str]) -> bool:
    """Whether two lists of what is read or written have anything in common.

    `"ConnectsTo.sign"` is one property, `"Rule"` a label or relationship type with all its
    properties, and `"*"` everything.
    """
    return any(
        EVERYTHING in (a, b) or a == b or a == b.partition(".")[0] or b == a.partition(".")[0]
        for a in one
        for b in other
    )


SEGMENT = ElementType("Segment")
CONNECTS_TO = ElementType("ConnectsTo", "Segment", "Segment")
GAP_JUNCTION = ElementType("GapJunction", "Segment", "Segment")


def names_of(owns: Ownership) -> set[str]:
    """What is owned, in the words in which analyses declare what they read and write."""
    names = set()
    for text, keys in owns.items():
        element_type = ElementType.parse(text)
        on_sources = element_type in (SEGMENT, CONNECTS_TO)
        names |= (
            {f"{element_type.name}.{key}" for key in keys} if on_sources else {element_type.name}
        )
    return names
