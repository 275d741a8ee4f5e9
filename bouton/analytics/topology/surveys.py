"""A network's clique counts, Betti numbers and participation."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from bouton.analytics.topology.clique_search.counts import count, count_within, members
from bouton.analytics.topology.effort import (
    UNLIMITED,
    Effort,
    OutOfEffortError,
    OutOfSpaceError,
    quick_or_watched,
)
from bouton.analytics.topology.homology.betti import directed_bytes, homology
from bouton.analytics.topology.homology.matching import match
from bouton.analytics.topology.limits import check_order, fitting_counts, refusing, require_room
from bouton.analytics.topology.network import Network

STEPS = 6_000_000_000
"""What a survey with no `max_order` spends on Betti numbers. Counting gets as much again."""
STEPS_AN_EDGE = 2_000
"""What each edge adds to that, so that a large sparse graph is not cut short."""


@dataclass(frozen=True)
class Survey:
    """Exact figures, in lists from order 0. They end at the last order with a clique, or sooner."""

    cliques: list[int]
    betti: list[int]
    all_cliques: bool
    """Whether no order beyond `cliques` has a clique."""
    left_out: str = ""
    """Which orders were given up, why, and how to get them."""

    @property
    def all_betti(self) -> bool:
        return self.all_cliques and len(self.betti) == len(self.cliques)

    @property
    def euler(self) -> int | None:
        """The Euler characteristic, if every order was counted."""
        return sum(self.cliques[::2]) - sum(self.cliques[1::2]) if self.all_cliques else None


def survey(network: Network, max_order: int | None = None) -> Survey:
    """Count the cliques of a network's flag complex, and find its Betti numbers over GF(2).

    With no `max_order`, cover as many orders as a fixed effort allows, usually all. With one, take
    the time that it needs, or raise `TooLargeError` if it would not fit in memory.

    >>> from bouton.analytics.topology import undirected
    >>> survey(undirected(4, [0, 1, 2, 3], [1, 2, 3, 0])).betti
    [1, 1]
    """
    if max_order is None:
        return quick_or_watched(partial(_within_effort, network), len(network.edges))
    return _in_full(network, max_order)


def betti_numbers(network: Network, max_order: int | None = None) -> list[int]:
    """Every Betti number up to `max_order` or to the last order with a clique, however long."""
    return _in_full(network, network.size if max_order is None else max_order).betti


def clique_counts(network: Network, max_order: int | None = None) -> list[int]:
    """The exact number of cliques of each order. No undirected clique is listed to get it."""
    check_order(max_order)
    return refusing(network, partial(count, network, max_order), quick=True)


def participation(network: Network, max_order: int | None = None) -> np.ndarray:
    """How many cliques hold each node (a row), of each order (a column).

    The array is int64, or holds Python integers if an order has 2⁶³ cliques or more.
    """
    return participation_in(network, clique_counts(network, max_order))


def participation_in(network: Network, counts: list[int]) -> np.ndarray:
    """As `participation`, for the orders of `counts`, which are not counted again."""
    return refusing(network, partial(members, network, counts))


def _in_full(network: Network, max_order: int) -> Survey:
    check_order(max_order)

    def check(candidate: Network, effort: Effort) -> object:
        if candidate.is_directed:
            return fitting_counts(candidate, max_order + 1, directed_bytes, effort)
        return match(candidate.forward, min(max_order + 1, candidate.size), effort)

    def work(effort: Effort) -> Survey:
        if network.is_directed:
            counts = fitting_counts(network, max_order + 1, directed_bytes, effort)
            betti = list(homology(network, min(max_order, len(counts) - 1), effort))
        else:  # here it is the matching that finds out what fits
            betti = list(homology(network, min(max_order, network.forward.widest), effort))
            counts = count(network, max_order + 1, effort)
        return Survey(counts[: max_order + 1], betti[: len(counts)], len(counts) <= max_order + 1)

    return refusing(network, work, check, above=1, quick=True)


def _within_effort(network: Network, effort: Effort) -> Survey:
    steps = STEPS + STEPS_AN_EDGE * len(network.edges)
    try:
        counts, whole = count_within(network, steps // 2, effort)
    except OutOfSpaceError:
        counts, whole = count(network, 1, effort), False
    betti, fitted = _affordable_betti(
        network, counts, len(counts) - (1 if whole else 2), steps, effort
    )
    if len(betti) == len(counts):
        return Survey(counts, betti, whole)
    uncounted = "" if whole else f"clique counts from order {len(counts)}, and "
    if fitted:
        advice = "They would take long. Ask for them with --max-order, raise --min-weight"
    else:
        advice = "They would not fit in memory. Raise --min-weight"
    missing = f"{uncounted}Betti numbers from order {len(betti)}"
    return Survey(counts, betti, whole, f"Left out: {missing}. {advice} or select fewer cells.")


def _affordable_betti(
    network: Network, counts: list[int], top: int, steps: int, effort: Effort
) -> tuple[list[int], bool]:
    """As many of β₀ to β_top as `steps` and memory allow, and whether the next would fit."""
    betti: list[int] = []
    fitted, asked = True, top
    while top >= 0 and not betti:
        effort.allow(steps if top else UNLIMITED)  # β₀ takes linear time
        try:
            if network.is_directed:
                require_room(counts[: top + 2], directed_bytes)
            for number in homology(network, top, effort):
                betti.append(number)
        except OutOfEffortError:  # with nothing to show if the matching alone took it all
            top, steps = top // 2, steps // 4
        except OutOfSpaceError as error:
            top = asked = min(top, error.fits or 0) - 1
            fitted = False
            if betti:
                return betti, False
    return betti, fitted or len(betti) <= asked
