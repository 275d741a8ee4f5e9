"""Which orders fit in memory and end in good time, found before any label is made."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from math import comb, isqrt

import numpy as np

from bouton.analytics.topology.adjacency import from_edges
from bouton.analytics.topology.cavities.classes import Plan
from bouton.analytics.topology.cavities.level import rows_holding
from bouton.analytics.topology.clique_search.counts import counts_by_order
from bouton.analytics.topology.effort import Effort, OutOfSpaceError
from bouton.analytics.topology.flag import cliques_by_order
from bouton.analytics.topology.homology.betti import homology
from bouton.analytics.topology.limits import MOST_ROWS, QUICK_STEPS, fitting_counts, require_room
from bouton.analytics.topology.network import Network
from bouton.errors import InputError
from bouton.memory import memory_budget

COPIES = 3
"""How many tables of labels exist at once."""

USUAL_BITS = 12_000
"""The width of label for which room is kept while only the counts are known."""

MOST_CAVITIES = 30_000
"""In an order whose cliques get a bit for each. Time grows with their square or faster."""

QUICK_CAVITIES, QUICK_CLIQUES = 3_000, 5_000_000
"""An order above 1 that was not asked for is left out if it has more cavities than this, or needs
more cliques."""


def check_options(
    network: Network, max_order: int | None, effort: float = 1, names: Sequence[str] | None = None
) -> None:
    if network.is_directed:
        raise InputError("Cavities are mapped on an undirected network: use `undirected`.")
    if max_order is not None and max_order < 1:
        raise InputError(f"Cavities start at order 1, so max_order cannot be {max_order}.")
    if not 0 <= effort <= 1e6:
        raise InputError(f"The effort must be from 0 to 1,000,000, not {effort}.")
    if names is not None and len(names) != network.size:
        raise InputError(f"There are {len(names):,} names for {network.size:,} nodes.")


def orders_to_list(
    network: Network, max_order: int | None, effort: Effort, scale: float = 1
) -> tuple[list[int], str]:
    """The clique counts up to one order above the last whose holes to find, and why that is last.

    With no `max_order`, that is order 1 or the last that needs at most `scale` × QUICK_CLIQUES.
    Raises `OutOfSpaceError` if the cliques would not fit.
    """
    # Too many edges show before the slow count of triangles.
    require_room([network.size, len(network.edges)], _clique_bytes)
    if max_order is not None:
        counts = fitting_counts(network, max_order + 1, _clique_bytes, effort)
        return [*(counts or [0]), 0][: max_order + 2], ""
    most = QUICK_CLIQUES * scale
    for counts, _ in counts_by_order(network, None, effort, QUICK_STEPS):
        require_room(counts[:3], _clique_bytes)
        for order, total in enumerate(accumulate(counts)):
            if order >= 2 and (
                total > most or _clique_bytes(counts[: order + 1]) > memory_budget()
            ):
                reason = f"There are {total:,} cliques up to order {order}"
                return counts[: max(order, 3)], reason
    return [*(counts or [0]), 0], ""


def surely_fits(network: Network, order: int) -> bool:
    """Whether the cliques up to a low order fit, as can be told without counting them.

    No graph has more cliques than a complete one with as many edges (Kruskal and Katona).
    """
    if order > 8:
        return False
    nodes = isqrt(2 * len(network.edges)) + 2
    most = [network.size, *(comb(nodes, each + 1) for each in range(1, order + 1))]
    return max(most) <= MOST_ROWS and _clique_bytes(most) <= memory_budget()


def orders_to_map(
    network: Network, max_order: int | None, sparse_rings: bool, scale: float, effort: Effort
) -> tuple[int, str]:
    """The highest order to map, and a note on those left out.

    Each clique gets a bit for each cavity, in every order, or from order 2 if `sparse_rings`.
    `scale` multiplies the limits. Raises `OutOfSpaceError` with the order of cliques that fits.
    """
    counts, reason = orders_to_list(network, max_order, effort, scale)
    top, first = len(counts) - 2, 2 if sparse_rings else 1
    limits = [int(scale * MOST_CAVITIES)] * 2
    limits += [int(scale * (MOST_CAVITIES if max_order else QUICK_CAVITIES))] * top
    while True:
        try:
            require_room(counts[: top + 2], partial(_usual_bytes, first))
            _check_labels(network, counts[: top + 2], first, limits, effort)
            return top, left_out(top, reason)
        except OutOfSpaceError as error:
            if error.fits is None or error.fits < 2:
                raise OutOfSpaceError(str(error), None, error.limit) from None
            if max_order:  # the order that is suggested must pass too
                _check_labels(network, counts[: error.fits + 1], first, limits, effort)
                raise
            top, reason = error.fits - 1, str(error)


def left_out(top: int, reason: str) -> str:
    """A note on the orders above `top`, if there is a reason why they were left out."""
    return reason and (
        f"Left out: orders from {top + 1}. {reason}. Ask for them with --max-order, raise "
        "--min-weight or select fewer cells."
    )


def _clique_bytes(counts: list[int]) -> int:
    return sum(number * (32 * order + 80) for order, number in enumerate(counts))


def _label_bytes(cliques: int, bits: int) -> int:
    return (COPIES * cliques + bits) * bits // 8


def _usual_bytes(first: int, counts: list[int]) -> int:
    most = max(counts[first:-1], default=0)
    return _clique_bytes(counts) + _label_bytes(most, min(most, USUAL_BITS))


def _check_labels(
    network: Network, counts: list[int], first: int, limits: list[int], effort: Effort
) -> None:
    """Plan the labels from order `first`, unless they would fit even with a bit for every clique.

    A plan's free bits are only a bound on its cavities, so too many of them are counted exactly.
    """
    room = memory_budget() - _clique_bytes(counts)
    doubtful = [
        order
        for order, number in enumerate(counts[first:-1], first)
        if number > limits[order] or _label_bytes(number, number) > room
    ]
    growth = cliques_by_order(from_edges(network.size, network.edges), effort)
    tree = np.empty(0, np.int64)
    for order in range(max(doubtful, default=-1) + 1):
        _, blocks = next(growth)
        plan = Plan.of(blocks, rows_holding(blocks, counts[order]), tree)
        tree, size = plan.used_blocks, _label_bytes(counts[order], plan.free)
        if order >= first and size > room:
            raise OutOfSpaceError(
                f"There are up to {plan.free:,} cavities of order {order} among "
                f"{counts[order]:,} cliques, for which about {size / 1e9:,.1f} GB would be needed",
                order,
            )
        if order >= first and plan.free > limits[order]:
            *_, number = homology(network, order, effort)
            if number > limits[order]:
                raise OutOfSpaceError(
                    f"There are {number:,} cavities of order {order}",
                    order,
                    f"{limits[order]:,}, as more can take many minutes; "
                    "a higher --effort raises it",
                )
