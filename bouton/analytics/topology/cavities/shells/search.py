"""An exhaustive search for the best cycle of a given length that meets a cocycle oddly.

A cycle grows from a seed clique of the cocycle, always by closing the open face that has the fewest
options. The best odd cycle has no smaller cycle inside it, which lets three rules prune the search:

- A clique that has been tried at a step is left out of the later branches of that step.
- It holds no more than half of a block's boundary, and of two equal halves the heavier one, since
  the other half could take its place.
- With n nodes it has at least kn − (k + 2)(k − 1) cliques. That is the lower bound theorem, which
  holds for such cycles because their graphs are rigid (Fogelsanger 1988). A node that is closed
  all round and then used again counts twice: splitting it in two leaves such a cycle.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bouton.analytics.compiled import inlined, kernel
from bouton.analytics.topology.cavities.level import LENGTH, Level, Lists, holders, rows_holding
from bouton.analytics.topology.cavities.shells.thinning import NO_SLACK, thin
from bouton.analytics.topology.effort import Effort, spend

OPEN, BANNED = range(2)
NEXT, END, CHOSEN, MARK, NODES, ODD, WEIGHT = range(7)


class Search(NamedTuple):
    """What a search reads, and its working state, which each search leaves as it found it."""

    level: Level
    cliques_at: Lists
    """The cliques at each face, without those that no cycle can hold."""
    apex: np.ndarray
    """For each entry of `cliques_at`, the clique's node that is not on the face."""
    usable: np.ndarray
    sizes: np.ndarray
    """How many faces are OPEN, and how many cliques are BANNED."""
    open_faces: np.ndarray
    """The faces that lie in an odd number of the chosen cliques."""
    place: np.ndarray
    """Each face's place among those, or −1."""
    rim: np.ndarray
    """How many open faces hold each node."""
    banned: np.ndarray
    trail: np.ndarray
    """The banned cliques, oldest first."""
    spare: np.ndarray
    """For each block, the cost of its cliques that are not chosen, less that of the chosen."""

    @staticmethod
    def of(level: Level) -> Search:
        size, width = level.faces.shape
        starts, places = holders(level.faces, level.face_count)
        usable = np.ones(size, np.bool_)
        _prune(level.faces, rows_holding(level.faces, level.face_count), np.diff(starts), usable)
        kept = usable[places // width]
        starts, places = np.append(0, np.cumsum(kept))[starts], places[kept]
        return Search(
            level,
            Lists(starts, places // width),
            level.nodes.ravel()[places].view(np.uint32),
            usable,
            sizes=np.zeros(2, np.int64),
            open_faces=np.empty(level.face_count, np.uint32),
            place=np.full(level.face_count, -1, np.int32),
            rim=np.zeros(level.node_count, np.int32),
            banned=np.zeros(size, np.bool_),
            trail=np.empty(size, np.uint32),
            spare=Lists.of_rows(level.blocks).sums(LENGTH - level.weight),
        )

    def thin(self, cocycle: np.ndarray, slacks: np.ndarray = NO_SLACK) -> np.ndarray:
        return thin(cocycle & self.usable, self.level.faces, self.cliques_at, slacks)

    def best(
        self, odd: np.ndarray, length: int, steps: int, effort: Effort
    ) -> tuple[np.ndarray | None, int]:
        """Look for the heaviest cycle of `length` that meets `odd` oddly. None may be shorter.

        Also return the steps taken. If they exceed `steps`, the search was cut short.
        """
        seeds = np.flatnonzero(odd.view(np.bool_))
        widest = int(np.diff(self.cliques_at.starts).max())
        options = np.concatenate([seeds, np.empty((length + 2) * widest, np.int64)])
        frames = np.zeros((length + 2, 7), np.int64)
        frames[0, END] = len(seeds)
        cycle = np.full(length, -1, np.int32)
        taken = effort.run(_search, self, odd, options, frames, cycle, steps)
        return (cycle if cycle[0] >= 0 else None), taken


@kernel
def _prune(faces: np.ndarray, cliques_at: Lists, count: np.ndarray, usable: np.ndarray) -> None:
    """Remove cliques that are alone at one of their faces, until there is none."""
    queue, size = np.empty(len(count), np.int64), 0
    for face in range(len(count)):
        if count[face] == 1:
            queue[size] = face
            size += 1
    while size:
        size -= 1
        lone = queue[size]
        for clique in cliques_at.items[cliques_at.starts[lone] : cliques_at.starts[lone + 1]]:
            if usable[clique]:
                usable[clique] = False
                for face in faces[clique]:
                    count[face] -= 1
                    if count[face] == 1:
                        queue[size] = face
                        size += 1


@kernel
def _search(
    search: Search,
    odd: np.ndarray,
    options: np.ndarray,
    frames: np.ndarray,
    best: np.ndarray,
    steps: int,
    meter: np.ndarray,
) -> int:
    """Depth first. Frame d has the options for clique d, and the totals of those before it."""
    level, length = search.level, len(best)
    order = level.nodes.shape[1] - 1
    most_nodes = (length + (order + 2) * (order - 1)) // order
    depth, taken, heaviest, halted = 0, 0, -1, False
    while True:
        if halted or frames[depth, NEXT] == frames[depth, END]:
            if depth == 0:
                _unban(search, 0)
                return taken
            depth -= 1
            _take_back(search, frames[depth, CHOSEN])
            _unban(search, frames[depth, MARK])
            continue
        clique = options[frames[depth, NEXT]]
        frames[depth, NEXT] += 1
        _ban(search, clique)
        frames[depth, CHOSEN], frames[depth, MARK] = clique, search.sizes[BANNED]
        nodes = frames[depth, NODES]
        for corner in range(order + 1):
            nodes += search.rim[level.nodes[clique, corner]] == 0
        stuck, work = _is_dead_end(search, clique) if nodes == most_nodes else (False, 0)
        taken += work
        if stuck:
            continue
        work = _choose(search, clique)
        depth += 1
        frames[depth, NODES] = nodes
        frames[depth, ODD] = frames[depth - 1, ODD] ^ odd[clique]
        frames[depth, WEIGHT] = frames[depth - 1, WEIGHT] + level.weight[clique]
        frames[depth, NEXT] = frames[depth, END] = frames[depth - 1, END]
        if search.sizes[OPEN] == 0:
            if frames[depth, ODD] and frames[depth, WEIGHT] > heaviest:
                heaviest = frames[depth, WEIGHT]
                for index in range(length):
                    best[index] = frames[index, CHOSEN]
        elif search.sizes[OPEN] <= (length - depth) * (order + 1):
            face, looked = _tightest_face(search, nodes < most_nodes)
            work += looked
            for entry in range(search.cliques_at.starts[face], search.cliques_at.starts[face + 1]):
                if _is_option(search, entry, nodes < most_nodes):
                    options[frames[depth, END]] = search.cliques_at.items[entry]
                    frames[depth, END] += 1
        taken += work
        halted = spend(meter, work) or taken > steps


@inlined
def _is_option(search: Search, entry: int, may_grow: bool) -> bool:
    allowed = not search.banned[search.cliques_at.items[entry]]
    return allowed & (may_grow | (search.rim[search.apex[entry]] > 0))


@inlined
def _is_dead_end(search: Search, clique: int) -> tuple[bool, int]:
    """Whether a clique would open a face that only a new node can close, and the work to tell."""
    looked = 0
    for corner in range(search.level.faces.shape[1]):
        face = search.level.faces[clique, corner]
        if search.place[face] < 0:
            for entry in range(search.cliques_at.starts[face], search.cliques_at.starts[face + 1]):
                looked += 1
                if _is_option(search, entry, False):
                    break
            else:
                return True, looked
    return False, looked


@inlined
def _tightest_face(search: Search, may_grow: bool) -> tuple[int, int]:
    """The open face with the fewest options, and the work of finding it."""
    tightest, fewest, looked = 0, 1 << 60, 0
    for index in range(search.sizes[OPEN] - 1, -1, -1):
        face, count = search.open_faces[index], 0
        for entry in range(search.cliques_at.starts[face], search.cliques_at.starts[face + 1]):
            looked += 1
            if _is_option(search, entry, may_grow):
                count += 1
                if count >= fewest:
                    break
        if count < fewest:
            tightest, fewest = face, count
            if count == 0:
                break
    return tightest, looked


@inlined
def _choose(search: Search, clique: int) -> int:
    """Add a clique, ban those that would then make a block's other side cheaper, and count work."""
    level = search.level
    _toggle_faces(search, clique)
    first, last = level.blocks_at.starts[clique], level.blocks_at.starts[clique + 1]
    for entry in range(first, last):
        block = level.blocks_at.items[entry]
        search.spare[block] -= 2 * (LENGTH - level.weight[clique])
        if search.spare[block] < 2 * LENGTH:
            for side in range(level.blocks.shape[1]):
                other = level.blocks[block, side]
                if search.spare[block] < 2 * (LENGTH - level.weight[other]):
                    _ban(search, np.int64(other))
    return (last - first + level.nodes.shape[1]) * level.blocks.shape[1]


@inlined
def _take_back(search: Search, clique: int) -> None:
    level = search.level
    _toggle_faces(search, clique)
    for entry in range(level.blocks_at.starts[clique], level.blocks_at.starts[clique + 1]):
        search.spare[level.blocks_at.items[entry]] += 2 * (LENGTH - level.weight[clique])


@inlined
def _toggle_faces(search: Search, clique: int) -> None:
    level, opened = search.level, 0
    for corner in range(level.faces.shape[1]):
        face = level.faces[clique, corner]
        change = 1 if search.place[face] < 0 else -1
        if change > 0:
            search.open_faces[search.sizes[OPEN]], search.place[face] = face, search.sizes[OPEN]
        else:
            last = search.open_faces[search.sizes[OPEN] - 1]
            search.open_faces[search.place[face]], search.place[last] = last, search.place[face]
            search.place[face] = -1
        search.sizes[OPEN] += change
        search.rim[level.nodes[clique, corner]] -= change  # the one node that is not on this face
        opened += change
    for corner in range(level.faces.shape[1]):
        search.rim[level.nodes[clique, corner]] += opened


@inlined
def _ban(search: Search, clique: int) -> None:
    if not search.banned[clique]:
        search.banned[clique], search.trail[search.sizes[BANNED]] = True, clique
        search.sizes[BANNED] += 1


@inlined
def _unban(search: Search, keep: int) -> None:
    for index in range(keep, search.sizes[BANNED]):
        search.banned[search.trail[index]] = False
    search.sizes[BANNED] = keep
