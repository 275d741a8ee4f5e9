"""Random networks with the same degrees, by swapping the ends of edges (Maslov and Sneppen)."""

import numpy as np

from bouton.analytics.compiled import kernel, step

SWEEPS = 20
"""The swaps tried for each edge."""


def swapped(
    size: int,
    edges: np.ndarray,
    random: np.random.Generator,
    *,
    directed: bool,
    kinds: np.ndarray | None = None,
    loops: bool = False,
) -> np.ndarray:
    """Edges with which each node keeps its degree, or its in- and out-degree.

    An arc keeps its row and its first node. It trades only with arcs of the same one of `kinds`,
    and becomes a loop only if `loops` allows. A swap that is refused, as is one that would repeat
    an edge, still counts as tried, so that the walk favours no network over another.
    """
    count = len(edges)
    # Each edge has two stubs. Arcs join a node's outputs to inputs numbered from `size`, so the
    # stubs of outputs come first.
    ends = (edges + np.array([0, size if directed else 0])).ravel()
    by_node = np.argsort(ends, kind="stable")
    owner, place = ends[by_node], np.argsort(by_node)
    partner = place[by_node ^ 1]
    starts = np.searchsorted(owner, np.arange(2 * size + 1))
    across = owner[partner].astype(np.uint32)
    if kinds is None:
        groups = [np.arange(count if directed else 2 * count)]
    else:
        groups = [place[::2][kinds == kind] for kind in np.unique(kinds)]
    for group in groups * SWEEPS if count else ():
        stubs = random.choice(group, (len(group) if directed else count, 2))
        _swap(stubs, starts, owner, partner, across, 0 if loops else size)
    if directed:
        return np.column_stack([edges[:, 0], across[place[::2]] - size])
    return np.column_stack([owner, across])[owner < across]


@kernel
def _swap(
    stubs: np.ndarray,
    starts: np.ndarray,
    owner: np.ndarray,
    partner: np.ndarray,
    across: np.ndarray,
    twin: int,
) -> None:
    """Turn the edges a–b and c–d at each pair of stubs into a–d and c–b.

    No node is joined to itself, or to the one `twin` after it.
    """
    for index in range(len(stubs)):
        one, other = stubs[index, 0], stubs[index, 1]
        a, b, c, d = owner[one], np.int64(across[one]), owner[other], np.int64(across[other])
        if a == d or a + twin == d or c == b or c + twin == b:
            continue
        if _joined(starts, across, a, d) or _joined(starts, across, c, b):
            continue
        _exchange(one, other, owner, partner, across)


@step
def _joined(starts: np.ndarray, across: np.ndarray, one: int, other: int) -> bool:
    if starts[one + 1] - starts[one] > starts[other + 1] - starts[other]:
        one, other = other, one
    found = False
    for stub in range(starts[one], starts[one + 1]):
        found |= across[np.uint64(stub)] == np.uint32(other)
    return found


@step
def _exchange(
    one: int, other: int, owner: np.ndarray, partner: np.ndarray, across: np.ndarray
) -> None:
    partner[one], partner[other] = partner[other], partner[one]
    for stub in (one, other):
        partner[partner[stub]] = stub
        across[stub], across[partner[stub]] = owner[partner[stub]], owner[stub]
