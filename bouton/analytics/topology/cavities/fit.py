"""Whether a cavity map would fit in memory, found before any label is made."""

import numpy as np

from bouton.analytics.topology.adjacency import from_edges
from bouton.analytics.topology.cavities.classes import Plan
from bouton.analytics.topology.cavities.level import rows_holding
from bouton.analytics.topology.effort import Effort, OutOfSpaceError
from bouton.analytics.topology.flag import grow
from bouton.analytics.topology.network import Network
from bouton.analytics.topology.refusal import fitting_counts
from bouton.memory import memory_budget

COPIES = 3
"""How many tables of labels exist at once."""

USUAL_BITS = 12_000
"""The width of label for which room is kept while only the counts are known."""


def check_fit(network: Network, max_order: int | None, effort: Effort) -> int:
    """The highest order to map. Raises `OutOfSpaceError` with the order of cliques that fits."""
    try:
        counts = fitting_counts(network, max_order and max_order + 1, _usual_bytes, effort)
    except OutOfSpaceError as error:
        if error.fits is None or error.fits < 2:
            raise OutOfSpaceError(str(error)) from None
        _check_labels(network, fitting_counts(network, error.fits, _usual_bytes, effort), effort)
        raise
    top = max((order for order, number in enumerate(counts) if number), default=0)
    top = min(top, max_order or top)
    _check_labels(network, [*counts, 0][: top + 2], effort)
    return top


def _clique_bytes(counts: list[int]) -> int:
    return sum(number * (32 * order + 80) for order, number in enumerate(counts))


def _label_bytes(cliques: int, bits: int) -> int:
    return (COPIES * cliques + bits) * bits // 8


def _usual_bytes(counts: list[int]) -> int:
    most = max(counts[1:-1], default=0)
    return _clique_bytes(counts) + _label_bytes(most, min(most, USUAL_BITS))


def _check_labels(network: Network, counts: list[int], effort: Effort) -> None:
    """Plan each order's labels, unless they would fit even with a bit for every clique."""
    room = memory_budget() - _clique_bytes(counts)
    doubtful = [k for k in range(1, len(counts) - 1) if _label_bytes(counts[k], counts[k]) > room]
    growth = grow(from_edges(network.size, network.edges), effort)
    tree = np.empty(0, np.int64)
    for order in range(max(doubtful, default=-1) + 1):
        _, blocks = next(growth)
        plan = Plan.of(blocks, rows_holding(blocks, counts[order]), tree)
        tree, size = plan.used_blocks, _label_bytes(counts[order], plan.free)
        if order and size > room:
            raise OutOfSpaceError(
                f"There are up to {plan.free:,} cavities of order {order} among "
                f"{counts[order]:,} cliques, for which about {size / 1e9:,.1f} GB would be needed",
                order if order > 1 else None,
            )
