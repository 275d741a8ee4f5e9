"""The search that counts undirected cliques, by pivoting (Jain and Seshadhri 2020).

Each leaf of the search has some held nodes and some optional ones, and stands for every clique made
of all the held nodes and any of the optional ones. Each clique belongs to exactly one leaf.

Where a branch has room for only two more nodes, its candidates are taken as a clique, and the pairs
that are not joined are subtracted. That spares the search its two widest levels.
"""

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.effort import spend
from bouton.analytics.topology.neighbourhoods import (
    best_connected,
    holds,
    load_link,
    narrow,
    next_bit,
    overlap,
    remove,
)


@kernel
def visit_leaves(
    starts: np.ndarray,
    targets: np.ndarray,
    local: np.ndarray,
    link: np.ndarray,
    sets: np.ndarray,
    stride: int,
    most: int,
    tally: np.ndarray,
    binomials: np.ndarray,
    members: np.ndarray,
    listed: np.ndarray,
    meter: np.ndarray,
) -> None:
    """Count leaves in `tally[held, optional]`, rightly for cliques of up to `most` nodes.

    Only cliques that start at one node in every `stride` are taken.
    If `members` has rows, add to it the cliques that hold each node. If `listed` has rows, fill it
    with the cliques of exactly `most` nodes, and skip the leaves that have none.
    """
    deepest = tally.shape[1]
    held, optional = np.empty(deepest, np.int64), np.empty(deepest, np.int64)
    pivots, cursor = np.empty(deepest, np.int64), np.empty(deepest, np.int64)
    held_at, choice = np.empty(deepest, np.int64), np.empty(deepest, np.int64)
    least, written = (most if len(listed) else 0), 0
    only_counting, digits = len(members) + len(listed) == 0, members.shape[1] // most
    last = members.shape[1] - digits  # the lowest digit of the highest order
    for root in range(0, len(starts) - 1, stride):
        words = load_link(starts, targets, root, True, local, link, sets, meter)
        first, size = starts[root], starts[root + 1] - starts[root]
        held[0], holding, depth = root, 1, 0
        while depth >= 0:
            # The path has depth + 1 nodes, and the `size` candidates are adjacent to them all.
            if spend(meter, 20 + 2 * size * words):
                return
            row, free = depth * words, depth + 1 - holding
            if depth + 1 + size >= least:
                pivot, degrees = -1, size * (size - 1)
                if holding + 1 < most and size > 1:
                    pivot, degrees = best_connected(sets, row, link, words)
                missing = (size * (size - 1) - degrees) >> 1
                if missing and degrees < 6 and only_counting:  # too few edges for a triangle
                    tally[holding, free] += 1
                    tally[holding + 1, free] += size
                    tally[holding + 2, free] += degrees >> 1
                elif missing and (holding + 2 < most or len(listed)):
                    pivots[depth], cursor[depth], held_at[depth] = pivot, 0, holding
                    optional[free] = targets[first + pivot]
                    size = narrow(sets, row, link, pivot, words)
                    remove(sets, row, pivot)
                    depth += 1
                    continue
                else:
                    tally[holding, free + size] += 1
                    tally[most, 0] -= missing
                    node = -1
                    for index in range(free, free if only_counting else free + size):
                        node = next_bit(sets, row, words, node + 1)
                        optional[index] = targets[first + node]
                        if missing:
                            joined = overlap(sets, row, link, node, words)
                            members[optional[index], last] -= size - 1 - joined
                    if len(members):
                        for index in range(holding):
                            members[held[index], last] -= missing
                        _credit(held, holding, optional, free + size, digits, binomials, members)
                    elif len(listed):
                        written = _list(
                            held, holding, optional, free + size, choice, listed, written
                        )
            # Go back to the nearest branch that has a non-neighbour of its pivot left to hold.
            depth -= 1
            while depth >= 0:
                row = depth * words
                node = next_bit(sets, row, words, cursor[depth])
                while node >= 0 and holds(link, pivots[depth] * words, node):
                    node = next_bit(sets, row, words, node + 1)
                if node >= 0:
                    cursor[depth], holding = node, held_at[depth] + 1
                    held[holding - 1] = targets[first + node]
                    size = narrow(sets, row, link, node, words)
                    remove(sets, row, node)
                    depth += 1
                    break
                depth -= 1


@step
def _credit(
    held: np.ndarray,
    holding: int,
    optional: np.ndarray,
    free: int,
    digits: int,
    binomials: np.ndarray,
    members: np.ndarray,
) -> None:
    """Add a leaf's cliques to its nodes' rows. A count is `digits` columns, added without carry."""
    for index in range(holding + free):
        is_optional = int(index >= holding)
        node = optional[index - holding] if is_optional else held[index]
        start, others = (holding - 1 + is_optional) * digits, free - is_optional
        row, terms = members[node, start:], binomials[others, : (others + 1) * digits]
        for column in range(min(len(row), len(terms))):
            row[column] += terms[column]


@step
def _list(
    held: np.ndarray,
    holding: int,
    optional: np.ndarray,
    free: int,
    choice: np.ndarray,
    listed: np.ndarray,
    written: int,
) -> int:
    """Write a leaf's cliques from row `written` on, and return the next row."""
    wanted = listed.shape[1] - holding
    for index in range(wanted):
        choice[index] = index
    while True:
        for index in range(holding):
            listed[written, index] = held[index]
        for index in range(wanted):
            listed[written, holding + index] = optional[choice[index]]
        written += 1
        moved = wanted - 1
        while moved >= 0 and choice[moved] == free - wanted + moved:
            moved -= 1
        if moved < 0:
            return written
        choice[moved] += 1
        for index in range(moved + 1, wanted):
            choice[index] = choice[index - 1] + 1
