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
    interruptibly_if_slow,
)
from bouton.analytics.topology.homology.betti import directed_bytes, homology
from bouton.analytics.topology.homology.matching import match
from bouton.analytics.topology.limits import (
    check_order,
    fitting_counts,
    require_room,
    within_memory,
)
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

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    max_order
        Go to this order, however long it takes, or raise `TooLargeError` if it would not fit in
        memory. By default, cover as many orders as a fixed effort allows, usually all.

    Returns
    -------
    Survey
        The figures by order, and what was left out.

    References
    ----------
    Reimann et al. 2017, for the directed flag complex.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> square = undirected(4, [0, 1, 2, 3], [1, 2, 3, 0], [5, 5, 5, 1])
    >>> survey(square).betti
    [1, 1]
    """
    if max_order is None:
        return interruptibly_if_slow(partial(_within_effort, network), len(network.edges))
    return _in_full(network, max_order)


def betti_numbers(network: Network, max_order: int | None = None) -> list[int]:
    """Count the holes of each order over GF(2), however long it takes.

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    max_order
        The highest order. By default, the last that has a clique.

    Returns
    -------
    list of int
        From order 0, which counts components.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> square = undirected(4, [0, 1, 2, 3], [1, 2, 3, 0], [5, 5, 5, 1])
    >>> betti_numbers(square)
    [1, 1]
    """
    return _in_full(network, network.size if max_order is None else max_order).betti


def clique_counts(network: Network, max_order: int | None = None) -> list[int]:
    """Count the cliques of each order exactly. No undirected clique is listed to do it.

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    max_order
        The highest order. By default, the last that has a clique.

    Returns
    -------
    list of int
        From order 0, which counts nodes.

    References
    ----------
    Jain and Seshadhri 2020, for counting by pivots.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> triangle_with_tail = undirected(4, [0, 0, 1, 2], [1, 2, 2, 3], [1, 1, 1, 5])
    >>> clique_counts(triangle_with_tail)
    [4, 4, 1]
    """
    check_order(max_order)
    return within_memory(network, partial(count, network, max_order), quick=True)


def participation(network: Network, max_order: int | None = None) -> np.ndarray:
    """Count the cliques of each order that hold each node.

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    max_order
        The highest order. By default, the last that has a clique.

    Returns
    -------
    ndarray
        A row a node and a column an order: int64, or Python integers if an order has 2⁶³ cliques
        or more.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> triangle_with_tail = undirected(4, [0, 0, 1, 2], [1, 2, 2, 3], [1, 1, 1, 5])
    >>> participation(triangle_with_tail)[2].tolist()
    [1, 3, 1]
    """
    return participation_in(network, clique_counts(network, max_order))


def participation_in(network: Network, counts: list[int]) -> np.ndarray:
    """As `participation`, when the cliques have been counted already.

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    counts
        Its clique counts, for the orders that are wanted.

    Returns
    -------
    ndarray
        A row a node and a column an order: int64, or Python integers if an order has 2⁶³ cliques
        or more.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> triangle_with_tail = undirected(4, [0, 0, 1, 2], [1, 2, 2, 3], [1, 1, 1, 5])
    >>> participation_in(triangle_with_tail, [4, 4])[2].tolist()
    [1, 3]
    """
    return within_memory(network, partial(members, network, counts))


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

    return within_memory(network, work, check, above=1, quick=True)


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
