"""Random networks with the same degrees, by swapping the ends of edges (Maslov and Sneppen)."""

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.network import Network, directed

SWEEPS = 20
"""The swaps tried for each edge."""


def rewired(network: Network, random: np.random.Generator) -> Network:
    """A network in which each node keeps its degree, or its in- and out-degree. Weights become 1.

    A swap that would make a loop or a repeated edge still counts as tried, so that the walk favours
    no network over another.
    """
    size, count = network.size, len(network.edges)
    # Each edge has two stubs. Arcs join a node's outputs to inputs numbered from `size`, so the
    # stubs of outputs come first.
    ends = network.edges + np.array([0, size if network.is_directed else 0])
    by_node = np.argsort(ends.ravel(), kind="stable")
    owner, place = ends.ravel()[by_node], np.argsort(by_node)
    partner = place[by_node ^ 1]
    starts = np.searchsorted(owner, np.arange(2 * size + 1))
    across = owner[partner].astype(np.uint32)
    for _ in range(SWEEPS if count else 0):
        stubs = random.integers(count if network.is_directed else 2 * count, size=(count, 2))
        _swap(stubs, starts, owner, partner, across, size)
    forward = owner < across
    arcs = directed(size, owner[forward], across[forward] % max(size, 1))
    return arcs if network.is_directed else arcs.without_direction()


@kernel
def _swap(
    stubs: np.ndarray,
    starts: np.ndarray,
    owner: np.ndarray,
    partner: np.ndarray,
    across: np.ndarray,
    size: int,
) -> None:
    """Turn the edges a–b and c–d at each pair of stubs into a–d and c–b."""
    for index in range(len(stubs)):
        one, other = stubs[index, 0], stubs[index, 1]
        a, b, c, d = owner[one], np.int64(across[one]), owner[other], np.int64(across[other])
        if a == d or a + size == d or c == b or c + size == b:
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
