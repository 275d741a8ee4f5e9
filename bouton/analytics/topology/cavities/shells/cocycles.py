"""A basis of cocycles, each kept in a form that is quick to search."""

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.topology.bits import bit_count
from bouton.analytics.topology.cavities.classes import Classes
from bouton.analytics.topology.cavities.shells.search import Search
from bouton.analytics.topology.effort import Effort

THICK = 32
"""A cocycle with more cliques than this may be a sum of others."""

LONG, FORMS = 2_000_000, 12
"""After a search of this many steps, this many forms of its cocycle are tried for the next."""

DRAWS = 100_000
"""The most moves of one annealing."""


class Cocycles:
    def __init__(self, classes: Classes, search: Search, effort: Effort) -> None:
        self.search, self.level, self.effort = search, search.level, effort
        self.rows = classes.cocycles()
        self.sizes = np.fromiter(map(_size, self.rows), np.int64)
        self.spent = 0
        """The steps that have gone into finding forms."""

    def __getitem__(self, index: int) -> np.ndarray:
        row = self.rows[index].view(np.uint8)
        return np.unpackbits(row, count=len(self.level.nodes), bitorder="little")

    def __setitem__(self, index: int, odd: np.ndarray) -> None:
        self.rows[index], self.sizes[index] = self._packed(odd), np.count_nonzero(odd)

    def cancel_on(self, cycle: np.ndarray, index: int, others: np.ndarray) -> np.ndarray:
        """Add one cocycle to those `others` that are odd on `cycle`, and return those."""
        row = np.zeros_like(self.rows[index])
        np.bitwise_or.at(row, cycle >> 6, np.int64(1) << (cycle & 63))
        odd = others[self._overlaps(others, row) & 1 > 0]
        self.sizes[odd] += self.sizes[index] - 2 * self._overlaps(odd, self.rows[index], add=True)
        return odd

    def reform(self, index: int, others: np.ndarray, cost: int, bound: int) -> np.ndarray:
        """Thin a cocycle, perhaps adding some `others`, and the harder the more its search cost."""
        odd, others = self.search.thin(self[index]), others[others != index]
        if np.count_nonzero(odd) > THICK:
            odd = self.search.thin(self._cancelled(odd, others))
        if cost > LONG:
            odd = self._best_form(index, odd, others, cost, bound)
        self[index] = odd
        return odd

    def _cancelled(self, odd: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Add each of `others` that lies mostly within `odd`."""
        row, size = self._packed(odd), int(np.count_nonzero(odd))
        self.spent += len(others) * size // 4
        others = others[self.sizes[others] < 2 * size]
        savings = 2 * self._overlaps(others, row) - self.sizes[others]
        for other in others[np.argsort(-savings, kind="stable")[: np.count_nonzero(savings > 0)]]:
            if 2 * _size(row & self.rows[other]) > self.sizes[other]:
                row ^= self.rows[other]
        return np.unpackbits(row.view(np.uint8), count=len(odd), bitorder="little")

    def _best_form(
        self, index: int, odd: np.ndarray, others: np.ndarray, cost: int, bound: int
    ) -> np.ndarray:
        """Anneal the cocycle, alone and plus each of a few others, and race the forms.

        The fewest cliques need not be the quickest, so each is tried on a much shorter length.
        """
        random, forms = np.random.default_rng(cost), {}
        added = [index, *others.tolist()] if cost > 4 * len(others) * len(odd) else [index]
        count = max(len(added), FORMS, min(cost // (8 * DRAWS), 8 * FORMS))
        draws = min(cost // (8 * count), DRAWS)
        crowds = np.diff(self.search.cliques_at.starts)[self.level.faces[odd > 0]]
        cooling = np.linspace(max(np.median(crowds) / 6, 1), 0, draws)
        for other in np.resize(added, count).tolist():
            slacks = cooling * random.exponential(random.uniform(0.7, 1.7), draws)
            form = self.search.thin(odd if other == index else odd ^ self[other], slacks)
            forms[np.flatnonzero(form).tobytes()] = np.packbits(form)
        self.spent += 4 * draws * count
        smallest = [
            np.unpackbits(forms[key], count=len(odd)) for key in sorted(forms, key=len)[:FORMS]
        ]
        length, least = bound - 3 * self.level.order, cost // 4
        for form in [odd, *smallest]:
            _, taken = self.search.best(form, max(length, 1), least, self.effort)
            self.spent += taken
            if taken < least:
                odd, least = form, taken
        return odd

    def _packed(self, odd: np.ndarray) -> np.ndarray:
        row = np.zeros(self.rows.shape[1], np.int64)
        row.view(np.uint8)[: (len(odd) + 7) >> 3] = np.packbits(odd, bitorder="little")
        return row

    def _overlaps(self, indices: np.ndarray, row: np.ndarray, *, add: bool = False) -> np.ndarray:
        """How many of `row`'s cliques each of these cocycles holds, before `row` is added to it."""
        counts = np.zeros(len(indices), np.int64)
        _meet(self.rows, indices, row, np.flatnonzero(row), add, counts)
        return counts


def _size(row: np.ndarray) -> int:
    return int(np.bitwise_count(row.view(np.uint64)).sum())


@kernel
def _meet(
    rows: np.ndarray,
    indices: np.ndarray,
    row: np.ndarray,
    used: np.ndarray,
    add: bool,
    counts: np.ndarray,
) -> None:
    for place in range(len(indices)):
        for word in used:
            counts[place] += bit_count(rows[indices[place], word] & row[word])
            if add:
                rows[indices[place], word] ^= row[word]
