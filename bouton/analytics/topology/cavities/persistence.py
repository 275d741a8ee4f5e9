"""Persistent homology over weight: the thresholds at which each hole is born and filled.

As the least weight falls, cliques arrive one at a time. Each either closes a new hole of its own
order, or fills the youngest hole in the class of its boundary.
"""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import kernel
from bouton.analytics.topology.cavities.cavity import CavityList
from bouton.analytics.topology.cavities.fit import (
    check_options,
    left_out,
    orders_to_list,
    surely_fits,
)
from bouton.analytics.topology.cavities.level import Lists
from bouton.analytics.topology.cavities.rings.closing import close_rings
from bouton.analytics.topology.cavities.rings.neighbours import Neighbours
from bouton.analytics.topology.cavities.sparse_classes import SparseClasses
from bouton.analytics.topology.effort import UNLIMITED, Effort, spend
from bouton.analytics.topology.flag import FlagComplex, list_cliques
from bouton.analytics.topology.homology.merging import independent_in_pieces
from bouton.analytics.topology.homology.rank import Columns, reduced
from bouton.analytics.topology.limits import within_memory
from bouton.analytics.topology.network import Network
from bouton.errors import InputError

STEPS = 20_000_000_000
"""What an order above 1 may take if it was not asked for."""

NEVER = -1


@dataclass(frozen=True)
class Bars:
    """The holes of one order, the longest-lived first.

    A hole is there at each least weight that is at most `born`, and more than `filled`.
    """

    born: np.ndarray
    filled: np.ndarray
    """NaN for a hole that is never filled."""
    lifetime: np.ndarray
    """`born` less `filled`, or less the network's least weight if it is never filled."""
    closed_by: np.ndarray
    """A row a hole: the nodes of the clique that closes it."""
    filled_by: np.ndarray
    """A row a hole: the nodes of the clique that fills it, or −1s."""
    cavities: CavityList
    """For each of the first holes, a cycle that is born and filled when the hole is."""

    def __len__(self) -> int:
        return len(self.born)


@dataclass(frozen=True)
class Barcode:
    """Lists with an entry for each order from 0, which has no bars."""

    bars: list[Bars]
    cliques: list[int]
    betti: list[int]
    """Of the whole network. From order 1, that is the number of holes that are never filled."""
    left_out: str = ""
    """Which orders were left out, why, and how to get them."""


def barcode(network: Network, max_order: int | None = None, cavities: int = 0) -> Barcode:
    """Follow each hole as the least weight falls, from the highest weight to the lowest.

    An edge is there as soon as either of its two arcs is, as in `Network.at_least`. A hole that is
    born and filled at one weight is not listed.

    Parameters
    ----------
    network
        An undirected network.
    max_order
        The highest order to follow. By default order 1, and those after it that are quick.
    cavities
        For how many holes of each order, the longest-lived, to find a cycle.

    Returns
    -------
    Barcode
        The holes by order, and what was left out.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> ring_with_chord = undirected(4, [0, 1, 2, 3, 0], [1, 2, 3, 0, 2], [9, 8, 7, 6, 2])
    >>> bars = barcode(ring_with_chord, cavities=1).bars[1]
    >>> bars.born.tolist(), bars.filled.tolist(), bars.cavities[0].nodes.tolist()
    ([6.0], [2.0], [0, 1, 2, 3])
    """
    check_options(network, max_order)
    if cavities < 0:
        raise InputError(f"cavities must be 0 or more, not {cavities}.")

    def check(candidate: Network, effort: Effort) -> tuple[list[int], str]:
        return orders_to_list(candidate, max_order, effort)

    def work(effort: Effort) -> Barcode:
        if max_order and surely_fits(network, max_order + 1):
            top, reason = max_order + 1, ""
        else:
            counts, reason = check(network, effort)
            top = len(counts) - 1
        flags = list_cliques(network, top, effort)
        weights = network.strongest_arcs()
        sequence = np.argsort(-weights, kind="stable")
        arrivals = _Arrivals(sequence, _inverse(sequence), weights)
        nodes = np.zeros(network.size, np.bool_)
        joins = independent_in_pieces([network.edges[sequence]], nodes, 1, effort)
        tree, lowest = sequence[np.sort(joins)], weights.min(initial=np.inf)
        bars, betti = [_no_bars()], [network.size - len(tree)]
        for order in range(1, min(top, sum(map(bool, flags.counts)))):
            effort.show(f"Following order {order}")
            effort.allow(UNLIMITED if order == 1 or max_order else STEPS)
            pairs = _Pairs.of(flags, order, arrivals, tree, effort)
            if effort.is_spent:
                reason = "They would take long"
                break
            effort.allow(UNLIMITED)
            bars.append(pairs.bars(lowest, cavities, effort))
            betti.append(len(pairs.unfilled))
            arrivals, tree = pairs.block_arrivals, pairs.fillers
        return Barcode(bars, flags.counts[: len(bars)], betti, left_out(len(bars) - 1, reason))

    return within_memory(network, work, check, above=1)


