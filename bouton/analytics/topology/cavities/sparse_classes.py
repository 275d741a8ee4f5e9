"""Homology classes as short lists, for complexes with too many holes to give each one a bit.

Some cliques are *generators*: each stands for one hole. Every other clique has a *sum*, a list of
cliques that it is equal to in homology. A cycle's class is found by replacing cliques with their
sums until only generators are left. Filling a cycle gives one of those generators the others as its
sum. This is Gaussian elimination over GF(2), in which a row is updated only when it is read.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import inlined, kernel, step
from bouton.analytics.topology.cavities.classes import FREE, TREE, Plan
from bouton.analytics.topology.cavities.level import Lists
from bouton.analytics.topology.effort import DONE, TOTAL, Effort, OutOfSpaceError, spend
from bouton.memory import memory_budget

BEGIN, SIZE, CHECKED, USES = range(4)
USED, REPLACED = range(2)
GENERATOR = -1


class _State(NamedTuple):
    sums: np.ndarray
    """A row a clique: where its sum BEGINs in `pool`, its SIZE or GENERATOR, how many cliques were
    REPLACED when it was last CHECKED to hold only generators, and about how many sums it USES."""
    pool: np.ndarray
    replaced: np.ndarray
    """The cliques that have a sum. Each sum holds only generators and cliques later in this."""
    counts: np.ndarray
    """How much of `pool` is USED, and how many cliques are REPLACED."""
    odd: np.ndarray
    """While a sum is added up: 1 for a generator that was met, plus 2 if an odd number of times."""
    met: np.ndarray
    stack: np.ndarray


class SparseClasses:
    """The classes of cycles of one order, as more and more of those cycles are filled.

    At first every clique is a generator, except those of the spanning `tree`, which count as 0.
    """

    def __init__(self, size: int, tree: np.ndarray) -> None:
        sums = np.zeros((size, 4), np.int32)
        sums[:, SIZE], sums[:, CHECKED], sums[:, USES] = GENERATOR, -1, 1
        sums[tree, SIZE] = 0
        replaced = np.empty(size, np.int32)
        replaced[: len(tree)] = tree
        self.state = _State(
            sums,
            np.empty(4 * size + 64, np.int32),
            replaced,
            np.array([0, len(tree)]),
            np.zeros(size, np.int8),
            np.empty(size + 1, np.int32),
            np.empty((size + 1, 2), np.int32),
        )

    @staticmethod
    def of(plan: Plan, blocks: np.ndarray, effort: Effort) -> tuple[SparseClasses, np.ndarray]:
        """The classes when the boundary of every block is filled, and a spanning tree of blocks."""
        classes = SparseClasses(len(plan.source), np.flatnonzero(plan.source == TREE))
        classes._make_room(len(plan.source) * blocks.shape[1])
        _follow_plan(classes.state, blocks, plan.sequence, plan.source)
        # A block that the plan did not use nearly always has a boundary that is 0 already.
        boundaries = Lists.of_rows(blocks)
        doubtful = np.flatnonzero(np.bitwise_xor.reduce(classes.cocycle()[blocks], axis=1))
        kept, _ = classes.fill(boundaries, doubtful, effort)
        return classes, np.concatenate([plan.used_blocks, kept])

    @property
    def rank(self) -> int:
        """The number of holes that are left."""
        return len(self.state.sums) - int(self.state.counts[REPLACED])

    @property
    def generators(self) -> np.ndarray:
        return np.flatnonzero(self.state.sums[:, SIZE] == GENERATOR)

    def cocycle(self) -> np.ndarray:
        """64 random bits for each clique, whose XOR over a cycle depends only on its class.

        The XOR is 0 if the cycle is filled, and otherwise is 0 with a chance of 1 in 2⁶⁴.
        """
        random = np.random.default_rng(self.rank)
        labels = random.integers(-(2**63), 2**63, len(self.state.sums))
        _spread(self.state, labels)
        return labels

    def fill(
        self, cycles: Lists, ranking: np.ndarray, effort: Effort, births: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Go through `ranking`, and fill each cycle that is still a hole, while the effort lasts.

        Return those cycles, and the generator that each one ended. That is the last to be born
        among those of its class if `births` are given, and otherwise the least used.
        """
        first = int(self.state.counts[REPLACED])
        kept, done = np.empty(len(self.state.sums), np.int64), 0
        births = np.empty(0, np.int64) if births is None else births
        while True:
            done, is_full = effort.run(_fill, self.state, cycles, ranking, done, births, kept)
            if not is_full:
                last = self.state.counts[REPLACED]
                return kept[first:last], self.state.replaced[first:last].astype(np.int64)
            self._make_room(len(self.state.sums))

    def independent(self, cycles: Lists, effort: Effort) -> np.ndarray:
        """The cycles that are independent of those before them. None is filled."""
        while not effort.run(_update_all, self.state, cycles.items):
            self._make_room(len(self.state.sums))
        starts, members = effort.run(_classes, self.state, cycles)
        generators, members = np.unique(members, return_inverse=True)
        apart = SparseClasses(len(generators), np.empty(0, np.int64))
        classes = Lists(starts, members.astype(np.int32))
        return apart.fill(classes, np.arange(cycles.number), effort)[0]

    def drop(self, generators: np.ndarray) -> None:
        """Fill cycles whose classes are each one of these generators."""
        first = self.state.counts[REPLACED]
        self.state.sums[generators, SIZE] = 0
        self.state.replaced[first : first + len(generators)] = generators
        self.state.counts[REPLACED] += len(generators)

    def _make_room(self, more: int) -> None:
        """Copy the sums to a new pool, without the outdated versions of them."""
        size = 3 * int(self.state.sums[:, SIZE].clip(0).sum(dtype=np.int64)) + more + 64
        if size >= 2**31 or 8 * size > memory_budget():
            raise OutOfSpaceError(f"The reduction has grown past {4 * size / 1e9:,.1f} GB")
        pool = np.empty(max(size, len(self.state.pool)), np.int32)
        _move(self.state, pool)
        self.state = self.state._replace(pool=pool)


