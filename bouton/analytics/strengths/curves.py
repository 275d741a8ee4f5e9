"""Every group's distribution of one strength, in each population of partners."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bouton.analytics.strengths.fits.histogram import slopes
from bouton.analytics.strengths.partners import run_starts

POPULATIONS = ("neurons", "neurons without laterals", "all", "all without laterals")
# A row for each sort of partner: a neuron, a lateral neuron, a fragment, a lateral fragment.
_MEMBERS = np.array([[1, 1, 1, 1], [1, 0, 1, 0], [0, 0, 1, 1], [0, 0, 1, 0]])


@dataclass(frozen=True)
class Curves:
    """A row for each group and distinct strength, in that order."""

    bounds: np.ndarray
    """The first row of each group, and the number of rows."""
    values: np.ndarray
    counts: np.ndarray
    """The partners of each row's strength, with a column for each population."""
    complete_from: np.ndarray
    """For each group, the least strength that a threshold has not distorted; 0 if none has."""

    @classmethod
    def of(cls, pairs: pd.DataFrame, strength: str, complete_from: np.ndarray) -> Curves:
        ranks, levels = pd.factorize(pairs[strength].to_numpy(), sort=True)
        sort = pairs["fragment"].to_numpy(np.int8) * 2 + pairs["lateral"].to_numpy()
        keys = pairs["group"].to_numpy(np.int64) << 34 | ranks << 2 | sort
        keys = keys if levels[:1].all() else keys[ranks > 0]  # s_sum_filtered leaves out zeros.
        keys.sort()
        firsts = run_starts(keys)
        counts = np.diff(firsts, append=len(keys))[:, None] * _MEMBERS[keys[firsts] & 3]
        keys = keys[firsts] >> 2
        rows = run_starts(keys)
        bounds = keys[rows].searchsorted(np.arange(len(complete_from) + 1) << 32)
        values = levels[keys[rows] & 0xFFFFFFFF]
        return cls(bounds, values, np.add.reduceat(counts, rows), complete_from)

    @property
    def group(self) -> np.ndarray:
        """Each row's group."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def _from_here_on(self) -> np.ndarray:
        """The partners in each row and all later ones, whatever their group; then zeros."""
        return np.vstack([self.counts, np.zeros(4, int)])[::-1].cumsum(axis=0)[::-1]

    def tails(self) -> np.ndarray:
        """The group's partners at or above each row's strength."""
        onward = self._from_here_on()
        return onward[:-1] - onward[self.bounds[self.group + 1]]

    def at_or_above(self, points: tuple[float, ...]) -> np.ndarray:
        """Counts of partners, by group, population and point."""
        onward, group, size = self._from_here_on(), self.group, len(self.bounds) - 1
        below = [np.bincount(group[self.values < point], minlength=size) for point in points]
        tails = onward[self.bounds[:-1] + below] - onward[self.bounds[1:]]
        return tails.transpose(1, 2, 0)

    def slopes(self, points: tuple[float, ...]) -> np.ndarray:
        """Slopes between points, a row for each group and population. NaN where incomplete."""
        complete = np.array(points) >= self.complete_from[:, None, None]
        return slopes(np.array(points), self.at_or_above(points) * complete).reshape(
            -1, len(points) - 1
        )


def labels(groups: pd.DataFrame, strength: str, rows: np.ndarray) -> pd.DataFrame:
    """The columns that name curves, which are numbered 4 × group + population."""
    table = groups[["group", "side"]].astype("category").take(rows // 4).reset_index(drop=True)
    strengths = ["s_max", "s_sum", "s_sum_filtered"]
    return table.assign(
        strength=pd.Categorical.from_codes(
            np.full(len(rows), strengths.index(strength)), strengths
        ),
        population=pd.Categorical.from_codes(rows % 4, POPULATIONS),
    )