class _Arrivals(NamedTuple):
    """When the cliques of one order arrive."""

    sequence: np.ndarray
    """The cliques, from first to last."""
    places: np.ndarray
    """Each clique's place in `sequence`."""
    thresholds: np.ndarray
    """The highest least weight at which each clique is there."""

    def of_blocks(self, blocks: np.ndarray) -> _Arrivals:
        """A block arrives right after its last face, so that few holes are open at a time."""
        return _Arrivals(*_after_last_face(self.places, self.thresholds, blocks))


class _Pairs(NamedTuple):
    """The cliques of one order that close a hole, each with the block that fills it, if any."""

    flags: FlagComplex
    order: int
    arrivals: _Arrivals
    block_arrivals: _Arrivals
    tree: np.ndarray
    """The cliques that close no hole, from first to last."""
    closers: np.ndarray
    fillers: np.ndarray
    """From first to last."""
    unfilled: np.ndarray

    @staticmethod
    def of(
        flags: FlagComplex, order: int, arrivals: _Arrivals, tree: np.ndarray, effort: Effort
    ) -> _Pairs:
        blocks, classes = flags.faces[order + 1], SparseClasses(flags.counts[order], tree)
        later = arrivals.of_blocks(blocks)
        fillers, closers = classes.fill(
            Lists.of_rows(blocks), later.sequence, effort, arrivals.places
        )
        return _Pairs(flags, order, arrivals, later, tree, closers, fillers, classes.generators)

    def bars(self, lowest: float, cavities: int, effort: Effort) -> Bars:
        ends = self.block_arrivals.thresholds[self.fillers]
        lasting = np.flatnonzero(self.arrivals.thresholds[self.closers] > ends)
        closers = np.concatenate([self.unfilled, self.closers[lasting]])
        pairs = np.concatenate([np.full(len(self.unfilled), NEVER), lasting])
        born, filled = self.arrivals.thresholds[closers], np.append(ends, np.nan)[pairs]
        lifetime = born - np.fmax(filled, lowest)
        ranking = np.lexsort((-born, pairs != NEVER, -lifetime))
        closers, pairs = closers[ranking], pairs[ranking]
        cliques, blocks = self.flags.cliques[self.order : self.order + 2]
        filled_by = np.full((len(pairs), self.order + 2), -1, np.int32)
        filled_by[pairs != NEVER] = blocks[self.fillers[pairs[pairs != NEVER]]]
        traced = CavityList.empty(self.order)
        if cavities and len(closers):
            cycles = self._cycles(closers[:cavities], pairs[:cavities], effort)
            traced = CavityList.of(cycles, cliques, self.flags.weights[self.order])
        lives = born[ranking], filled[ranking], lifetime[ranking]
        return Bars(*lives, cliques[closers], filled_by, traced)

    def _cycles(self, closers: np.ndarray, pairs: np.ndarray, effort: Effort) -> Lists:
        """For each hole, a cycle whose last clique is its closer, and that is filled when it is.

        Of order 1, that is the shortest ring that the closer makes, if that is filled in time.
        """
        effort.show(f"Finding cycles of order {self.order}")
        # Cliques are numbered from the last to arrive, since `reduced` goes by the lowest number.
        numbers, cliques = (
            len(self.arrivals.places) - 1 - self.arrivals.places,
            self.arrivals.sequence[::-1],
        )
        blocks = self.flags.faces[self.order + 1][self.fillers[: pairs.max() + 1]]
        boundaries, owners = _reduced(numbers[blocks], len(numbers), effort)
        if self.order == 1:
            edges, size = self.flags.cliques[1], self.flags.counts[0]
            arguments = Neighbours.of(edges, size), edges, self.arrivals.places, closers, size
            _, rings = effort.run(close_rings, *arguments)
            others = Lists(rings.starts, numbers[rings.items].astype(np.int32))
            fits = effort.run(_are_filled_by, others, pairs, boundaries, owners)
            choice = np.where(fits, np.arange(len(pairs)) + boundaries.number, pairs)
        else:
            others = self._closed_with_tree(closers[pairs == NEVER], numbers, effort)
            choice = np.where(
                pairs == NEVER, (pairs == NEVER).cumsum() - 1 + boundaries.number, pairs
            )
        cycles = Lists.joined([boundaries, others]).take(choice)
        return Lists(cycles.starts, cliques[cycles.items].astype(np.int32))

    def _closed_with_tree(self, closers: np.ndarray, numbers: np.ndarray, effort: Effort) -> Lists:
        """Cancel each closer's faces with those of the tree, noting the cliques that are used."""
        if not len(closers):
            return Lists.of([])
        size, cliques = self.flags.counts[self.order - 1], np.concatenate([self.tree, closers])
        faces = self.flags.faces[self.order][cliques]
        rows = np.column_stack([size - 1 - faces, size + numbers[cliques]])
        cycles, _ = _reduced(rows, size + len(numbers), effort)
        cycles = cycles.take(np.arange(len(self.tree), len(cliques)))
        return Lists(cycles.starts, cycles.items - np.int32(size))


