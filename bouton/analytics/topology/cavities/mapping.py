"""The cavity map: a basis of cavities for every order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args
from zlib import crc32

import numpy as np

from bouton.analytics.topology.cavities.classes import Classes, Plan
from bouton.analytics.topology.cavities.fit import MOST_CAVITIES, check_fit
from bouton.analytics.topology.cavities.level import Level, Lists, level_of, rows_holding
from bouton.analytics.topology.cavities.pace import show
from bouton.analytics.topology.cavities.rings import shortest_rings
from bouton.analytics.topology.cavities.shells import least_length, shortest_shells
from bouton.analytics.topology.cavities.spanning import spanning_tree_basis
from bouton.analytics.topology.effort import Effort
from bouton.analytics.topology.flag import FlagComplex, flag_complex
from bouton.analytics.topology.limits import refusing
from bouton.analytics.topology.network import Network
from bouton.errors import InputError

Method = Literal["shortest", "spanning-tree"]

STEPS = 1_000_000_000
"""The steps that the search may take in each order, for each unit of effort."""

_SLOW = (
    "Even where they fit, a dense network's orders above 1 can take many minutes or longer, so "
    "start with --max-order 1."
)


@dataclass(frozen=True)
class Cavity:
    """A cycle of k-cliques that bounds nothing."""

    faces: np.ndarray
    """A row for each of its cliques: the k + 1 nodes."""
    weights: np.ndarray
    """Each clique's weight."""

    @property
    def order(self) -> int:
        return self.faces.shape[1] - 1

    @property
    def length(self) -> int:
        return len(self.faces)

    @property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def nodes(self) -> np.ndarray:
        return np.unique(self.faces)

    @property
    def edges(self) -> np.ndarray:
        """A row for each pair of nodes that share one of its cliques."""
        pairs = np.column_stack(np.triu_indices(self.order + 1, 1))
        return np.array(sorted(set(map(tuple, self.faces[:, pairs].reshape(-1, 2).tolist()))))


@dataclass(frozen=True)
class CavityMap:
    """Lists with an entry for each order from 0, which counts components and has no cavities."""

    cavities: list[list[Cavity]]
    """Each order's basis: the shortest first, and then the heaviest."""
    lower_bounds: list[int]
    """No basis has a smaller total length."""
    betti: list[int]
    participation: np.ndarray
    """A row a node and a column an order: the number of cliques that hold it."""

    @property
    def cliques(self) -> list[int]:
        totals = self.participation.sum(axis=0).tolist()
        return [total // nodes for nodes, total in enumerate(totals, 1)]

    @property
    def lengths(self) -> list[int]:
        return [sum(cavity.length for cavity in basis) for basis in self.cavities]

    @property
    def minimal(self) -> list[bool]:
        """Whether each basis is proven to be a shortest one."""
        return [a == b for a, b in zip(self.lengths, self.lower_bounds, strict=True)]


def cavity_map(
    network: Network,
    max_order: int | None = None,
    method: Method = "shortest",
    effort: float = 1,
    *,
    names: Sequence[str] | None = None,
) -> CavityMap:
    """Find a basis of cavities over GF(2), for each order up to `max_order` or for all.

    `effort` is the search's budget for each order above 1, in billions of steps. It is counted and
    never timed, so the result does not depend on the machine. Cavities of equal length and weight
    are ordered by a hash of their nodes' `names`, or else of their numbers.

    Raises `TooLargeError`, before any search, if the work would not fit in memory, or if an order
    has more than 30,000 cavities. An `effort` above 1 multiplies that limit.

    >>> from bouton.analytics.topology import undirected
    >>> cavity_map(undirected(4, [0, 1, 2, 3], [1, 2, 3, 0])).cavities[1][0].nodes.tolist()
    [0, 1, 2, 3]
    """
    if network.is_directed:
        raise InputError("Cavities are mapped on an undirected network: use `undirected`.")
    if method not in get_args(Method):
        raise InputError(f"The method is {' or '.join(get_args(Method))}, not {method}.")
    if max_order is not None and max_order < 1:
        raise InputError(f"Cavities start at order 1, so max_order cannot be {max_order}.")
    if not 0 <= effort <= 1e6:
        raise InputError(f"The effort must be from 0 to 1,000,000, not {effort}.")
    if names is not None and len(names) != network.size:
        raise InputError(f"There are {len(names):,} names for {network.size:,} nodes.")
    marks = np.array(
        [crc32(str(name).encode()) for name in (range(network.size) if names is None else names)],
        np.uint64,
    )

    def check(candidate: Network, meter: Effort) -> int:
        return check_fit(candidate, max_order, int(MOST_CAVITIES * max(effort, 1)), meter)

    caution = "" if max_order == 1 else _SLOW
    top = refusing(network, lambda meter: check(network, meter), check, above=1, caution=caution)
    flags = flag_complex(network, top + 1)
    return refusing(network, lambda meter: _map(flags, marks, method, int(effort * STEPS), meter))


def _map(
    flags: FlagComplex, marks: np.ndarray, method: Method, steps: int, effort: Effort
) -> CavityMap:
    size = flags.counts[0]
    plan = Plan.of(flags.faces[1], rows_holding(flags.faces[1], size), np.empty(0, np.int64))
    tree, betti, bounds = plan.used_blocks, [plan.free], [0]
    cavities: list[list[Cavity]] = [[]]
    for order in range(1, flags.max_order):
        show(effort, f"Labelling order {order}")
        level = level_of(flags, order, marks)
        plan = Plan.of(level.blocks, level.blocks_at, tree)
        classes, tree = plan.carry_out(level, effort)
        basis, bound = _basis(level, classes, plan, method, steps, effort)
        basis = [np.sort(basis[index]) for index in level.ranking(Lists.of(basis))]
        cavities.append([Cavity(level.nodes[rows], flags.weights[order][rows]) for rows in basis])
        betti.append(classes.rank)
        bounds.append(bound)
    members = [np.bincount(cliques.ravel(), minlength=size) for cliques in flags.cliques[:-1]]
    return CavityMap(cavities, bounds, betti, np.column_stack(members))


def _basis(
    level: Level, classes: Classes, plan: Plan, method: Method, steps: int, effort: Effort
) -> tuple[list[np.ndarray], int]:
    if not classes.rank:
        return [], 0
    if method == "spanning-tree":
        return spanning_tree_basis(level, classes, effort), classes.rank * least_length(level.order)
    if level.order > 1:
        return shortest_shells(level, classes, plan.carriers, steps, effort)
    rings = shortest_rings(level, classes, effort)
    return rings, sum(map(len, rings))
