"""The strongest paths from one set of cells to another.

A search backwards from the targets finds each cell's strongest way to them. Every other path
follows a stronger one for a while, takes another connection, and goes on by the strongest way from
there (Lawler 1972). Only if that way visits a cell twice is the search repeated, without the cell.

Shares into a cell add up to 1 at most, so few cells have a strong way to the targets. The search
therefore leaves out all that is weaker than a floor, and lowers it until there are enough paths.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count, islice

import numpy as np

from bouton.analytics.circuits.circuit import Circuit, in_rows
from bouton.errors import TooLargeError

Cells = Sequence[int] | np.ndarray
Path = tuple[int, ...]

FLOORS = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-10, 0.0)
WEAKEST = float(np.finfo(float).tiny)
"""The strength of a path whose product of shares is too small for a float."""
MOST_WORK = 1_000_000_000
"""The most connections that the searches for one answer may follow: some 15 seconds' worth."""
WORK_OF_A_STEP = 3_000


def strongest_paths(
    circuit: Circuit,
    sources: Cells,
    targets: Cells,
    top: int = 20,
    *,
    max_steps: int | None = None,
    avoid: Cells = (),
    through: Cells = (),
) -> list[Path]:
    """Find the paths whose product of shares is largest.

    A path has at least one step and visits no cell twice. None of the cells between its ends is a
    source or a target.

    Parameters
    ----------
    circuit
        The wiring.
    sources, targets
        The cells at which a path may start, and end.
    top
        The most paths to give.
    max_steps
        The most connections in a path. By default, any number.
    avoid
        Cells that no path may visit.
    through
        Cells of which every path must visit at least one.

    Returns
    -------
    The cells of each path, strongest first.

    Examples
    --------
    >>> circuit = Circuit.of([0, 0, 1], [1, 2, 2], [5, 1, 9], [1, 1, -1], total=[0, 0, 0])
    >>> strongest_paths(circuit, [0], [2])
    [(0, 1, 2), (0, 2)]

    References
    ----------
    Lawler (1972), Management Science 18(7): 401–405.
    """
    search = _Search(circuit, sources, targets, max_steps, avoid, through)
    for floor in FLOORS:
        found = list(islice(search.paths(floor), top))
        if len(found) == top or not search.left_out:
            break
    return found


@dataclass(frozen=True)
class _Ways:
    """The strongest ways to the targets, as a tree in which way 0 stands for none.

    A state is a cell. With `through`, the number of cells is added while the way from there has
    yet to visit one of those.
    """

    state: np.ndarray
    """Where each way starts."""
    strength: np.ndarray
    rest: np.ndarray
    """The way by which it goes on, or 0 at a target."""
    within: list[np.ndarray]
    """Each state's strongest way of at most 0, 1, 2… steps. With no limit, only the last."""

    def best(self, steps: int) -> np.ndarray:
        return self.within[min(steps, len(self.within) - 1)]

    def states(self, way: int) -> list[int]:
        states = []
        while way:
            states.append(self.state.item(way))
            way = self.rest.item(way)
        return states