@kernel
def _follow_plan(
    state: _State, blocks: np.ndarray, sequence: np.ndarray, source: np.ndarray
) -> None:
    """Give each clique the rest of its block's boundary as its sum."""
    for place in range(len(sequence) - 1, -1, -1):
        clique = sequence[place]
        if source[clique] != FREE and source[clique] != TREE:
            size = 0
            for other in blocks[source[clique]]:
                if other != clique:
                    state.met[size] = other
                    size += 1
            _replace(state, clique, size)


@kernel
def _move(state: _State, pool: np.ndarray) -> None:
    used = 0
    for clique in range(len(state.sums)):
        begin, state.sums[clique, BEGIN] = state.sums[clique, BEGIN], used
        for entry in range(begin, begin + state.sums[clique, SIZE]):
            pool[used] = state.pool[entry]
            used += 1
    state.counts[USED] = used


@kernel
def _spread(state: _State, labels: np.ndarray) -> None:
    """Keep the generators' labels, and give every other clique the XOR over its sum."""
    for place in range(state.counts[REPLACED] - 1, -1, -1):
        clique, label = state.replaced[place], 0
        begin = state.sums[clique, BEGIN]
        for entry in range(begin, begin + state.sums[clique, SIZE]):
            label ^= labels[state.pool[entry]]
        labels[clique] = label


@kernel
def _fill(
    state: _State,
    cycles: Lists,
    ranking: np.ndarray,
    done: int,
    births: np.ndarray,
    kept: np.ndarray,
    meter: np.ndarray,
) -> tuple[int, bool]:
    """Return how much of `ranking` is done, and whether a full pool is what stopped the work."""
    return _fill_from(state, cycles, ranking, done, births, kept, meter)


@step
def _fill_from(
    state: _State,
    cycles: Lists,
    ranking: np.ndarray,
    done: int,
    births: np.ndarray,
    kept: np.ndarray,
    meter: np.ndarray,
) -> tuple[int, bool]:
    meter[TOTAL] = len(ranking)
    for place in range(done, len(ranking)):
        meter[DONE] = place
        if state.counts[REPLACED] == len(state.sums) or spend(meter, 20):
            break
        begin, end = cycles.starts[ranking[place]], cycles.starts[ranking[place] + 1]
        is_zero = True  # as most are in a dense network, since each of their cliques is
        for entry in range(begin, end):
            clique = np.uint32(cycles.items[np.uint64(entry)])
            if _may_be_outdated(state, clique) and not _update(state, clique, meter):
                return place, True
            is_zero &= state.sums[clique, SIZE] == 0
        if is_zero:
            continue
        size = _add_up(state, cycles.items, begin, end, meter)
        if state.counts[USED] + size > len(state.pool):
            return place, True
        if size:
            kept[state.counts[REPLACED]] = ranking[place]
            _end_generator(state, size, births)
    return len(ranking), False


