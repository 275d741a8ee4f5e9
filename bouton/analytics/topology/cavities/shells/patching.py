"""A short odd cycle without proof, for when the exhaustive search would take too long."""

from collections.abc import Iterator

import numpy as np

from bouton.analytics.topology.cavities.level import Lists
from bouton.analytics.topology.cavities.trees import Trees

EXTRA_NODES = 12
"""How many nodes around a cycle a patch may use."""

REACH, MOST_NODES = 6, 100
"""A new start may look among this many times the nodes of the cycle in hand, up to a limit."""

RESTART = 10
"""Start from a new cycle after this many tries that gain nothing."""


def short_cycle(
    trees: Trees,
    odd: np.ndarray,
    start: np.ndarray,
    bound: int,
    patience: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Patch cycles that meet `odd` oddly, until `patience` tries in a row give no shorter one."""

    def cost(cycle: np.ndarray) -> tuple[int, int]:
        return len(cycle), -trees.level.weight[cycle].sum()

    def fresh(otherwise: np.ndarray) -> np.ndarray:
        return next(
            _grown(trees, odd, min(REACH * len(trees.nodes(otherwise)), MOST_NODES), random),
            otherwise,
        )

    best = cycle = min(start, fresh(start), key=cost)
    idle = stuck = 0
    while idle < patience and len(best) > bound:
        if stuck == RESTART:
            cycle, stuck = fresh(best), 0
        other = _patched(trees, odd, cycle, random)
        stuck = 0 if len(other) < len(cycle) else stuck + 1
        cycle = min(other, cycle, key=len)
        idle = 0 if len(cycle) < len(best) else idle + 1
        best = min(best, cycle, key=cost)
    return best


def _grown(
    trees: Trees, odd: np.ndarray, most: int, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Odd cycles from ever larger sets of up to `most` nodes, grown from the cocycle's cliques."""
    level, seeds = trees.level, np.flatnonzero(odd.view(np.bool_))
    size, most = 2 * level.order + 1, min(most, level.node_count)
    while size < most:
        size = min(size * 5 // 4 + 2, most)
        nodes, favour = level.nodes[random.choice(seeds)], random.uniform(1, 3, level.node_count)
        cycles = trees.cycles(trees.around(nodes, size, favour))
        if len(cycles.items):
            yield from best_odd(trees, cycles, level.ranking(cycles), odd)


def best_odd(trees: Trees, cycles: Lists, ranking: np.ndarray, odd: np.ndarray) -> list[np.ndarray]:
    """The first cycle of `ranking` that meets `odd` oddly, shortened, if there is one."""
    first = ranking[cycles.sums(odd)[ranking] & 1 > 0][:1]
    return [trees.shorten(cycle) for cycle in cycles.pick(first)]


def _patched(
    trees: Trees, odd: np.ndarray, cycle: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The shortest other odd cycle that one random spanning tree offers.

    A tree that starts with the cycle's own cliques closes cycles that run along it. Each of those
    is odd itself, or is a patch that can be added to the cycle.
    """
    level, nodes = trees.level, trees.nodes(cycle)
    size = min(len(nodes) + EXTRA_NODES, level.node_count)
    near = trees.around(random.permutation(nodes), size, random.random(level.node_count))
    own = np.zeros(len(odd), np.uint8)
    own[cycle] = 1
    cycles = trees.cycles(np.concatenate([random.permutation(cycle), near[own[near] == 0]]))
    lengths, overlap, is_odd = np.diff(cycles.starts), cycles.sums(own), cycles.sums(odd) & 1 > 0
    outcome = np.where(is_odd, lengths, len(cycle) + lengths - 2 * overlap).astype(np.float64)
    outcome[overlap == len(cycle)] = np.inf
    choice = np.argmin(outcome + random.random(len(outcome)))
    (other,) = cycles.pick(np.array([choice]))
    return trees.shorten(other if is_odd[choice] else np.setxor1d(cycle, other, True))
