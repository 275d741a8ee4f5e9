"""The best cycle of each homology class that a search meets, in a table of fixed size."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from bouton.analytics.compiled import inlined, kernel
from bouton.analytics.topology.cavities.level import Lists

LABEL, LENGTH, WEIGHT = range(3)
COUNT, WORST_LENGTH, WORST_WEIGHT, DROPPED = range(4)
NO_ROW = -1


class Shortlist(NamedTuple):
    """A cycle is better than another if it is shorter, or as long and heavier.

    A search stops when the list is full, and goes on after `drop_worse_half`.
    """

    scores: np.ndarray
    """A row a cycle: the LABEL of its class, its LENGTH and its WEIGHT."""
    cliques: np.ndarray
    """A row a cycle: its cliques, and then anything."""
    slots: np.ndarray
    """A hash table from labels to rows."""
    status: np.ndarray
    """The COUNT of rows, the score that a cycle must beat, and whether any was DROPPED."""

    @staticmethod
    def empty(rows: int, longest: int) -> Shortlist:
        return Shortlist(
            np.empty((rows, 3), np.int64),
            np.empty((rows, longest), np.int32),
            np.full(2 << rows.bit_length(), NO_ROW, np.int32),
            np.array([0, longest + 1, 0, 0]),
        )

    @property
    def is_full(self) -> bool:
        return self.status[COUNT] == len(self.scores)

    @property
    def is_complete(self) -> bool:
        return not self.status[DROPPED]

    def ranking(self) -> np.ndarray:
        """The rows, from best to worst."""
        scores = self.scores[: self.status[COUNT]]
        by_weight = np.argsort(-scores[:, WEIGHT], kind="stable")
        return by_weight[np.argsort(scores[by_weight, LENGTH], kind="stable")]

    def cycles(self) -> Lists:
        """From best to worst."""
        ranking = self.ranking()
        lengths = self.scores[ranking, LENGTH]
        filled = np.arange(self.cliques.shape[1]) < lengths[:, None]
        return Lists(np.append(0, np.cumsum(lengths)), self.cliques[ranking][filled])

    def drop_worse_half(self) -> None:
        count = len(self.scores) // 2
        best = self.ranking()[:count]
        self.scores[:count], self.cliques[:count] = self.scores[best], self.cliques[best]
        self.status[:] = count, *self.scores[count - 1, LENGTH:], True
        self.slots[:] = NO_ROW
        _index(self)


@kernel
def _index(shortlist: Shortlist) -> None:
    for row in range(shortlist.status[COUNT]):
        shortlist.slots[_slot(shortlist, shortlist.scores[row, LABEL])] = row


@inlined
def _slot(shortlist: Shortlist, label: int) -> int:
    slots = shortlist.slots
    slot = label & (len(slots) - 1)
    while slots[slot] != NO_ROW and shortlist.scores[slots[slot], LABEL] != label:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inlined
def has_room(shortlist: Shortlist) -> bool:
    return shortlist.status[COUNT] < len(shortlist.scores)


@inlined
def offer(shortlist: Shortlist, label: int, length: int, weight: int) -> int:
    """The row in which to write a cycle's cliques, or NO_ROW if the cycle is not wanted."""
    scores, status = shortlist.scores, shortlist.status
    if (length, -weight) >= (status[WORST_LENGTH], -status[WORST_WEIGHT]) or not has_room(
        shortlist
    ):
        return NO_ROW
    slot = _slot(shortlist, label)
    row: Any = np.int64(shortlist.slots[slot])
    if row == NO_ROW:
        row = shortlist.slots[slot] = status[COUNT]
        status[COUNT] += 1
    elif (length, -weight) >= (scores[row, LENGTH], -scores[row, WEIGHT]):
        return NO_ROW
    scores[row, LABEL], scores[row, LENGTH], scores[row, WEIGHT] = label, length, weight
    return row