@kernel
def _update_all(state: _State, cliques: np.ndarray, meter: np.ndarray) -> bool:
    """Bring the sums of these cliques up to date. Return False if the pool is full."""
    for clique in cliques:
        if _may_be_outdated(state, clique) and not _update(state, clique, meter):
            return False
    return True


@kernel
def _classes(state: _State, cycles: Lists, meter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The generators in each cycle's class, as the two arrays of a `Lists`."""
    starts, members = np.zeros(len(cycles.starts), np.int64), [np.int32(0)][:0]
    for cycle in range(len(starts) - 1):
        size = _add_up(state, cycles.items, cycles.starts[cycle], cycles.starts[cycle + 1], meter)
        for index in range(size):
            members.append(state.met[index])
        starts[cycle + 1] = len(members)
    return starts, np.array(members, np.int32)


@step
def _end_generator(state: _State, size: int, births: np.ndarray) -> None:
    """Replace one of the first `size` generators in `met` with the sum of the others."""
    met, chosen = state.met, 0
    for index in range(1, size):
        if len(births):
            is_better = births[met[index]] > births[met[chosen]]
        else:
            is_better = state.sums[met[index], USES] < state.sums[met[chosen], USES]
        if is_better:
            chosen = index
    generator, met[chosen] = met[chosen], met[size - 1]
    for index in range(size - 1):
        uses = np.int64(state.sums[met[index], USES]) + state.sums[generator, USES]
        state.sums[met[index], USES] = min(uses, 1 << 30)
    _replace(state, generator, size - 1)


@step
def _replace(state: _State, clique: int, size: int) -> None:
    _write_sum(state, clique, size)
    state.replaced[state.counts[REPLACED]] = clique
    state.counts[REPLACED] += 1


@inlined
def _write_sum(state: _State, clique: int, size: int) -> None:
    """Make the first `size` cliques in `met` a clique's sum, in the old one's place if they fit."""
    if size > state.sums[clique, SIZE]:
        state.sums[clique, BEGIN] = state.counts[USED]
        state.counts[USED] += size
    state.sums[clique, SIZE] = size
    for index in range(size):
        state.pool[state.sums[clique, BEGIN] + index] = state.met[index]


@inlined
def _may_be_outdated(state: _State, clique: int) -> bool:
    return state.sums[clique, SIZE] > 0 and state.sums[clique, CHECKED] != state.counts[REPLACED]


@inlined
def _update(state: _State, start: int, meter: np.ndarray) -> bool:
    """Make a clique's sum hold only generators, depth first. Return False if the pool is full."""
    stack, depth = state.stack, 0
    stack[0, 0], stack[0, 1] = start, 0
    while depth >= 0:
        clique, resumed = stack[depth, 0], stack[depth, 1]
        begin, size = state.sums[clique, BEGIN], state.sums[clique, SIZE]
        index, is_outdated = resumed, resumed > 0
        while index < size and not _may_be_outdated(state, state.pool[begin + index]):
            is_outdated |= state.sums[state.pool[begin + index], SIZE] != GENERATOR
            index += 1
        spend(meter, 10 + 2 * (index - resumed))
        if index < size:
            stack[depth, 1] = index + 1
            depth += 1
            stack[depth, 0], stack[depth, 1] = state.pool[begin + index], 0
            continue
        if is_outdated:
            size = _add_up(state, state.pool, begin, begin + size, meter)
            if state.counts[USED] + size > len(state.pool):
                return False
            _write_sum(state, clique, size)
        state.sums[clique, CHECKED] = state.counts[REPLACED]
        depth -= 1
    return True


@inlined
def _add_up(state: _State, cliques: np.ndarray, begin: int, end: int, meter: np.ndarray) -> int:
    """Put the class of some cliques, whose sums are up to date, in `met`, and return its size."""
    count = 0
    for place in range(begin, end):
        clique = cliques[place]
        first, size = state.sums[clique, BEGIN], state.sums[clique, SIZE]
        if size == GENERATOR:
            count = _meet(state, clique, count)
        for entry in range(first, first + size):
            count = _meet(state, state.pool[np.uint64(entry)], count)
    spend(meter, 5 * count)
    size = 0
    for index in range(count):
        generator = np.uint32(state.met[index])
        state.met[np.uint64(size)] = generator
        size += state.odd[generator] >> 1
        state.odd[generator] = 0
    return size


@inlined
def _meet(state: _State, generator: int, count: int) -> int:
    before = state.odd[np.uint32(generator)]
    state.met[np.uint64(count)], state.odd[np.uint32(generator)] = generator, (before | 1) ^ 2
    return count + (before == 0)
