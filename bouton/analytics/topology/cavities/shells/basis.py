"""The shortest basis above order 1, by de Pina's algorithm, with a proven lower bound.

Take a cocycle, find the best cycle on which it is odd, and make the other cocycles even on that
cycle. If every such cycle is the best, so is the basis. In any case the cocycles are independent,
so every basis has a separate odd cycle for each, and the sum of their bounds is a bound on all.
"""

import numpy as np

from bouton.analytics.topology.cavities.classes import Classes
from bouton.analytics.topology.cavities.level import Level, Lists
from bouton.analytics.topology.cavities.shells.cocycles import Cocycles
from bouton.analytics.topology.cavities.shells.patching import best_odd, short_cycle
from bouton.analytics.topology.cavities.shells.search import Search
from bouton.analytics.topology.cavities.trees import Trees
from bouton.analytics.topology.effort import Effort

FIRST_ALLOWANCE, GROWTH = 300_000, 30
"""A search may take this many steps, or this many times as many as its cocycle's last one."""

CAVITIES = 1000
"""An order with more cavities than this gets more steps, in proportion."""

STEPS_A_PATCH = 100_000
"""Patching gets one try for this many steps of the search's budget, or more in a large complex."""


def least_length(order: int) -> int:
    """No cavity is shorter than a cross-polytope: a square, an octahedron, and so on."""
    return 2 ** (order + 1)


def shortest_shells(
    level: Level, classes: Classes, carriers: np.ndarray, steps: int, effort: Effort
) -> tuple[list[np.ndarray], int]:
    """A basis, and a lower bound on the total length of every basis.

    The cliques `carriers` hold a cycle of every class.
    """
    steps = steps * max(classes.rank, CAVITIES) // CAVITIES
    shells = _Shells(level, classes, steps, effort)
    shells.search_among(shells.pending, steps // 4)
    # A guess lowers the bounds of the cocycles that are odd on it, so the solved ones go first.
    shells.search_among(shells.solved.copy(), 0)
    shells.guess_rest(carriers, steps // max(STEPS_A_PATCH, 2 * len(level.nodes)))
    return shells.basis, int(shells.bounds.sum())


class _Shells:
    def __init__(self, level: Level, classes: Classes, steps: int, effort: Effort) -> None:
        self.steps = steps
        self.level, self.effort, self.search = level, effort, Search.of(level)
        self.cocycles = Cocycles(classes, self.search, effort)
        self.bounds = np.full(classes.rank, least_length(level.order))
        """No cycle that is odd on a cocycle is shorter than its bound."""
        self.pending = np.ones(classes.rank, np.bool_)
        self.costs = self.cocycles.sizes.copy()
        """The steps of each cocycle's last search, or before the first, its size."""
        self.found: dict[int, np.ndarray] = {}
        """For some cocycles, an odd cycle as short as the bound."""
        self.solved = np.zeros(classes.rank, np.bool_)
        """Whether that cycle is also known to be the heaviest."""
        self.basis: list[np.ndarray] = []

    def search_among(self, chosen: np.ndarray, reserve: int) -> None:
        """Deepen the cocycle whose last search was the cheapest, until `reserve` steps are left.

        Short cycles are accepted before long ones, which would thicken the cocycles that are left.
        """
        while (pending := self.pending & chosen).any():
            self._show("Searching")
            ready = self._lowest(pending) & self.solved
            if ready.any():
                index = int(ready.argmax())
                self._accept(index, self.found[index])
                continue
            waiting = np.flatnonzero(pending & ~self.solved)
            index = int(waiting[self.costs[waiting].argmin()])
            left = self.steps - self.cocycles.spent - reserve
            if left <= self.costs[index]:
                return
            allowed = min(left, max(FIRST_ALLOWANCE, GROWTH * int(self.costs[index])))
            self._deepen(index, allowed)
            self.steps -= int(self.costs[index]) + len(self.level.nodes) // 8

    def guess_rest(self, carriers: np.ndarray, tries: int) -> None:
        if not self.pending.any():
            return
        trees = Trees(self.level, self.effort)
        closed = trees.cycles(carriers)
        pool = Lists.of([*self.found.values(), *closed.pick(np.arange(len(closed.starts) - 1))])
        ranking = self.level.ranking(pool)
        while self.pending.any():
            self._show("Patching")
            index = int(self._lowest(self.pending).argmax())
            if index not in self.found:
                patience = int(np.clip(tries // (self.pending.sum() - self.solved.sum()), 3, 1000))
                self.costs[index], tries = 0, tries - patience
                odd, random = self._cheapest(index), np.random.default_rng(index)
                start, bound = best_odd(trees, pool, ranking, odd)[0], self.bounds[index]
                self.found[index] = short_cycle(trees, odd, start, bound, patience, random)
            self._accept(index, self.found[index])

    def _lowest(self, among: np.ndarray) -> np.ndarray:
        return among & (self.bounds == self.bounds[among].min())

    def _deepen(self, index: int, allowed: int) -> None:
        odd, length = self._cheapest(index), int(self.bounds[index])
        cycle, self.costs[index] = self.search.best(odd, length, allowed, self.effort)
        finished = self.costs[index] <= allowed
        if cycle is not None:
            self.found[index], self.solved[index] = cycle, finished
        elif finished:  # each face is met evenly, so (k + 1) × length is even
            self.bounds[index] += 2 - self.level.order % 2

    def _cheapest(self, index: int) -> np.ndarray:
        """Reform a cocycle. It keeps its bound, since it may add only those with no lower a one."""
        bound = int(self.bounds[index])
        others = np.flatnonzero(self.pending & (self.bounds >= bound))
        odd = self.cocycles.reform(index, others, int(self.costs[index]), bound)
        if index in self.found and not odd[self.found[index]].sum() & 1:
            del self.found[index]
        return odd

    def _accept(self, index: int, cycle: np.ndarray) -> None:
        """A sum of cocycles is odd only where one of them is, so it keeps the lower bound."""
        self.basis.append(cycle)
        self.pending[index] = self.solved[index] = False
        changed = self.cocycles.cancel_on(cycle, index, np.flatnonzero(self.pending))
        self.solved[changed] = False
        self.bounds[changed] = np.minimum(self.bounds[changed], self.bounds[index])
        for other in changed.tolist():
            self.found.pop(other, None)

    def _show(self, verb: str) -> None:
        self.effort.show(f"{verb} order {self.level.order}", len(self.basis), len(self.bounds))
