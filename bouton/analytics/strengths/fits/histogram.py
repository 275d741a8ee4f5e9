"""The distribution of one strength over one population of partners."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bouton.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SLOPE_POINTS = (1, 2, 3, 6, 10, 18, 32, 56, 100)
"""The strengths between which local slopes are taken."""

OK = "ok"
TOO_LITTLE = "too little data"
NOT_COUNTS = "not counts"


@dataclass(frozen=True)
class Histogram:
    """Distinct strengths in rising order, and how many partners reach each."""

    values: np.ndarray
    tails: np.ndarray
    """The partners at or above each value, and then a 0."""

    @classmethod
    def of(cls, strengths: ArrayLike | Histogram) -> Histogram:
        """Count the strengths, one a partner. A strength of 0 is no partner."""
        if isinstance(strengths, Histogram):
            return strengths
        values, counts = np.unique(as_strengths(strengths, "strengths"), return_counts=True)
        return cls.from_counts(values, counts * (values > 0))

    @classmethod
    def from_counts(cls, values: np.ndarray, counts: np.ndarray) -> Histogram:
        present = counts > 0
        counts = counts[present]
        tails = np.zeros(len(counts) + 1)
        counts[::-1].cumsum(out=tails[-2::-1])
        return cls(values[present].astype(float), tails)

    @property
    def partners(self) -> int:
        """The number of partners."""
        return int(self.tails[0])

    @property
    def counts(self) -> np.ndarray:
        """The partners that have each of `values`."""
        return self.tails[:-1] - self.tails[1:]

    @property
    def is_of_counts(self) -> bool:
        """Whether every strength is a whole number."""
        return not (self.values % 1).any()

    def at_or_above(self, points: ArrayLike) -> np.ndarray:
        """The number of partners at or above each point."""
        return self.tails[self.values.searchsorted(points)]

    def ccdf(self, points: ArrayLike) -> np.ndarray:
        """The share of partners at or above each point."""
        return self.at_or_above(points) / self.partners

    def slopes(self, points: ArrayLike = SLOPE_POINTS) -> np.ndarray:
        """The CCDF's log-log slope from each point to the next; NaN where no partner reaches it."""
        return slopes(np.asarray(points), self.at_or_above(points))

    def largest(self, rank: int) -> float:
        """The strength of the partner of this rank, from 1; 0 if there are fewer."""
        reached = np.count_nonzero(self.tails >= rank)
        return self.values[reached - 1] if reached else 0.0


def slopes(points: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Δ ln F / Δ ln m along the last axis of `tails`."""
    return np.diff(np.log(np.where(tails > 0, tails, np.nan))) / np.diff(np.log(points))


def recognise_threshold(strengths: ArrayLike | Histogram) -> int:
    """The count below which the data were cut away, or 1 if they show no such cut.

    In any connectome single synapses are common, so 20 counts that all lie higher have been
    cut. A few values below the commonest count, fewer than a twentieth of it, do not hide a cut.

    Parameters
    ----------
    strengths
        A number of synapses for each connection or partner.

    Returns
    -------
    int
        The least count that the data are complete from.

    Examples
    --------
    >>> recognise_threshold([5] * 30 + [6] * 20 + [9] * 5)
    5
    """
    histogram = Histogram.of(strengths)
    if histogram.partners < 20 or not histogram.is_of_counts:
        return 1
    counts = histogram.counts
    commonest = counts.argmax()
    strays = counts[:commonest].sum() < counts[commonest] / 20
    return int(histogram.values[commonest if strays else 0])


def as_strengths(numbers: ArrayLike, what: str) -> np.ndarray:
    """`numbers` as a vector, if they can be strengths."""
    vector = np.asarray(numbers)
    if vector.ndim != 1 or vector.dtype.kind not in "iuf":
        raise InputError(
            f"The {what} must be a vector of numbers, not {vector.dtype} of shape {vector.shape}."
        )
    if len(vector) and not 0 <= vector.min() <= vector.max() < 2**53:
        at = np.flatnonzero(~((vector >= 0) & (vector < 2**53)))[0]
        raise InputError(f"The {what} must be from 0 to 2⁵³, but number {at} is {vector[at]}.")
    return vector
