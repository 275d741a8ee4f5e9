"""The one way to name a part of the connectome."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypedDict

from bouton.options import Checked, NotNegative


@dataclass(frozen=True, kw_only=True)
class Selector(Checked):
    """Cells that meet every condition given, and the connections among them."""

    types: tuple[str, ...] = ()
    """Only cells of these types or worm classes. * stands for any text, as in LC10*."""
    names: tuple[str, ...] = ()
    """Only these cells: names or ids, or else as in types."""
    side: str | None = None
    """Only cells on this side: left, right or center."""
    where: str | None = None
    """Only cells for which this Cypher predicate on `n` holds."""
    region: str | None = None
    """Only synapses in this region. A connection's weight is then its count there."""
    min_weight: NotNegative = 0
    """Only connections of at least this weight."""
    sign: Literal[1, -1] | None = None
    """Only chemical connections of this sign: 1 or -1."""
    connections: Literal["chemical", "gap", "both"] = "chemical"
    """Chemical connections, gap junctions (counted in each direction), or their sum."""

    def reads(self) -> set[str]:
        """The labels, relationship types and properties on which the selected wiring depends."""
        if self.where:
            return {"*"}
        used = {
            "Segment.name": True,
            "Segment.type": self.types or self.names,
            "Segment.side": self.side is not None,
            "ConnectsTo.weight": self.connections != "gap",
            "ConnectsTo.sign": self.sign,
            "ConnectsTo.roiInfo": self.region is not None,
            "GapJunction": self.connections != "chemical",
        }
        return {name for name, is_used in used.items() if is_used}


class Selection(TypedDict, total=False):
    """The fields of `Selector` as keywords, where a list may also be one name or id."""

    types: str | int | Iterable[str | int]
    names: str | int | Iterable[str | int]
    side: str | None
    where: str | None
    region: str | None
    min_weight: float
    sign: Literal[1, -1] | None
    connections: Literal["chemical", "gap", "both"]
