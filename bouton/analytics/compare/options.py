"""The choices in a comparison."""

from dataclasses import dataclass
from typing import Annotated, Literal

from bouton.options import Checked, NotNegative, Range


@dataclass(frozen=True, kw_only=True)
class Options(Checked):
    by: Literal["name", "type"] | None = None
    """Match cells by name or by type. By default by name if the connectomes share their names."""
    ages: tuple[float, ...] = ()
    """The age of each animal, this one's first. Connections then get a stability."""
    min_weight: NotNegative = 0
    """Only connections of at least this weight between two cells, in every connectome."""
    fdr: Annotated[float, Range(gt=0, lt=1)] = 0.05
    """The false discovery rate among the connections that are said to differ."""
    topology: bool | None = None
    """Also compare cliques and cavities. By default, if there are at most 20,000 connections."""
    max_order: Annotated[int, Range(ge=1)] = 2
    """The highest order of the cliques, Betti numbers and cavities that are compared."""
