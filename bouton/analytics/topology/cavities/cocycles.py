"""A basis of cocycles, each kept in a form that is quick to search."""

import numpy as np

from bouton.analytics.topology.cavities.classes import Classes
from bouton.analytics.topology.cavities.search import Search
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
        self.sizes = np.bitwise_count(self.rows).sum(axis=1, dtype=np.int64)
        self.spent = 0
        """The steps that have gone into finding forms."""

    def __getitem__(self, index: int) -> np.ndarray:
        return np.unpackbits(self.rows[index], count=len(self.level.nodes), bitorder="little")

    def __setitem__(self, index: int, odd: np.ndarray) -> None:
        self.rows[index] = np.packbits(odd, bitorder="little")
        self.sizes[index] = np.count_nonzero(odd)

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
        seeds = np.flatnonzero(odd.view(np.bool_))
        savings = 2 * self.overlaps(others, seeds) - self.sizes[others]
        self.spent += len(others) * len(seeds) // 4
        for other in others[np.argsort(-savings, kind="stable")[: np.count_nonzero(savings > 0)]]:
            odd = min(odd, odd ^ self[other], key=np.count_nonzero)
        return odd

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

    def overlaps(self, indices: np.ndarray, cliques: np.ndarray) -> np.ndarray:
        """How many of `cliques` each of these cocycles holds."""
        bits = self.rows[indices[:, None], cliques >> 3] >> (cliques & 7).astype(np.uint8) & 1
        return bits.sum(axis=1, dtype=np.int64)
