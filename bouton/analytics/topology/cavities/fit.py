"""Whether a cavity map would fit in memory and end in good time, found before any label is made."""

import numpy as np

from bouton.analytics.topology.adjacency import from_edges
from bouton.analytics.topology.cavities.classes import Plan
from bouton.analytics.topology.cavities.level import rows_holding
from bouton.analytics.topology.effort import Effort, OutOfSpaceError
from bouton.analytics.topology.flag import grow
from bouton.analytics.topology.homology.betti import homology
from bouton.analytics.topology.limits import fitting_counts, require_room
from bouton.analytics.topology.network import Network
from bouton.memory import memory_budget

COPIES = 3
"""How many tables of labels exist at once."""

USUAL_BITS = 12_000
"""The width of label for which room is kept while only the counts are known."""

MOST_CAVITIES = 30_000
"""In one order, at an effort of 1. Time grows with their square or faster."""


def check_fit(network: Network, max_order: int | None, most: int, effort: Effort) -> int:
    """The highest order to map, if none has over `most` cavities.

    Raises `OutOfSpaceError` with the order of cliques that fits.
    """
    try:
        # Edges are always labelled, and too many show before the slow count of triangles.
        require_room([network.size, len(network.edges)], lambda known: _usual_bytes([*known, 0]))
        counts = fitting_counts(network, max_order and max_order + 1, _usual_bytes, effort)
    except OutOfSpaceError as error:
        if error.fits is None or error.fits < 2:
            raise OutOfSpaceError(str(error)) from None
        _check_orders(
            network, fitting_counts(network, error.fits, _usual_bytes, effort), most, effort
        )
        raise
    top = max((order for order, number in enumerate(counts) if number), default=0)
    top = min(top, max_order or top)
    _check_orders(network, [*counts, 0][: top + 2], most, effort)
    return top


def _clique_bytes(counts: list[int]) -> int:
    return sum(number * (32 * order + 80) for order, number in enumerate(counts))


def _label_bytes(cliques: int, bits: int) -> int:
    return (COPIES * cliques + bits) * bits // 8


def _usual_bytes(counts: list[int]) -> int:
    most = max(counts[1:-1], default=0)
    return _clique_bytes(counts) + _label_bytes(most, min(most, USUAL_BITS))


def _check_orders(network: Network, counts: list[int], most: int, effort: Effort) -> None:
    """Plan each order's labels, unless they would fit even with a bit for every clique.

    A plan's free bits are only a bound on its cavities, so too many of them are counted exactly.
    """
    limit = f"{most:,}, as more can take many minutes; a higher --effort raises it"
    if len(counts) > 2 and (least := counts[1] - counts[0] - counts[2]) > most:
        raise OutOfSpaceError(f"There are at least {least:,} cavities of order 1", None, limit)
    room = memory_budget() - _clique_bytes(counts)
    doubtful = [
        order
        for order, number in enumerate(counts[1:-1], 1)
        if number > most or _label_bytes(number, number) > room
    ]
    growth = grow(from_edges(network.size, network.edges), effort)
    tree = np.empty(0, np.int64)
    for order in range(max(doubtful, default=-1) + 1):
        _, blocks = next(growth)
        plan = Plan.of(blocks, rows_holding(blocks, counts[order]), tree)
        tree, size = plan.used_blocks, _label_bytes(counts[order], plan.free)
        fits = order if order > 1 else None
        if order and size > room:
            raise OutOfSpaceError(
                f"There are up to {plan.free:,} cavities of order {order} among "
                f"{counts[order]:,} cliques, for which about {size / 1e9:,.1f} GB would be needed",
                fits,
            )
        if order and plan.free > most:
            *_, number = homology(network, order, effort)
            if number > most:
                raise OutOfSpaceError(
                    f"There are {number:,} cavities of order {order}", fits, limit
                )
