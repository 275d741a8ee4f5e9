"""A discrete Morse matching that pairs off nearly every clique without listing any.

A branch of the tree has held nodes (its path) and candidates (later nodes adjacent to them all).
One candidate is its pivot. Each candidate that is not adjacent to the pivot starts a child, and is
no longer a candidate of the children after it. A clique that enters no child is adjacent to the
pivot throughout, so it pairs with the same clique with or without the pivot. Only a branch with
no candidates is left over: its held nodes are a critical clique. A matching made by such a decision
tree has no cycle (Forman 2000), so the critical cliques alone have the complex's homology.
"""

from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.topology.adjacency import Adjacency
from bouton.analytics.topology.effort import Effort, OutOfSpaceError, spend
from bouton.analytics.topology.neighbourhoods import (
    best_connected,
    holds,
    load_link,
    narrow,
    next_bit,
    overlap,
    remove,
    scratch,
)
from bouton.memory import memory_budget

PIVOT, FIRST, END, PARENT, FINISHED, ORDER = range(6)
_BYTES_A_BRANCH = 200
"""A branch itself takes 28. The rest is room for its boundary and the reduction."""


class Tree(NamedTuple):
    """Branch v is the root for the cliques whose first node is v."""

    nodes: np.ndarray
    """The node that each branch holds beyond its parent's."""
    branches: np.ndarray
    """A row a branch. Its children are the rows from FIRST to END. PIVOT is a node, or −1 − i for
    the i-th critical clique of its ORDER. FINISHED numbers branches, children before parents."""

    def critical(self) -> list[np.ndarray]:
        """For each order up to the last that has any, the branches of its critical cliques."""
        found = np.flatnonzero(self.branches[:, PIVOT] < 0)
        orders = self.branches[found, ORDER]
        ends = np.cumsum(np.bincount(orders, minlength=1))
        ranked = np.empty_like(found)
        ranked[np.append(0, ends)[orders] - 1 - self.branches[found, PIVOT]] = found
        return np.split(ranked, ends[:-1])


def match(graph: Adjacency, top: int, effort: Effort) -> Tree:
    """The tree for the cliques up to order `top`, sized before its memory is taken."""
    limit = min(memory_budget() // _BYTES_A_BRANCH, 2**31 - 1)
    room = max(min(len(graph.nodes) + 2 * len(graph.targets), limit), len(graph.nodes))
    tree, size = _attempt(graph, top, room, room, effort)
    if size > room:
        size = _size(graph, top, limit, effort)
        tree, _ = _attempt(graph, top, size, size, effort)
    return Tree(tree.nodes[:size], tree.branches[:size])


def _size(graph: Adjacency, top: int, limit: int, effort: Effort) -> int:
    """Count the branches an order at a time, so that the first order past `limit` ends it."""
    size = len(graph.nodes)
    for order in range(1, top + 1):
        before, size = size, _attempt(graph, order, 0, limit, effort)[1]
        if size > limit:
            reason = f"Up to order {order}, over {limit:,} cliques remain after pairing them off"
            raise OutOfSpaceError(reason, order - 1)
        if size == before:
            break
    return size


def _attempt(graph: Adjacency, top: int, room: int, limit: int, effort: Effort) -> tuple[Tree, int]:
    tree = Tree(np.empty(room, np.int32), np.empty((room, 6), np.int32))
    arguments = *graph[:2], *scratch(graph), top, graph.widest, limit, *tree
    return tree, effort.call("Pairing cliques off", _grow, *arguments)


@kernel
def _grow(
    starts: np.ndarray,
    targets: np.ndarray,
    local: np.ndarray,
    link: np.ndarray,
    sets: np.ndarray,
    top: int,
    widest: int,
    limit: int,
    nodes: np.ndarray,
    branches: np.ndarray,
    meter: np.ndarray,
) -> int:
    """Return the number of branches, or stop once it is past `limit`. Keep those that have room."""
    depths = min(top, widest) + 1
    waiting = np.empty((depths, widest), np.int64)  # each depth's children that are still to come
    left, path, cursor = (
        np.empty(depths, np.int64),
        np.empty(depths, np.int64),
        np.empty(depths, np.int64),
    )
    criticals = np.zeros(depths, np.int64)
    total, finished = len(starts) - 1, 0
    for root in range(len(starts) - 1):
        words = load_link(starts, targets, root, True, local, link, sets, meter)
        first, size = starts[root], starts[root + 1] - starts[root]
        path[0], depth, parent, held = root, 0, -1, root
        while depth >= 0:
            if spend(meter, 30 + 4 * size * words) or total > limit:
                return total
            row, children, pivot = depth * words, 0, 0
            if not size:
                pivot = -1 - criticals[depth]
                criticals[depth] += 1
            elif depth < top:
                pivot = best_connected(sets, row, link, words)[0]
                remove(sets, row, pivot)
                node = -1
                for _ in range(size - 1):
                    node = next_bit(sets, row, words, node + 1)
                    waiting[depth, children] = node
                    children += not holds(link, pivot * words, node)
                pivot = targets[first + pivot]
            branch = path[depth]
            if branch < len(nodes):
                branches[branch, PIVOT], branches[branch, ORDER] = pivot, depth
                branches[branch, FIRST], branches[branch, END] = total, total + children
                branches[branch, PARENT], nodes[branch] = parent, held
            left[depth], cursor[depth] = children, total
            total += children
            if not len(nodes) and depth + 1 == top:  # only counting, and these have no children
                left[depth] = 0

            while depth >= 0 and not left[depth]:
                if path[depth] < len(nodes):
                    branches[path[depth], FINISHED] = finished
                finished += 1
                depth -= 1
            if depth >= 0:
                # Taking the least connected child first leaves the fewest critical cliques.
                row, chosen, fewest = depth * words, 0, widest
                spend(meter, 2 * left[depth] * words)
                for index in range(left[depth]):
                    degree = overlap(sets, row, link, waiting[depth, index], words)
                    if degree < fewest:
                        chosen, fewest = index, degree
                        if degree == 0:
                            break
                node = waiting[depth, chosen]
                left[depth] -= 1
                waiting[depth, chosen] = waiting[depth, left[depth]]
                size = narrow(sets, row, link, node, words)
                remove(sets, row, node)
                parent, path[depth + 1] = path[depth], cursor[depth]
                held = targets[first + node]
                cursor[depth] += 1
                depth += 1
    return total
