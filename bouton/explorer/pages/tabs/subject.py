"""The cell or type that a page is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bouton.explorer.showing.panels import (
    Field,
    Form,
)

PARTNER = {"partner": "Cell", "name": "Cell"}
CONNECTION = {"pre": "From", "post": "To", "weight": "Synapses"}


@dataclass(frozen=True)
class Subject:
    kind: str
    name: str
    words: list[str]
    """What names just its cells, wherever a word may be a cell or a type."""
    type: str | None
    side: str | None
    """A cell's own, or that to which a type is narrowed."""
    sides: Sequence[str] = ()
    """Those that a type's cells have."""

    @property
    def is_type(self) -> bool:
        return self.kind == "type"

    @property
    def chosen_side(self) -> str | None:
        return self.side if self.is_type else None

    @property
    def cells(self) -> dict[str, Any]:
        """The parameters by which a query takes it."""
        return {"types" if self.is_type else "names": [self.name], "side": self.chosen_side}

    def filters(self, *fields: Field, sided: bool = True) -> Form:
        choices = {"": "all", **{side: side for side in self.sides}}
        side = (
            [Field("side", "Side", "choice", choices=choices)] if sided and self.sides[1:] else []
        )
        return Form([*fields, *side], keep=["name", "grow"])
