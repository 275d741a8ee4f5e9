"""The shortest basis of order 1: a greedy choice among Horton's candidates, which is exact.

A brain has too many candidates to hold. So each pass shortlists the best, one for each class, and
fills those that are independent. Most of the others then bound, and the next pass skips them.
"""

import numpy as np

from bouton.analytics.topology.cavities.level import Level, Lists
from bouton.analytics.topology.cavities.rings.candidates import find_candidates
from bouton.analytics.topology.cavities.rings.closing import NEVER, close_rings
from bouton.analytics.topology.cavities.rings.neighbours import Neighbours
from bouton.analytics.topology.cavities.shortlist import Shortlist
from bouton.analytics.topology.cavities.sparse_classes import SparseClasses
from bouton.analytics.topology.effort import UNLIMITED, Effort

BATCH = 1 << 23
"""The edges of all the candidates that are held at once."""


def shortest_rings(
    level: Level, classes: SparseClasses, steps: int, effort: Effort
) -> tuple[Lists, int]:
    """A basis, and a lower bound on the total length of every basis.

    If `steps` are enough, the basis is the shortest and then the heaviest. If not, it starts as
    that one does, and the holes that are left get rings that are quick to find.
    """
    basis: list[Lists] = []
    least = 4
    effort.allow(steps)
    while classes.rank and not effort.is_spent:
        effort.show(f"Searching order 1, length {least}")
        most = least + (least - 4) // 2
        shortlist = Shortlist.empty(max(2, min(BATCH // most, 16 * classes.rank + 1000)), most)
        labels = classes.cocycle()
        find_candidates(
            level.node_count, level.nodes, level.weight, labels, least, shortlist, effort
        )
        rings = shortlist.cycles()
        kept, _ = classes.fill(rings, np.arange(rings.number), effort)
        basis.append(rings.take(kept))
        if shortlist.is_complete and not effort.is_spent:
            least = most + 1
    bound = sum(len(rings.items) for rings in basis) + least * classes.rank
    effort.allow(UNLIMITED)
    return Lists.joined([*basis, *_quick_rings(level, classes, least, effort)]), bound


def _quick_rings(level: Level, classes: SparseClasses, longest: int, effort: Effort) -> list[Lists]:
    """Close each generator with edges that count as 0, which gives a ring of just its class.

    The generator then counts as 0 too. Longer rings are allowed when few shorter ones are found.
    """
    if not classes.rank:
        return []
    neighbours, basis = Neighbours.of(level.nodes, level.node_count), []
    while classes.rank:
        effort.show(f"Closing rings of length {longest}")
        generators = classes.generators
        generators = generators[np.argsort(-level.weight[generators], kind="stable")]
        arrivals = np.where(classes.cocycle() == 0, 0, NEVER)
        closed, rings = effort.run(
            close_rings, neighbours, level.nodes, arrivals, generators, longest
        )
        classes.drop(closed)
        basis.append(rings)
        if 20 * len(closed) < len(generators):
            longest += 1 + (longest - 4) // 4
    return basis
