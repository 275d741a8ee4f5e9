"""Betti numbers over GF(2), order by order."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bouton.analytics.topology.effort import Effort, OutOfSpaceError
from bouton.analytics.topology.flag import cliques_by_order, next_order
from bouton.analytics.topology.homology.flow import boundary
from bouton.analytics.topology.homology.matching import Tree, match
from bouton.analytics.topology.homology.merging import independent_in_pieces
from bouton.analytics.topology.homology.rank import independent
from bouton.analytics.topology.network import Network, directed


def homology(network: Network, top: int, effort: Effort) -> Iterator[int]:
    """Yield β₀ to β_top, each as the cells of its order less the ranks on either side."""
    if network.is_directed:
        numbers = _directed(network, top, effort)
    else:
        numbers = _undirected(network, top, effort, match(network.forward, top + 1, effort))
    for order in range(top + 1):
        try:
            yield next(numbers)
        except OutOfSpaceError as error:
            raise OutOfSpaceError(f"{error} at order {order}", order) from None


def directed_bytes(counts: list[int]) -> int:
    """Two neighbouring orders are held at a time, with their faces both ways round."""
    sizes = [number * (8 * order + 48) for order, number in enumerate(counts)]
    return max(map(sum, zip(sizes, [0, *sizes], strict=False)), default=0)


def _directed(network: Network, top: int, effort: Effort) -> Iterator[int]:
    """From the boundaries of all cliques. The last order, the largest, is never held whole."""
    cleared = np.zeros(network.size, np.bool_)
    listed = islice(cliques_by_order(_hubs_first(network).forward, effort), max(top, 1))
    for order, (last, faces) in enumerate(listed, 1):
        below, chosen = len(cleared), independent_in_pieces([faces], cleared, order, effort)
        yield _uncleared(cleared) - len(chosen)
        cleared = np.zeros(len(faces), np.bool_)
        cleared[chosen] = True
        if order == top:
            pieces = (each for _, each in next_order(network.size, below, last, faces, effort))
            yield _uncleared(cleared) - len(independent_in_pieces(pieces, cleared, top + 1, effort))


def _hubs_first(network: Network) -> Network:
    """Renumber nodes by falling degree, so that the cliques of a dense core lie close in memory."""
    degrees = np.bincount(network.edges.ravel(), minlength=network.size)
    numbers = np.argsort(np.argsort(-degrees, kind="stable"))
    return directed(network.size, *numbers[network.edges.T])


def _undirected(network: Network, top: int, effort: Effort, tree: Tree) -> Iterator[int]:
    """From the cliques that a Morse matching leaves, which have the same homology."""
    nodes, *higher = tree.critical()
    cleared = np.zeros(len(nodes), np.bool_)
    for order in range(1, top + 2):
        chosen = cleared[:0]
        if order <= len(higher):
            matrix = boundary(tree, network.size, order, higher[order - 1], effort)
            chosen = independent(matrix, cleared, order, effort)
        yield _uncleared(cleared) - int(np.count_nonzero(chosen))
        cleared = chosen


def _uncleared(cleared: np.ndarray) -> int:
    return len(cleared) - int(np.count_nonzero(cleared))
