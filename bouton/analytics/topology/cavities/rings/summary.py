"""A summary of many rings: the types of their cells, and their commonest patterns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from bouton.analytics.compiled import kernel
from bouton.analytics.parallel import spread
from bouton.analytics.rewiring import swapped
from bouton.analytics.topology.cavities.cavity import CavityList
from bouton.analytics.topology.cavities.mapping import Method, cavity_map
from bouton.analytics.topology.network import Network, undirected
from bouton.errors import InputError

MOST_PATTERNS = 1000
"""The rows in a table of patterns."""

SYMBOLS = np.array(["+", "-", "?"], object)
"""For an edge that is excitatory, inhibitory, or neither."""


@dataclass(frozen=True)
class Census:
    """Three tables, each with the commonest first.

    Each has `cavities` and their `share` of all rings. Beside random networks it also has the mean
    and the standard deviation of that share in those, `random_share` and `random_sd`, and `ratio`.
    """

    types: pd.DataFrame
    """A row a `type`, with its number of `cells`. `cavities` are the rings that hold any."""
    type_rings: pd.DataFrame
    """A row for each `ring` of types and its `length`. Rings with an untyped cell have no row."""
    sign_rings: pd.DataFrame
    """A row for each `ring` of edge signs and its `length`."""
    random_rings: list[int]
    """The number of rings in each random network."""


def census(
    network: Network,
    rings: CavityList,
    types: Sequence[str | None],
    signs: np.ndarray | None = None,
    random: int = 0,
    seed: int = 0,
    method: Method = "shortest",
) -> Census:
    """Count a network's cavities of order 1 by the types of their cells and the signs of edges.

    Two rings have one pattern if one can be turned or mirrored into the other.

    Parameters
    ----------
    network, rings
        An undirected network, and its cavities of order 1.
    types
        Each node's type, or None.
    signs
        The sign of each of `network.arcs`: 1, −1 or 0. An edge has that of its arcs' signed
        weights added up.
    random
        The number of random networks to map and count in the same way. In each, an arc keeps its
        first node, weight and sign, and every node keeps its numbers of inputs and outputs. If
        every arc has an equal one back, as gap junctions do, it keeps its number of partners.
    seed
        The seed of those networks.
    method
        The method by which `rings` were found.

    Returns
    -------
    Census
        Tables of types, and of the 1,000 commonest rings by type and by sign.

    Examples
    --------
    >>> square = undirected(4, [0, 1, 2, 3], [1, 2, 3, 0])
    >>> rings = cavity_map(square).cavities[1]
    >>> found = census(square, rings, ["L1", "Mi1", "L1", "T4"], np.array([1, -1, -1, 1]))
    >>> found.type_rings["ring"][0], found.sign_rings["ring"][0]
    ('L1, Mi1, L1, T4', '+, +, -, -')
    """
    arcs = network.arcs or network
    if len(types) != network.size:
        raise InputError(f"There are {len(types):,} types for {network.size:,} nodes.")
    if signs is not None and len(signs) != len(arcs.edges):
        raise InputError(f"There are {len(signs):,} signs for {len(arcs.edges):,} arcs.")
    if random < 0 or seed < 0:
        raise InputError("The number of random networks and the seed must be 0 or more.")
    codes, names = pd.factorize(np.array(types, object), sort=True)
    signed = arcs.weight * (0 if signs is None else signs)
    around = _Around.of(network, rings, codes, arcs.edges, signed)
    seeds = np.random.SeedSequence(seed).spawn(random)
    others = spread(partial(_at_random, arcs, signed, codes, method), seeds, "Random networks")
    counts = [(len(rings), around.counts()), *others]

    def table(kind: int, most: int | None = None) -> pd.DataFrame:
        return _beside_random([(total, each[kind]) for total, each in counts], most)

    by_type = table(0)
    by_type.insert(0, "type", names[by_type.index])
    by_type.insert(1, "cells", np.bincount(codes + 1)[by_type.index + 1])
    return Census(
        by_type.reset_index(drop=True),
        around.spelled(table(1, MOST_PATTERNS), around.types, names),
        around.spelled(table(2, MOST_PATTERNS), around.signs, SYMBOLS),
        [total for total, _ in others],
    )


@dataclass(frozen=True)
class _Around:
    """The codes of the types and signs that are met on a walk round each ring, or −1 for none."""

    starts: np.ndarray
    types: np.ndarray
    signs: np.ndarray

    @staticmethod
    def of(
        network: Network, rings: CavityList, types: np.ndarray, arcs: np.ndarray, signed: np.ndarray
    ) -> _Around:
        net = np.bincount(network.rows_of(np.sort(arcs)), signed, len(network.edges))
        nodes, rows = rings.walk()
        met = net[network.rows_of(rings.faces[rows])]
        return _Around(rings.starts, types[nodes], np.select([met > 0, met < 0], [0, 1], 2))

    def counts(self) -> list[pd.Series]:
        """The number of rings with each type, each pattern of types and each pattern of signs."""
        owners = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        typed = self.types >= 0
        held = pd.unique(owners[typed] << 32 | self.types[typed]) & 0xFFFFFFFF
        patterns = [_patterns(self.starts, codes) for codes in (self.types, self.signs)]
        keys = [held, *(each[each != 0] for each in patterns)]
        return [pd.Series(*np.unique(each, return_counts=True)[::-1]) for each in keys]

    def spelled(self, table: pd.DataFrame, codes: np.ndarray, words: np.ndarray) -> pd.DataFrame:
        """Give a table whose index holds patterns the columns `ring` and `length` instead."""
        patterns, examples = np.unique(_patterns(self.starts, codes), return_index=True)
        rings = [
            min(_turns(codes[self.starts[ring] : self.starts[ring + 1]].tolist()))
            for ring in examples[np.searchsorted(patterns, table.index)]
        ]
        table = table.reset_index(drop=True)
        texts = [", ".join(map(str, words[ring])) for ring in rings]
        table.insert(0, "ring", pd.Series(texts, dtype=object))
        table.insert(1, "length", np.array(list(map(len, rings)), np.int64))
        return table.sort_values(["cavities", "ring"], ascending=[False, True], ignore_index=True)


def _turns(ring: list[int]) -> Iterator[list[int]]:
    for way in (ring, ring[::-1]):
        yield from (way[start:] + way[:start] for start in range(len(ring)))


def _at_random(
    arcs: Network,
    signed: np.ndarray,
    types: np.ndarray,
    method: Method,
    seed: np.random.SeedSequence,
) -> tuple[int, list[pd.Series]]:
    random, weight = np.random.default_rng(seed), arcs.weight
    back = undirected(arcs.size, arcs.edges[:, 1], arcs.edges[:, 0], weight).arcs or arcs
    if np.array_equal(back.edges, arcs.edges) and np.array_equal(back.weight, weight):
        kept = random.permutation(np.flatnonzero(arcs.edges[:, 0] < arcs.edges[:, 1]))
        edges = swapped(arcs.size, arcs.edges[kept], random, directed=False)
        weight, signed = weight[kept], signed[kept]
    else:
        edges = swapped(arcs.size, arcs.edges, random, directed=True)
    network = undirected(arcs.size, edges[:, 0], edges[:, 1], weight)
    rings = [*cavity_map(network, 1, method).cavities, CavityList.empty(1)][1]
    return len(rings), _Around.of(network, rings, types, edges, signed).counts()


def _beside_random(networks: list[tuple[int, pd.Series]], most: int | None) -> pd.DataFrame:
    """From each network's number of rings and its counts, the real network's first."""
    (total, counts), *others = networks
    counts = counts.sort_values(ascending=False, kind="stable").iloc[:most]
    table = pd.DataFrame({"cavities": counts, "share": counts / max(total, 1)})
    if not others:
        return table
    shares = pd.concat(
        [each.reindex(counts.index, fill_value=0) / max(rings, 1) for rings, each in others], axis=1
    )
    mean = shares.mean(axis=1)
    return table.assign(
        random_share=mean, random_sd=shares.std(axis=1), ratio=table["share"] / mean.where(mean > 0)
    )


@kernel
def _patterns(starts: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each ring that turning or mirroring leaves alone, or 0 if a code is −1."""
    patterns = np.zeros(len(starts) - 1, np.uint64)
    for ring in range(len(patterns)):
        around = codes[starts[ring] : starts[ring + 1]]
        if around.min() < 0:
            continue
        for first in range(len(around)):
            for direction in (1, -1):
                mixed = np.uint64(len(around))
                for place in range(len(around)):
                    mixed += np.uint64(around[(first + direction * place) % len(around)] << 32)
                    mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
                    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
                patterns[ring] += mixed
    return patterns
