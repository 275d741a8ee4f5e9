"""How many cliques there are of each order, and how many of them hold each node."""

from collections.abc import Iterator
from contextlib import suppress
from math import comb

import numpy as np

from bouton.analytics.topology.clique_search.pivoting import visit_leaves
from bouton.analytics.topology.clique_search.sequences import visit_sequences
from bouton.analytics.topology.effort import LEFT, Effort, OutOfEffortError, doubled
from bouton.analytics.topology.neighbourhoods import scratch
from bouton.analytics.topology.network import Network

_NO_ROWS = np.empty((0, 0), np.int64)
_NO_CLIQUES = np.empty((0, 0), np.int32)
_DIGIT = 24
"""Bits in a digit of a long count. The other 39 take the carries of as many leaves."""
_SAMPLE = 32
"""A search from one node in this many shows what the whole search would cost."""


def count(network: Network, max_order: int | None, effort: Effort) -> list[int]:
    """The exact counts from order 0 to `max_order` or to the last that is not zero."""
    top = _highest(network, max_order)
    if top < 2:
        counts = [network.size, len(network.edges)][: top + 1]
    elif network.is_directed:
        counts = [network.size, len(network.edges), *_directed(network, top, effort)]
    else:
        tally = _leaves(network, top, effort)
        counts = [0] * (top + 1)
        held, optional = tally.nonzero()
        for nodes, free, leaves in zip(
            held.tolist(), optional.tolist(), tally[held, optional].tolist(), strict=True
        ):
            for chosen in range(min(free, top + 1 - nodes) + 1):
                counts[nodes - 1 + chosen] += leaves * comb(free, chosen)
    return [number for number in counts if number]


def count_within(network: Network, steps: int, effort: Effort) -> tuple[list[int], bool]:
    """The counts of all orders if about `steps` allow it, or else of as many as half that does.

    Also say whether they are all.
    """
    top = highest = _highest(network, None)
    if not _seems_within(network, top, steps, effort):
        top = 1
        while top < highest and _seems_within(network, top + 1, steps // 2, effort):
            top += 1
    while True:
        effort.allow(2 * steps)
        with suppress(OutOfEffortError):
            counts = count(network, top, effort)
            return counts, top == highest or len(counts) <= top
        top, steps = top // 2 or 1, steps // 2


def counts_by_order(
    network: Network, max_order: int | None, effort: Effort, leap: int
) -> Iterator[tuple[list[int], bool]]:
    """Yield ever longer counts, and whether they are all that `count` would give.

    All orders at once are tried first, for `leap` steps and some for each edge. Then each order
    takes a search of its own, so a caller can stop as soon as it has seen enough.
    """
    top, allowed = _highest(network, max_order), int(effort.meter[LEFT])
    leap, counts = min(leap + 300 * len(network.edges), allowed), None
    if _seems_within(network, top, 2 * leap, effort):
        effort.allow(leap)
        with suppress(OutOfEffortError):
            counts = count(network, top, effort)
    effort.allow(allowed)
    if counts is None:
        for order in range(1, top + 1):
            counts = count(network, order, effort)
            if order == top or len(counts) <= order:
                break
            yield counts, False
    yield counts or [], True


def _seems_within(network: Network, top: int, steps: int, effort: Effort) -> bool:
    """Whether counting to order `top` would take no more than `steps`, to judge from a sample."""
    effort.allow(steps // _SAMPLE)
    try:
        if top > 1:
            (_directed if network.is_directed else _leaves)(network, top, effort, stride=_SAMPLE)
    except OutOfEffortError:
        return False
    return True


def members(network: Network, counts: list[int], effort: Effort) -> np.ndarray:
    """A row a node and a column for each order of `counts`: int64, or Python integers past it."""
    orders = len(counts)
    if orders < 3 or network.is_directed:
        table = np.zeros((network.size, max(orders, 2)), np.int64)
        if orders > 2:
            _directed(network, orders - 1, effort, table)
        table[:, 0], table[:, 1] = 1, np.bincount(network.edges.ravel(), minlength=network.size)
        return table[:, :orders]
    # No leaf has more optional nodes than the widest list, nor more cliques than there are in all,
    # unless it takes every pair of them.
    largest, span = max(*counts, network.forward.widest**2), range(network.forward.widest + 1)
    exact = np.array([[min(comb(n, k), largest) for k in range(orders)] for n in span], object)
    shifts = [0] if largest < 2**63 else list(range(0, largest.bit_length(), _DIGIT))
    mask = -1 if largest < 2**63 else 2**_DIGIT - 1
    binomials = np.stack([exact >> shift & mask for shift in shifts], axis=2).astype(np.int64)
    digits = np.zeros((network.size, orders * len(shifts)), np.int64)
    _leaves(network, orders - 1, effort, binomials.reshape(len(span), -1), digits)
    digits = digits[np.argsort(network.forward.nodes)]
    if len(shifts) == 1:
        return digits
    values = np.array([1 << shift for shift in shifts], object)
    return digits.reshape(network.size, orders, -1).astype(object) @ values


def of_order(network: Network, order: int, number: int, effort: Effort) -> np.ndarray:
    """The `number` undirected cliques of one order, unsorted, with no others made on the way."""
    if order < 2:
        return network.edges if order else np.arange(network.size, dtype=np.int32)[:, None]
    listed = np.empty((number, order + 1), np.int32)
    if number:
        _leaves(network, order, effort, listed=listed)
    return network.forward.nodes[listed]


def _highest(network: Network, max_order: int | None) -> int:
    if max_order is not None and max_order < 2:
        return max_order
    widest = network.forward.widest
    return widest if max_order is None else min(max_order, widest)


def _leaves(
    network: Network,
    top: int,
    effort: Effort,
    binomials: np.ndarray = _NO_ROWS,
    digits: np.ndarray = _NO_ROWS,
    listed: np.ndarray = _NO_CLIQUES,
    stride: int = 1,
) -> np.ndarray:
    graph = network.forward
    room = scratch(graph)
    tally = np.zeros((top + 2, graph.widest + 2), np.int64)
    arguments = *graph[:2], *room, stride, top + 1, tally, binomials, digits, listed
    effort.call("Listing cliques" if len(listed) else "Counting cliques", visit_leaves, *arguments)
    return tally


def _directed(
    network: Network, top: int, effort: Effort, table: np.ndarray = _NO_ROWS, stride: int = 1
) -> list[int]:
    """The counts from order 2 to `top`."""
    graph = network.forward
    stack = np.empty((4 * graph.widest + 2048) * (3 + graph.widest // 64), np.int64)
    while True:
        counts, table[:] = np.zeros(top + 1, np.int64), 0
        local, link, sets = scratch(graph)
        arguments = *graph[:2], local, link, sets, stride, np.empty_like(link), stack, counts, table
        if effort.call("Counting cliques", visit_sequences, *arguments):
            return counts[2:].tolist()
        stack = doubled(stack)
