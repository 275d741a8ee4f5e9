"""The shortest holes through each of some nodes, order by order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bouton.analytics.topology.cavities.cavity import CavityList
from bouton.analytics.topology.cavities.classes import Plan, spanning_forest
from bouton.analytics.topology.cavities.fit import check_options, left_out, orders_to_list
from bouton.analytics.topology.cavities.level import Level, Lists, level_of, name_hashes
from bouton.analytics.topology.cavities.mapping import CavityMap, participation_of
from bouton.analytics.topology.cavities.sparse_classes import SparseClasses
from bouton.analytics.topology.cavities.through.octahedra import OctahedronSearch
from bouton.analytics.topology.cavities.through.rings import RingSearch
from bouton.analytics.topology.effort import Effort
from bouton.analytics.topology.flag import list_cliques
from bouton.analytics.topology.limits import within_memory
from bouton.analytics.topology.network import Network
from bouton.errors import InputError

STEPS, LEAST_STEPS = 3_000_000_000, 20_000_000
"""The steps that all the nodes share for rings longer than 4, and the least that each gets."""


class NodeHoles(NamedTuple):
    """What was found through one node in one order."""

    node: int
    order: int
    length: int | None
    """That of its shortest holes, if any was found."""
    holes: int
    """How many independent holes of that length pass through it."""
    listed: int
    """How many of those, the heaviest, were put among the cavities for it."""
    none_up_to: int | None
    """If the search gave up, the last length that has no hole."""


@dataclass(frozen=True)
class CavitiesThrough:
    """The cavities through all the nodes, which need not be a basis, and a row for each node."""

    map: CavityMap
    nodes: list[NodeHoles]


def cavities_through(
    network: Network,
    nodes: Sequence[int],
    max_order: int | None = None,
    top: int = 100,
    effort: float = 1,
    *,
    names: Sequence[str] | None = None,
) -> CavitiesThrough:
    """Find the shortest holes of the whole network that pass through each of some nodes.

    A hole of order 1 is here a ring with no chord that bounds nothing. Of order 2, only the
    shortest kind is looked for: the octahedron, which has 8 triangles.

    Parameters
    ----------
    network
        An undirected network.
    nodes
        The nodes, each of which gets its own shortest holes.
    max_order
        1 or 2. By default 2, unless the network has too many cliques for that to be quick.
    top
        The most holes to list for each node and order. They are independent, and the heaviest.
    effort
        Multiplies the steps allowed for rings longer than 4.
    names
        The nodes' names, by a hash of which ties are broken.

    Returns
    -------
    CavitiesThrough
        The cavities, and for each node their length and number.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> two_rings = undirected(8, [0, 1, 2, 3, 3, 4, 5, 6, 7], [1, 2, 3, 0, 4, 5, 6, 7, 3])
    >>> cavities_through(two_rings, [5]).map.cavities[1][0].nodes.tolist()
    [3, 4, 5, 6, 7]
    """
    check_options(network, max_order, effort, names)
    if (max_order or 1) > 2:
        raise InputError(f"Holes through given cells go up to order 2, not {max_order}.")
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")
    centres = list(dict.fromkeys(map(int, nodes)))
    if not all(0 <= node < network.size for node in centres):
        raise InputError(f"The nodes must be numbers from 0 to {network.size - 1}.")
    steps = int(effort * max(LEAST_STEPS, STEPS // max(len(centres), 1)))

    def check(candidate: Network, meter: Effort) -> tuple[list[int], str]:
        return orders_to_list(candidate, max_order, meter)

    def work(meter: Effort) -> CavitiesThrough:
        counts, reason = check(network, meter)
        flags = list_cliques(network, min(max(len(counts) - 1, 2), 3), meter)
        hashes, tree, rows = name_hashes(network.size, names), spanning_forest(flags), []
        cavities, betti = [CavityList.empty(0)], [network.size - len(tree)]
        for order in range(1, flags.max_order):
            meter.show(f"Labelling order {order}")
            level = level_of(flags, order, hashes)
            plan = Plan.of(level.blocks, level.blocks_at, tree)
            classes, tree = SparseClasses.of(plan, level.blocks, meter)
            cycles, found = _search(level, classes, centres, top, steps, meter)
            cavities.append(CavityList.of(cycles, level.nodes, flags.weights[order]))
            betti.append(classes.rank)
            rows += found
        lengths = [len(each.faces) for each in cavities]
        note = left_out(1, reason) if flags.max_order == 2 else ""
        found_map = CavityMap(cavities, lengths, betti, participation_of(flags), note)
        return CavitiesThrough(found_map, rows)

    return within_memory(network, work, check, above=1)


def _search(
    level: Level, classes: SparseClasses, centres: list[int], top: int, steps: int, effort: Effort
) -> tuple[Lists, list[NodeHoles]]:
    """The distinct cycles that are listed for any of the nodes, best first."""
    if not classes.rank:
        return Lists.of([]), [NodeHoles(node, level.order, None, 0, 0, None) for node in centres]
    search = (RingSearch.of if level.order == 1 else OctahedronSearch)(level, classes.cocycle())
    listed: dict[bytes, np.ndarray] = {}
    rows = []
    for done, node in enumerate(centres):
        effort.show(f"Searching order {level.order}", done, len(centres))
        cycles, none_up_to = search.shortest(node, steps, effort)
        independent = classes.independent(cycles, effort)
        best = [np.sort(cycle) for cycle in cycles.pick(independent[:top])]
        listed |= {cycle.tobytes(): cycle for cycle in best}
        length = len(best[0]) if best else None
        rows.append(NodeHoles(node, level.order, length, len(independent), len(best), none_up_to))
    cycles = Lists.of(list(listed.values()))
    return cycles.take(level.ranking(cycles)), rows
