"""The spanning-tree method of "Complete cavity map of the C. elegans connectome", corrected."""

import numpy as np

from bouton.analytics.topology.cavities.classes import Classes
from bouton.analytics.topology.cavities.level import Level, Lists
from bouton.analytics.topology.cavities.trees import Trees
from bouton.analytics.topology.effort import Effort


def spanning_tree_basis(level: Level, classes: Classes, effort: Effort) -> list[np.ndarray]:
    """Hollow out each cycle of the heaviest spanning tree, and choose greedily among them."""
    stage, trees = f"Hollowing out order {level.order}", Trees(level, effort)
    effort.show(stage)
    closed = trees.cycles(np.argsort(-level.weight, kind="stable").astype(np.int32))
    holes, seen = np.flatnonzero(classes.is_hole(closed)), set[bytes]()
    hollow: list[np.ndarray] = []
    for done, cycle in enumerate(closed.pick(holes)):
        effort.show(stage, done, len(holes))
        hollow += _hollow_out(cycle, trees, classes, seen)
    found = Lists.of(hollow)
    return found.pick(classes.independent(found, level.ranking(found), effort))


def _hollow_out(
    cycle: np.ndarray, trees: Trees, classes: Classes, seen: set[bytes]
) -> list[np.ndarray]:
    """Cycles that span the class of `cycle`, with those already made from the node sets `seen`.

    A cycle is hollow when its nodes induce no further clique. One that cannot be made so, because
    its nodes lead back to themselves, is kept as it is.
    """
    level, waiting, hollow = trees.level, [cycle], []
    while waiting:
        cycle = waiting.pop()
        nodes = trees.nodes(cycle)
        if nodes.tobytes() in seen:
            continue
        seen.add(nodes.tobytes())
        induced = trees.induced(nodes)
        if len(induced) == len(cycle):
            hollow.append(cycle)
            continue
        # The tree that made this cycle would make it again, so the cycle's own cliques come last.
        inner = trees.cycles(induced[np.lexsort((-level.weight[induced], np.isin(induced, cycle)))])
        basis = inner.pick(classes.independent(inner, level.ranking(inner), trees.effort))
        if len(basis) == 1:
            basis = [trees.shorten(cycle), *basis]
        for each in basis:
            (waiting if len(trees.nodes(each)) < len(nodes) else hollow).append(each)
    return hollow
