"""The hollow octahedra through one node. No cavity of order 2 is shorter.

An octahedron is a centre, an opposite node that is not beside it, and a square of nodes that are
beside both. Each side of the square stands for two triangles, one with each of those two nodes. So
the search is one for rings of four, in a graph whose edges are such pairs of triangles.
"""

import numpy as np

from bouton.analytics.topology.cavities.level import Level, Lists, holders
from bouton.analytics.topology.cavities.rings.candidates import find_candidates
from bouton.analytics.topology.cavities.shortlist import Shortlist
from bouton.analytics.topology.effort import Effort


class OctahedronSearch:
    """`level` is of order 2, and `labels` is a random cocycle on its triangles."""

    def __init__(self, level: Level, labels: np.ndarray) -> None:
        self.level, self.labels = level, labels
        self.corners_at_node = holders(level.nodes, level.node_count)
        self.corners_facing_edge = holders(level.faces, level.face_count)

    def shortest(self, centre: int, steps: int, effort: Effort) -> tuple[Lists, int | None]:
        """As `RingSearch.shortest`. The search always ends, whatever `steps` are."""
        near, far, sides = self._pairs_of_triangles(centre)
        nodes, ends = np.unique(sides, return_inverse=True)
        weights = self.level.weight[near] + self.level.weight[far]
        labels = self.labels[near] ^ self.labels[far]
        rows = 1024
        while True:
            shortlist = Shortlist.empty(rows, 4)
            find_candidates(len(nodes), ends.reshape(-1, 2), weights, labels, 4, shortlist, effort)
            if shortlist.is_complete:
                squares = shortlist.cycles().items.reshape(-1, 4)
                found = Lists.of_rows(np.hstack([near[squares], far[squares]]).astype(np.int32))
                return found, None if found.number else 8
            rows *= 16

    def _pairs_of_triangles(self, centre: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Triangles at the centre, and those across their outer edges that end at an opposite.

        Also give the two ends of each shared edge, numbered apart for each opposite node.
        """
        nodes = self.level.nodes
        corners = self.corners_at_node.take(np.array([centre])).items.astype(np.int64)
        across = self.corners_facing_edge.take(self.level.faces.ravel()[corners])
        near, opposite = corners[across.owners] // 3, nodes.ravel()[across.items]
        # A node that is beside the centre, and beside an outer edge, shares a triangle with it.
        is_opposite = ~np.isin(opposite, nodes[corners // 3], kind="table")
        near, far = near[is_opposite], across.items[is_opposite].astype(np.int64) // 3
        ends = nodes[near][nodes[near] != centre].reshape(-1, 2)
        return near, far, opposite[is_opposite, None].astype(np.int64) << 32 | ends
