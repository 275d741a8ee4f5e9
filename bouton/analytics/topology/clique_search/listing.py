"""Lists of an undirected network's cliques, heaviest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.topology.adjacency import find, from_edges
from bouton.analytics.topology.clique_search import maximal
from bouton.analytics.topology.clique_search.counts import counts_by_order, of_order
from bouton.analytics.topology.effort import Effort, OutOfSpaceError
from bouton.analytics.topology.limits import QUICK_STEPS, check_order, within_memory
from bouton.analytics.topology.network import Network
from bouton.errors import InputError
from bouton.memory import memory_budget

QUICK = 10_000_000
"""The most cliques that are listed unasked, if not all of them fit."""


@dataclass(frozen=True)
class CliqueList:
    """Heaviest first; of equal weight, the higher order first, and then by their nodes."""

    nodes: np.ndarray
    """A row a clique, int32: its nodes rising, then −1 to the end of the row."""
    orders: np.ndarray
    weights: np.ndarray
    """Each clique's sum of edge weights."""

    def __len__(self) -> int:
        return len(self.nodes)

    def __iter__(self) -> Iterator[list[int]]:
        return (row[row >= 0].tolist() for row in self.nodes)

    def __getitem__(self, rows: slice) -> "CliqueList":
        return CliqueList(self.nodes[rows], self.orders[rows], self.weights[rows])


def cliques(
    network: Network, order: int | None = None, *, max_order: int | None = None
) -> CliqueList:
    """List cliques. Raises `TooLargeError` first if they would not fit in memory.

    Parameters
    ----------
    network
        A network from `undirected`.
    order
        Only this order. By default, all.
    max_order
        With no `order`, only the orders up to this one.

    Returns
    -------
    CliqueList
        The heaviest first.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> triangle_with_tail = undirected(4, [0, 0, 1, 2], [1, 2, 2, 3], [1, 1, 1, 5])
    >>> list(cliques(triangle_with_tail))[:2]
    [[2, 3], [0, 1, 2]]
    """
    _check(network, order)
    check_order(max_order)

    def check(candidate: Network, effort: Effort) -> dict[int, int]:
        return _fitting(candidate, order, max_order, effort)

    def work(effort: Effort) -> CliqueList:
        counts = check(network, effort)
        nodes = np.full((sum(counts.values()), max(counts, default=0) + 1), -1, np.int32)
        start = 0
        for each, number in counts.items():
            nodes[start : start + number, : each + 1] = of_order(network, each, number, effort)
            start += number
        return _ranked(network, nodes)

    return within_memory(network, work, check, "--order")


def maximal_cliques(network: Network, order: int | None = None) -> CliqueList:
    """List the cliques that no larger one contains.

    Parameters
    ----------
    network
        A network from `undirected`.
    order
        Only this order. By default, all.

    Returns
    -------
    CliqueList
        The heaviest first.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> triangle_with_tail = undirected(4, [0, 0, 1, 2], [1, 2, 2, 3], [1, 1, 1, 5])
    >>> list(maximal_cliques(triangle_with_tail))
    [[2, 3], [0, 1, 2]]
    """
    _check(network, order)

    def check(candidate: Network, effort: Effort) -> list[int]:
        nowhere = np.empty((0, 0), np.int32)
        counts = maximal.search(candidate.forward, order, _most, nowhere, effort)
        if sum(counts) > _most(len(counts) - 1):
            raise OutOfSpaceError(f"There are at least {sum(counts):,} maximal cliques to list")
        return counts

    def work(effort: Effort) -> CliqueList:
        counts = check(network, effort)
        nodes = np.full((sum(counts), max(len(counts), 1)), -1, np.int32)
        maximal.search(network.forward, order, _most, nodes, effort)
        return _ranked(network, np.append(network.forward.nodes, np.int32(-1))[nodes])

    return within_memory(network, work, check, "--order")


def _check(network: Network, order: int | None) -> None:
    check_order(order)
    if network.is_directed:
        raise InputError("This lists undirected cliques. `flag_complex` lists directed ones.")


def _most(order: int) -> int:
    """How many cliques of up to this order fit, with their table of names."""
    return memory_budget() // (40 * (order + 1) + 80)


def highest_to_list(counts: list[int], are_all: bool) -> int | None:
    """The last order to list if none was asked for, or None if all of them fit in memory."""
    if are_all and sum(counts) <= _most(len(counts) - 1):
        return None
    totals = enumerate(accumulate(counts))
    return max((order for order, n in totals if n <= min(QUICK, _most(order))), default=0)


def _fitting(
    network: Network, order: int | None, max_order: int | None, effort: Effort
) -> dict[int, int]:
    """The number of each order to list, if that many fit.

    Where counting is slow and a lower order already does not fit, the count stops there.
    """
    for counts, finished in counts_by_order(
        network, max_order if order is None else order, effort, QUICK_STEPS
    ):
        fits = next((each for each, n in enumerate(counts) if n > _most(each)), len(counts)) - 1
        wanted = {each: number for each, number in enumerate(counts) if order in (None, each)}
        total = sum(wanted.values())
        if total > _most(max(wanted, default=0)):
            which = f"of order {order}" if order is not None else f"up to order {len(counts) - 1}"
            raise OutOfSpaceError(f"There are {total:,} cliques {which} to list", fits)
        if not finished and fits < len(counts) - 1:
            raise OutOfSpaceError(
                f"Order {order} lies beyond {counts[-1]:,} cliques of order {len(counts) - 1}", fits
            )
    return wanted


def _ranked(network: Network, nodes: np.ndarray) -> CliqueList:
    orders = np.count_nonzero(nodes >= 0, axis=1) - 1
    weights = np.zeros(len(nodes))
    _weigh(*from_edges(network.size, network.edges)[:2], network.weight, nodes, orders, weights)
    nodes.view(np.uint32).sort(axis=1)  # so that −1 stays last
    # Sorting takes a pass for each key, so each key holds as many columns as it can.
    base, keys = network.size + 1, []
    columns = 63 // base.bit_length()
    for start in range(0, nodes.shape[1], columns):
        part = nodes[:, start : start + columns]
        keys.append(part @ base ** np.arange(part.shape[1])[::-1])
    rank = np.lexsort((*keys[::-1], -orders, -weights))
    return CliqueList(nodes[rank], orders[rank], weights[rank])


@kernel
def _weigh(
    starts: np.ndarray,
    targets: np.ndarray,
    weight: np.ndarray,
    nodes: np.ndarray,
    orders: np.ndarray,
    weights: np.ndarray,
) -> None:
    """A search lists cliques that start alike together, so keep the weight of each beginning."""
    beginnings = np.zeros(nodes.shape[1])
    for clique in range(len(nodes)):
        shared = 0
        while (
            clique
            and shared < orders[clique]
            and nodes[clique, shared] == nodes[clique - 1, shared]
        ):
            shared += 1
        for last in range(max(shared, 1), orders[clique] + 1):
            total = beginnings[last - 1]
            for other in range(last):
                one, two = nodes[clique, other], nodes[clique, last]
                low = min(one, two)
                total += weight[find(targets, starts[low], starts[low + 1], max(one, two))]
            beginnings[last] = total
        weights[clique] = beginnings[orders[clique]]
