"""The options of the analysis."""

import fnmatch
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from bouton.errors import InputError

LEVEL = 0.05
"""The level of every test."""
DRAWS = 2000
MOST_DRAWS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to group cells, class their partners and fit the cutoffs."""

    direction: Literal["outputs", "inputs"] = "outputs"
    """Whether partners are the cells that a group targets, or those that it receives from."""
    strong: float = 10
    """The least strength of a strong partner, in synapses."""
    lateral: str | None = None
    """The types of lateral partners: a regular expression for their start, or a wildcard (LC*)."""
    by: str = "type"
    """The property of cells that makes the groups."""
    pool_sides: bool = False
    """Make one group of the cells on all sides."""
    specific: float = 0.1
    """A partner of less than this share of a group's cells is cell-specific."""
    wide: float = 0.5
    """A partner of more than this share of a group's cells is type-wide."""
    chords: tuple[float, ...] = ()
    """Three strengths between which the chords run. By default strong/2, strong and 2·strong."""
    threshold: float | None = None
    """The weight below which the data lack connections. By default it is recognised."""
    draws: int = DRAWS
    """Resamples for a knot's interval, and simulated power laws for the test of its bend."""
    test_power_laws: bool | None = None
    """Test each power law's fit and compare a lognormal. By default only for named types."""
    seed: int = 0
    """The seed of the random draws."""

    def __post_init__(self) -> None:
        if self.direction not in ("outputs", "inputs"):
            raise InputError(f"direction must be outputs or inputs, not {self.direction}.")
        if not 0 < self.strong < float("inf"):
            raise InputError(f"strong must be a number above 0, not {self.strong}.")
        if not 0 <= self.specific <= self.wide <= 1:
            raise InputError(
                "specific and wide must be shares with 0 ≤ specific ≤ wide ≤ 1, "
                f"not {self.specific} and {self.wide}."
            )
        if len(self.marks) != 3 or not all(a < b for a, b in pairwise((0, *self.marks))):
            raise InputError(f"chords must be three rising strengths above 0, not {self.chords}.")
        if self.threshold is not None and not 0 < self.threshold < float("inf"):
            raise InputError(f"threshold must be a number above 0, not {self.threshold}.")
        check_draws(self.draws, self.seed)
        self.family_pattern()

    @property
    def marks(self) -> tuple[float, ...]:
        """The ends and the joint of the chords."""
        return tuple(self.chords) or (self.strong / 2, self.strong, self.strong * 2)

    def family_pattern(self) -> re.Pattern[str] | None:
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


def check_draws(draws: int, seed: int) -> None:
    if not 100 <= draws <= MOST_DRAWS:
        raise InputError(f"draws must be from 100 to {MOST_DRAWS:,}, not {draws:,}.")
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}.")