class _Search:
    def __init__(
        self,
        circuit: Circuit,
        sources: Cells,
        targets: Cells,
        max_steps: int | None,
        avoid: Cells,
        through: Cells,
    ) -> None:
        self.circuit, self.size = circuit, circuit.size
        self.limited = max_steps is not None
        self.max_steps = max_steps or 2 * self.size
        self.sources, self.targets = np.setdiff1d(sources, avoid), np.setdiff1d(targets, avoid)
        self.between = np.ones(self.size, bool)
        """Whether a cell may lie between the ends of a path."""
        for cells in (sources, targets, avoid):
            self.between[np.asarray(cells, int)] = False
        self.through = set(map(int, through))
        self.is_through = np.zeros(self.size, bool)
        self.is_through[list(self.through)] = True
        self.first_steps = in_rows(circuit.starts, self.sources)
        self.best_first_step = circuit.shares.data[self.first_steps[0]].max(initial=0)
        self.left_out = False
        """Whether the last floor cut anything off."""
        self.work = 0

    def paths(self, floor: float) -> Iterator[Path]:
        """Every path that is at least as strong as `floor`, strongest first."""
        self.left_out = False
        if not (len(self.targets) and self.best_first_step):
            return
        ways_without = lru_cache(64)(partial(self._ways, floor / self.best_first_step))
        unbanned = ways_without(frozenset())
        # An entry stands for the paths that begin with `start`, and none is stronger than its key.
        queue: list[tuple[float, int, Path, float, frozenset[int], Iterator | None]] = []
        order, done = count(), set()

        def offer(start: Path, strength: float, banned: frozenset, others: Iterator | None) -> None:
            ways = ways_without(banned) if banned else unbanned
            if way := self._way(ways, start):
                bound = strength * ways.strength.item(way)
                heapq.heappush(queue, (-bound, next(order), start, strength, banned, others))

        def offer_next(others: Iterator[tuple[Path, float]]) -> None:
            for start, strength in islice(others, 1):
                offer(start, strength, frozenset(), others)

        offer_next(self._first_steps(unbanned))
        while queue:
            bound, _, start, strength, banned, others = heapq.heappop(queue)
            if -bound < floor:
                self.left_out = True
                return
            if others:
                offer_next(others)
            if start in done:
                continue
            ways = ways_without(banned) if banned else unbanned
            states = ways.states(self._way(ways, start))
            path = start[:-1] + tuple(state % self.size for state in states)
            if len(set(path)) < len(path):
                self._spend(WORK_OF_A_STEP // 10)
                for ban in self._bans(path, len(start)):
                    offer(start, strength, banned | ban, None)
                continue
            yield path
            done.add(start)
            for place in range(len(start), len(path)):
                offer_next(self._turns(unbanned, path[:place], strength, path[place]))
                strength *= self.circuit.shares.data[
                    self.circuit.connection(*path[place - 1 :][:2])
                ]

    def _way(self, ways: _Ways, start: Path) -> int:
        """The strongest way on from the last cell of `start`."""
        state = start[-1] + self._offset(start[:-1])
        return ways.best(self.max_steps - len(start) + 1).item(state)

    def _offset(self, visited: Path) -> int:
        """What turns a cell that follows those visited into its state."""
        return self.size if self.through and self.through.isdisjoint(visited) else 0

    def _bans(self, walk: Path, fixed: int) -> list[set[int]]:
        """Sets of states, one of which any path avoids that begins with `fixed` cells of a walk."""
        cell = next(cell for place, cell in enumerate(walk) if cell in walk[:place])
        before, after = cell + self.size, cell
        if cell in walk[: fixed - 1]:
            return [{before, after} if self.through else {after}]
        return [{before}, {after}]

    def _first_steps(self, ways: _Ways) -> Iterator[tuple[Path, float]]:
        """The connections from the sources, in the order of the strongest way that each begins."""
        places, owner = self.first_steps
        pre, post = self.sources[owner], self.circuit.post[places]
        states = post + self.size * ~self.is_through[pre] if self.through else post
        shares = self.circuit.shares.data[places]
        for each in _ranked(shares, ways, ways.best(self.max_steps - 1)[states]):
            if pre[each] != post[each]:
                yield (pre.item(each), post.item(each)), shares.item(each)

    def _turns(
        self, ways: _Ways, start: Path, strength: float, taken: int
    ) -> Iterator[tuple[Path, float]]:
        """The steps after `start`, other than to `taken`, in the same order."""
        outputs = slice(*self.circuit.starts[start[-1] : start[-1] + 2])
        post, shares = self.circuit.post[outputs], self.circuit.shares.data[outputs]
        onward = ways.best(self.max_steps - len(start))[post + self._offset(start)]
        for each in _ranked(shares, ways, onward):
            if (cell := post.item(each)) != taken and cell not in start:
                yield (*start, cell), strength * shares.item(each)

    def _ways(self, floor: float, banned: frozenset[int]) -> _Ways:
        """Go backwards from the targets, a step at a time, from the states that became stronger."""
        states = self.size * (2 if self.through else 1)
        best, way_of = np.zeros(states), np.zeros(states, np.int32)
        best[list(banned)] = np.inf
        state, rest = self.targets, np.zeros(len(self.targets), int)
        state, strength, rest = self._with_through(state, np.ones(len(state)), rest)
        found, within, known = [(np.zeros(1, int), np.zeros(1), np.zeros(1, int))], [], 1
        for steps in range(self.max_steps):
            stronger = np.flatnonzero(strength > best[state])
            np.maximum.at(best, state[stronger], strength[stronger])
            stronger = stronger[strength[stronger] == best[state[stronger]]]
            way_of[state[stronger]] = stronger  # of equally strong ways, one remains
            kept = stronger[way_of[state[stronger]] == stronger]
            state, strength, ways = state[kept], strength[kept], known + np.arange(len(kept))
            way_of[state], known = ways, known + len(kept)
            found.append((state, strength, rest[kept]))
            if self.limited:
                within.append(way_of.copy())
            if not len(state) or steps + 1 == self.max_steps:
                break
            state, strength, rest = self._step_back(state, strength, ways, floor)
        state, strength, rest = map(np.concatenate, zip(*found, strict=True))
        return _Ways(state, strength, rest, within or [way_of])

    def _step_back(
        self, state: np.ndarray, strength: np.ndarray, ways: np.ndarray, floor: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        inputs, cell = self.circuit.shares_by_target, state % self.size
        places, owner = in_rows(inputs.indptr, cell)
        self._spend(len(places) + WORK_OF_A_STEP)
        shares = inputs.data[places]
        longer = shares * strength[owner]
        kept = np.flatnonzero(longer >= floor if floor else shares > 0)
        self.left_out |= len(kept) < len(places)
        kept = kept[self.between[inputs.indices[places[kept]]]]
        owner = owner[kept]
        earlier = inputs.indices[places[kept]] + (state - cell)[owner]
        return self._with_through(earlier, np.maximum(longer[kept], WEAKEST), ways[owner])

    def _with_through(
        self, state: np.ndarray, strength: np.ndarray, rest: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A way that starts at one of `through` also serves a path that has yet to visit one."""
        if not self.through:
            return state, strength, rest
        there = self.is_through[state % self.size]
        plain, twice = ~there | (state < self.size), there & (state < self.size)
        return (
            np.concatenate([state[plain], state[twice] + self.size]),
            np.concatenate([strength[plain], strength[twice]]),
            np.concatenate([rest[plain], rest[twice]]),
        )

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MOST_WORK:
            raise TooLargeError(
                "The search for these paths is too large: the strongest routes keep returning to "
                "a cell that they have visited. Ask for fewer with --top, or set --max-steps."
            )


def _ranked(shares: np.ndarray, ways: _Ways, onward: np.ndarray) -> list[int]:
    """The steps that lead on to a target, strongest first."""
    useful = np.flatnonzero((onward > 0) & (shares > 0))
    strength = shares[useful] * ways.strength[onward[useful]]
    return useful[np.argsort(-strength, kind="stable")].tolist()
