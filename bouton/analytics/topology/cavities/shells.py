"""The shortest basis above order 1, by de Pina's algorithm, with a proven lower bound.

Take a cocycle, find the best cycle on which it is odd, and make the other cocycles even on that
cycle. If every such cycle is the best, so is the basis. In any case the cocycles are independent,
so every basis has a separate odd cycle for each, and the sum of their bounds is a bound on all.
"""

import numpy as np

from bouton.analytics.topology.cavities.classes import Classes
from bouton.analytics.topology.cavities.level import Level
from bouton.analytics.topology.cavities.pace import show
from bouton.analytics.topology.cavities.patching import short_cycle
from bouton.analytics.topology.cavities.search import Search
from bouton.analytics.topology.cavities.trees import Trees
from bouton.analytics.topology.effort import Effort

FIRST_ALLOWANCE, GROWTH = 300_000, 30
"""A search may take this many steps, or this many times as many as its cocycle's last one."""

LONG, FORMS = 2_000_000, 12
"""After a search of this many steps, this many forms of its cocycle are tried for the next."""

CAVITIES = 1000
"""An order with more cavities than this gets more steps, in proportion."""

STEPS_A_PATCH = 100_000
"""Patching gets one try for this many steps of the search's budget."""


def least_length(order: int) -> int:
    """No cavity is shorter than a cross-polytope: a square, an octahedron, and so on."""
    return 2 ** (order + 1)


def shortest_shells(
    level: Level, classes: Classes, steps: int, effort: Effort
) -> tuple[list[np.ndarray], int]:
    """A basis, and a lower bound on the total length of every basis."""
    steps = steps * max(classes.rank, CAVITIES) // CAVITIES
    shells = _Shells(level, classes, steps, effort)
    shells.search_all()
    shells.guess_rest(steps // STEPS_A_PATCH)
    return shells.basis, int(shells.bounds.sum())


class _Shells:
    def __init__(self, level: Level, classes: Classes, steps: int, effort: Effort) -> None:
        self.steps = steps
        self.level, self.effort, self.search = level, effort, Search.of(level)
        self.cocycles = classes.cocycles()
        self.bounds = np.full(classes.rank, least_length(level.order))
        """No cycle that is odd on a cocycle is shorter than its bound."""
        self.pending = np.ones(classes.rank, np.bool_)
        self.costs = np.bitwise_count(self.cocycles).sum(axis=1, dtype=np.int64)
        """The steps of each cocycle's last search, or before the first, its size."""
        self.found: dict[int, np.ndarray] = {}
        """For some cocycles, an odd cycle as short as the bound."""
        self.solved = np.zeros(classes.rank, np.bool_)
        """Whether that cycle is also known to be the heaviest."""
        self.basis: list[np.ndarray] = []

    def search_all(self) -> None:
        """Deepen one cocycle at a time, always the one whose last search was the cheapest.

        Short cycles are accepted before long ones, which would thicken the cocycles that are left.
        """
        while self.pending.any():
            self._show("Searching")
            ready = self._lowest() & self.solved
            if ready.any():
                index = int(ready.argmax())
                self._accept(index, self.found[index])
                continue
            waiting = np.flatnonzero(self.pending & ~self.solved)
            index = int(waiting[self.costs[waiting].argmin()])
            if self.steps <= self.costs[index]:
                return
            allowed = min(self.steps, max(FIRST_ALLOWANCE, GROWTH * int(self.costs[index])))
            self._deepen(index, allowed)
            self.steps -= int(self.costs[index]) + len(self.level.nodes) // 8

    def guess_rest(self, tries: int) -> None:
        if not self.pending.any():
            return
        trees = Trees(self.level, self.effort)
        patience = int(np.clip(tries // max(self.pending.sum() - self.solved.sum(), 1), 3, 1000))
        while self.pending.any():
            self._show("Patching")
            index = int(self._lowest().argmax())
            if index not in self.found:
                odd, random = self.search.thin(self._cocycle(index)), np.random.default_rng(index)
                self.found[index] = short_cycle(trees, odd, self.bounds[index], patience, random)
            self._accept(index, self.found[index])

    def _lowest(self) -> np.ndarray:
        return self.pending & (self.bounds == self.bounds[self.pending].min())

    def _deepen(self, index: int, allowed: int) -> None:
        odd, length = self._cheapest(index), int(self.bounds[index])
        cycle, self.costs[index] = self.search.best(odd, length, allowed, self.effort)
        finished = self.costs[index] <= allowed
        if cycle is not None:
            self.found[index], self.solved[index] = cycle, finished
        elif finished:  # each face is met evenly, so (k + 1) × length is even
            self.bounds[index] += 2 - self.level.order % 2

    def _cocycle(self, index: int) -> np.ndarray:
        return np.unpackbits(self.cocycles[index], count=len(self.level.nodes), bitorder="little")

    def _cheapest(self, index: int) -> np.ndarray:
        """Thin a cocycle. Before a long search, try other forms of it on a much shorter one.

        A form may include another cocycle, if that has no lower a bound.
        """
        odd, cost = self.search.thin(self._cocycle(index)), int(self.costs[index])
        others = np.flatnonzero(self.pending & (self.bounds >= self.bounds[index]))
        if cost > max(LONG, 4 * len(others) * len(odd)):
            random, forms = np.random.default_rng(cost), [odd]
            draws = min(cost // (20 * max(len(others), FORMS)), 100_000)
            for other in np.resize(others, max(len(others), FORMS)).tolist():
                slacks = np.linspace(1, 0, draws) * random.exponential(size=draws)
                added = 0 if other == index else self._cocycle(other)
                forms.append(self.search.thin(odd ^ added, slacks))
            self.steps -= 4 * draws * len(forms)
            length, least = int(self.bounds[index]) - 3 * self.level.order, cost // 4
            for form in forms[:1] + sorted(forms[1:], key=np.count_nonzero)[:FORMS]:
                _, taken = self.search.best(form, length, least, self.effort)
                self.steps -= taken
                if taken < least:
                    odd, least = form, taken
        self.cocycles[index] = np.packbits(odd, bitorder="little")
        if index in self.found and not odd[self.found[index]].sum() & 1:
            del self.found[index]
        return odd

    def _accept(self, index: int, cycle: np.ndarray) -> None:
        """A sum of cocycles is odd only where one of them is, so it keeps the lower bound."""
        self.basis.append(cycle)
        self.pending[index] = self.solved[index] = False
        rest = np.flatnonzero(self.pending)
        bits = self.cocycles[rest[:, None], cycle >> 3] >> (cycle & 7) & 1
        for other in rest[bits.sum(axis=1) & 1 == 1]:
            self.cocycles[other] ^= self.cocycles[index]
            self.solved[other] = False
            self.found.pop(other, None)
            self.bounds[other] = min(self.bounds[other], self.bounds[index])

    def _show(self, verb: str) -> None:
        show(self.effort, f"{verb} order {self.level.order}", len(self.basis), len(self.bounds))
