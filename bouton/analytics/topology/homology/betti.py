"""Betti numbers over GF(2), order by order."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bouton.analytics.topology.effort import Effort, OutOfSpaceError
from bouton.analytics.topology.flag import grow
from bouton.analytics.topology.homology.flow import boundary
from bouton.analytics.topology.homology.matching import match
from bouton.analytics.topology.homology.rank import Columns, independent
from bouton.analytics.topology.network import Network


def homology(network: Network, top: int, effort: Effort) -> Iterator[int]:
    """Yield β₀ to β_top, each as the cells of its order less the ranks on either side."""
    cells, matrices = (_whole if network.is_directed else _critical)(network, top + 1, effort)
    cleared = np.zeros(cells, np.bool_)
    for order in range(top + 1):
        try:
            matrix = next(matrices, None)
            chosen = independent(matrix, cleared, order + 1, effort) if matrix else cleared[:0]
        except OutOfSpaceError as error:
            raise OutOfSpaceError(f"{error} at order {order}", order) from None
        yield len(cleared) - int(np.count_nonzero(cleared) + np.count_nonzero(chosen))
        cleared = chosen


def directed_bytes(counts: list[int]) -> int:
    """Two neighbouring orders are held at a time, with their faces both ways round."""
    sizes = [number * (8 * order + 48) for order, number in enumerate(counts)]
    return max(map(sum, zip(sizes, [0, *sizes], strict=False)), default=0)


def _whole(network: Network, top: int, effort: Effort) -> tuple[int, Iterator[Columns]]:
    """The number of nodes, and the boundaries of all cliques from order 1 to `top`."""
    return network.size, (
        Columns(np.arange(0, faces.size + 1, faces.shape[1]), faces.ravel())
        for _, faces in islice(grow(network.forward, effort), top)
    )


def _critical(network: Network, top: int, effort: Effort) -> tuple[int, Iterator[Columns]]:
    """The same for the cliques that a Morse matching leaves, which have the same homology."""
    tree = match(network.forward, top, effort)
    nodes, *higher = tree.critical()
    return len(nodes), (
        boundary(tree, network.size, order, critical, effort)
        for order, critical in enumerate(higher, 1)
    )
