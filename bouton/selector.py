"""The one way to name a part of the connectome."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Selector:
    """Cells that meet every condition given, and the connections among them."""

    types: tuple[str, ...] = ()
    """Only cells of these types."""
    names: tuple[str, ...] = ()
    """Only cells with these names or ids."""
    side: str | None = None
    """Only cells on this side: left, right or center."""
    where: str | None = None
    """Only cells for which this Cypher predicate on `n` holds."""
    region: str | None = None
    """Only synapses in this region. A connection's weight is then its count there."""
    min_weight: float = 0
    """Only connections of at least this weight."""
    sign: Literal[1, -1] | None = None
    """Only chemical connections of this sign: 1 or -1."""
    connections: Literal["chemical", "gap", "both"] = "chemical"
    """Chemical connections, gap junctions (counted in each direction), or their sum."""
