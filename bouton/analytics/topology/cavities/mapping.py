"""The cavity map: a basis of cavities for every order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from bouton.analytics.topology.cavities.cavity import CavityList
from bouton.analytics.topology.cavities.classes import Plan, spanning_forest
from bouton.analytics.topology.cavities.fit import check_options, orders_to_map
from bouton.analytics.topology.cavities.level import Level, Lists, level_of, name_hashes
from bouton.analytics.topology.cavities.rings.basis import shortest_rings
from bouton.analytics.topology.cavities.shells.basis import least_length, shortest_shells
from bouton.analytics.topology.cavities.spanning import spanning_tree_basis
from bouton.analytics.topology.cavities.sparse_classes import SparseClasses
from bouton.analytics.topology.effort import Effort
from bouton.analytics.topology.flag import FlagComplex, list_cliques
from bouton.analytics.topology.limits import within_memory
from bouton.analytics.topology.network import Network
from bouton.errors import InputError

Method = Literal["shortest", "spanning-tree"]

STEPS = 1_000_000_000
"""The steps that the search may take in each order above 1, for each unit of effort."""

RING_STEPS = 50
"""Order 1 gets this many times as many, and never less than at an effort of 1."""

_SLOW = (
    "Even where they fit, a dense network's orders above 1 can take many minutes or longer, so "
    "start with --max-order 1."
)


@dataclass(frozen=True)
class CavityMap:
    """Lists with an entry for each order from 0, which counts components and has no cavities."""

    cavities: list[CavityList]
    """Each order's cavities: the shortest first, and then the heaviest."""
    lower_bounds: list[int]
    """No basis has a smaller total length."""
    betti: list[int]
    participation: np.ndarray
    """A row a node and a column an order: the number of cliques that hold it."""
    left_out: str = ""
    """Which orders were not mapped, why, and how to get them."""

    @property
    def cliques(self) -> list[int]:
        totals = self.participation.sum(axis=0).tolist()
        return [total // nodes for nodes, total in enumerate(totals, 1)]

    @property
    def lengths(self) -> list[int]:
        return [len(basis.faces) for basis in self.cavities]

    @property
    def minimal(self) -> list[bool]:
        """Whether each order's cavities are proven to be as short as they can be."""
        return [a == b for a, b in zip(self.lengths, self.lower_bounds, strict=True)]


def cavity_map(
    network: Network,
    max_order: int | None = None,
    method: Method = "shortest",
    effort: float = 1,
    *,
    names: Sequence[str] | None = None,
) -> CavityMap:
    """Find a basis of cavities over GF(2) for each order: as many as its Betti number.

    Parameters
    ----------
    network
        An undirected network.
    max_order
        The highest order to map. By default order 1, and those after it that are quick to map.
    method
        The shortest basis, or the one that the paper below makes from a spanning tree.
    effort
        The search's budget for each order above 1, in billions of steps. It is counted and never
        timed, so the result does not depend on the machine. Above 1, it also raises the limits.
    names
        Cavities of equal length and weight are ordered by a hash of their nodes' names, or else of
        their numbers.

    Returns
    -------
    CavityMap
        The cavities by order, with a lower bound on their total length, and what was left out.

    Raises
    ------
    TooLargeError
        Before any search, if an order that was asked for would not fit in memory, or is above 1
        and has more than 30,000 cavities.

    References
    ----------
    Complete cavity map of the C. elegans connectome (arXiv).

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> cavity_map(undirected(4, [0, 1, 2, 3], [1, 2, 3, 0])).cavities[1][0].nodes.tolist()
    [0, 1, 2, 3]
    """
    check_options(network, max_order, effort, names)
    if method not in get_args(Method):
        raise InputError(f"The method is {' or '.join(get_args(Method))}, not {method}.")

    def check(candidate: Network, meter: Effort) -> tuple[int, str]:
        return orders_to_map(candidate, max_order, method == "shortest", max(effort, 1), meter)

    def work(meter: Effort) -> CavityMap:
        flags = list_cliques(network, top + 1, meter)
        return _map(flags, name_hashes(network.size, names), method, effort, left_out, meter)

    caution = _SLOW if (max_order or 1) > 1 else ""
    top, left_out = within_memory(
        network, lambda meter: check(network, meter), check, above=1, caution=caution
    )
    return within_memory(network, work)


def participation_of(flags: FlagComplex) -> np.ndarray:
    """A row a node, and a column for each order but the last: the cliques that hold the node."""
    size = flags.counts[0]
    return np.column_stack([np.bincount(each.ravel(), None, size) for each in flags.cliques[:-1]])


def _map(
    flags: FlagComplex,
    hashes: np.ndarray,
    method: Method,
    budget: float,
    left_out: str,
    effort: Effort,
) -> CavityMap:
    tree = spanning_forest(flags)
    cavities, bounds, betti = [CavityList.empty(0)], [0], [flags.counts[0] - len(tree)]
    for order in range(1, flags.max_order):
        effort.show(f"Labelling order {order}")
        level = level_of(flags, order, hashes)
        basis, bound, tree = _basis(level, tree, method, budget, effort)
        ranked = basis.take(level.ranking(basis))
        cavities.append(CavityList.of(ranked, level.nodes, flags.weights[order]))
        betti.append(basis.number)
        bounds.append(bound)
    return CavityMap(cavities, bounds, betti, participation_of(flags), left_out)


def _basis(
    level: Level, tree: np.ndarray, method: Method, budget: float, effort: Effort
) -> tuple[Lists, int, np.ndarray]:
    """One order's basis, its lower bound, and a spanning tree of the next order."""
    plan = Plan.of(level.blocks, level.blocks_at, tree)
    if level.order == 1 and method == "shortest":
        sparse, tree = SparseClasses.of(plan, level.blocks, effort)
        steps = int(max(budget, 1) * RING_STEPS * STEPS)
        return *shortest_rings(level, sparse, steps, effort), tree
    classes, tree = plan.carry_out(level, effort)
    if not classes.rank:
        return Lists.of([]), 0, tree
    if method == "spanning-tree":
        cycles = spanning_tree_basis(level, classes, effort)
        return Lists.of(cycles), classes.rank * least_length(level.order), tree
    cycles, bound = shortest_shells(level, classes, plan.carriers, int(budget * STEPS), effort)
    return Lists.of(cycles), bound, tree