def _reduced(rows: np.ndarray, width: int, effort: Effort) -> tuple[Lists, np.ndarray]:
    """Each row plus earlier ones, so that no two start alike, and the row that starts with each."""
    columns, owners = reduced(Columns.of(np.sort(rows)), width, effort)
    return Lists(*columns), owners


def _no_bars() -> Bars:
    nothing, nodes = np.empty(0), np.empty((0, 2), np.int32)
    return Bars(nothing, nothing, nothing, nodes[:, :1], nodes, CavityList.empty(0))


def _inverse(sequence: np.ndarray) -> np.ndarray:
    places = np.empty(len(sequence), np.int64)
    places[sequence] = np.arange(len(sequence))
    return places


@kernel
def _after_last_face(
    places: np.ndarray, thresholds: np.ndarray, blocks: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The blocks' `_Arrivals`, by a counting sort on the place of each one's last face."""
    own_places, own_thresholds = np.zeros(len(blocks), np.int64), np.empty(len(blocks))
    free, by_place = np.zeros(len(places) + 1, np.int64), np.empty(len(places))
    for face in range(len(places)):
        by_place[places[face]] = thresholds[face]
    for block in range(len(blocks)):
        last = 0
        for side in range(blocks.shape[1]):
            last = max(last, places[np.uint32(blocks[block, side])])
        own_places[block], own_thresholds[block] = last, by_place[np.uint64(last)]
        free[np.uint64(last + 1)] += 1
    free, sequence = np.cumsum(free), np.empty(len(blocks), np.int64)
    for block in range(len(blocks)):
        last = own_places[block]
        sequence[np.uint64(free[last])], own_places[block] = block, free[last]
        free[last] += 1
    return sequence, own_places, own_thresholds


@kernel
def _are_filled_by(
    cycles: Lists, limits: np.ndarray, boundaries: Lists, owners: np.ndarray, meter: np.ndarray
) -> np.ndarray:
    """Whether each cycle is a sum of `boundaries` up to its limit. Any is, if that is NEVER."""
    filled = np.ones(len(limits), np.bool_)
    for cycle in np.flatnonzero(limits != NEVER):
        heap = list(np.sort(cycles.items[cycles.starts[cycle] : cycles.starts[cycle + 1]]))
        while len(heap) > 0 and filled[cycle] and not spend(meter, 50):
            first = heapq.heappop(heap)
            row = owners[first]
            if len(heap) > 0 and heap[0] == first:
                heapq.heappop(heap)
            elif row >= 0 and row <= limits[cycle]:
                for entry in range(boundaries.starts[row] + 1, boundaries.starts[row + 1]):
                    heapq.heappush(heap, boundaries.items[entry])
            else:
                filled[cycle] = False
    return filled
