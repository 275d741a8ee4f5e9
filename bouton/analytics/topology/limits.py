"""Counting first, so that work that would not fit is refused at once, with a way that would."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from bouton.analytics.topology.clique_search.counts import counts_by_order
from bouton.analytics.topology.effort import (
    Effort,
    OutOfEffortError,
    OutOfSpaceError,
    interruptibly,
    interruptibly_if_slow,
)
from bouton.analytics.topology.network import Network
from bouton.errors import InputError, TooLargeError
from bouton.memory import memory_budget

T = TypeVar("T")

QUICK_STEPS = 1_000_000_000
"""The steps allowed for a question that must be answered at once."""

MOST_ROWS = 2**31 - 1


def check_order(order: int | None) -> None:
    if order is not None and order < 0:
        raise InputError(f"An order is 0 or more, not {order}.")


def fitting_counts(
    network: Network, max_order: int | None, size: Callable[[list[int]], int], effort: Effort
) -> list[int]:
    """The counts up to `max_order`, provided that `size(counts)` bytes fit in memory."""
    for counts, _ in counts_by_order(network, max_order, effort, QUICK_STEPS):
        require_room(counts, size)
    return counts


def require_room(counts: list[int], size: Callable[[list[int]], int]) -> None:
    for order, number in enumerate(counts):
        needed = size(counts[: order + 1])
        if number > MOST_ROWS or needed > memory_budget():
            raise too_many(number, order, needed, order - 1)


def too_many(number: int, order: int, size: int, fits: int | None) -> OutOfSpaceError:
    return OutOfSpaceError(
        f"There are {number:,} cliques of order {order}, for which about {size / 1e9:,.1f} GB "
        "would be needed",
        fits,
    )


def within_memory(
    network: Network,
    work: Callable[[Effort], T],
    check: Callable[[Network, Effort], object] | None = None,
    option: str = "--max-order",
    above: int = 0,
    quick: bool = False,
    caution: str = "",
) -> T:
    """Do `work`. If it would not fit, name an order that would, and a weight that passes `check`.

    The work needs cliques of `above` more orders than the user's `option` says. Work that calls
    its kernels only through `Effort.call` may be tried `quick`. A refusal ends with `caution`.
    """

    def attempt(effort: Effort) -> T:
        try:
            return work(effort)
        except OutOfSpaceError as error:
            reason, fits = f"{error}; the limit is {error.limit}", error.fits
        ways = [] if fits is None or fits < above else [f"{option} {fits - above}"]
        if check and (weight := _fitting_weight(network, check, effort)) is not None:
            ways.append(f"--min-weight {np.format_float_positional(weight, trim='-')}")
        would = f"It would fit with {' or with '.join(ways)}. " if ways else ""
        raise TooLargeError(
            f"{reason}. {would}"
            f"{'Or' if ways else 'Raise --min-weight, or'} select fewer cells, with --types, "
            f"--side or --region.{caution and ' '}{caution}"
        )

    return interruptibly_if_slow(attempt, len(network.edges)) if quick else interruptibly(attempt)


def _fitting_weight(
    network: Network, check: Callable[[Network, Effort], object], effort: Effort
) -> float | None:
    """Raise the threshold, dropping at least a fifth of the arcs each time, until one passes."""
    weights = np.sort((network.arcs or network).weight)
    while len(weights) and len(weights := weights[weights > weights[len(weights) // 5]]):
        effort.allow(QUICK_STEPS // 2 + 200 * len(weights))
        try:
            check(network := network.at_least(weights[0]), effort)
        except (OutOfSpaceError, OutOfEffortError):
            continue
        return float(weights[0])
    return None
