"""The options of the analysis."""

import fnmatch
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Literal

from bouton.errors import InputError
from bouton.options import Checked, Count, Positive, Range, Share

LEVEL = 0.05
"""The level of every test."""
DRAWS = 2000


@dataclass(frozen=True, kw_only=True)
class Settings(Checked):
    """How to group cells, class their partners and fit the cutoffs."""

    direction: Literal["outputs", "inputs"] = "outputs"
    """Whether partners are the cells that a group targets, or those that it receives from."""
    strong: Positive = 10
    """The least strength of a strong partner, in synapses."""
    lateral: str | None = None
    """The types of lateral partners: a regular expression for their start, or a wildcard (LC*)."""
    by: str = "type"
    """The property of cells that makes the groups."""
    pool_sides: bool = False
    """Make one group of the cells on all sides."""
    specific: Share = 0.1
    """A partner of less than this share of a group's cells is cell-specific."""
    wide: Share = 0.5
    """A partner of more than this share of a group's cells is type-wide."""
    chords: tuple[float, ...] = ()
    """Three strengths between which the chords run. By default strong/2, strong and 2·strong."""
    threshold: Positive | None = None
    """The weight below which the data lack connections. By default it is recognised."""
    draws: Annotated[int, Range(ge=100, le=1_000_000)] = DRAWS
    """Resamples for a knot's interval, and simulated power laws for the test of its bend."""
    test_power_laws: bool | None = None
    """Test each power law's fit and compare a lognormal. By default only for named types."""
    seed: Count = 0
    """The seed of the random draws."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.specific > self.wide:
            raise InputError(f"specific ({self.specific}) must not be above wide ({self.wide}).")
        if len(self.chord_points) != 3 or not all(
            a < b for a, b in pairwise((0, *self.chord_points))
        ):
            raise InputError(f"chords must be three rising strengths above 0, not {self.chords}.")
        self.lateral_pattern()

    @property
    def chord_points(self) -> tuple[float, ...]:
        """The three strengths between which the two chords of the CCDF run."""
        return tuple(self.chords) or (self.strong / 2, self.strong, self.strong * 2)

    def lateral_pattern(self) -> re.Pattern[str] | None:
        """`lateral`, to be matched at the start of a type's name."""
        if self.lateral is None:
            return None
        if not self.lateral:
            raise InputError("lateral is empty. Give a pattern such as LC*, or leave it out.")
        # As a regular expression, LC* would match every type that starts with L.
        wildcard = "*" in self.lateral and not re.search(r"[.^$+(){}\[\]|\\]", self.lateral)
        try:
            return re.compile(fnmatch.translate(self.lateral) if wildcard else self.lateral)
        except re.error as error:
            raise InputError(
                f"lateral: {self.lateral} is no regular expression: {error}."
            ) from None
