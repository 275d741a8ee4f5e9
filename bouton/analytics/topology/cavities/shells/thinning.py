"""Making a cocycle smaller without changing the cycles on which it is odd."""

import numpy as np

from bouton.analytics.compiled import kernel, step
from bouton.analytics.topology.cavities.level import Lists

IDLE_SWEEPS = 8
NO_SLACK = np.empty(0)


def thin(odd: np.ndarray, faces: np.ndarray, cliques_at: Lists, slacks: np.ndarray) -> np.ndarray:
    """Sweep the faces of `odd`, flipping all cliques at one if that adds at most the next slack.

    Falling slacks anneal it. Once they are used up a flip may add nothing, and the sweeps end when
    they have stopped gaining. `odd` is changed in place.
    """
    size = len(cliques_at.starts) - 1
    counts = np.bincount(faces[np.flatnonzero(odd.view(np.bool_))].ravel(), minlength=size)
    listed, active = counts > 0, np.empty(size, np.int64)
    active[: np.count_nonzero(listed)] = touched = np.flatnonzero(listed)
    _sweep(odd, faces, cliques_at, slacks, counts, listed, active, len(touched))
    return odd


@kernel
def _sweep(
    odd: np.ndarray,
    faces: np.ndarray,
    cliques_at: Lists,
    slacks: np.ndarray,
    counts: np.ndarray,
    listed: np.ndarray,
    active: np.ndarray,
    size: int,
) -> None:
    """`counts` has each face's odd cliques. Every face that has one is `listed` in `active`."""
    draw = idle = 0
    while size and idle < IDLE_SWEEPS:
        idle += draw >= len(slacks)
        for face in active[:size]:
            first, last = cliques_at.starts[face], cliques_at.starts[face + 1]
            saving, slack = 2 * counts[face] - (last - first), 0.0
            if draw < len(slacks):
                slack = slacks[draw]
                draw += 1
            if counts[face] and saving + slack >= 0:
                idle *= saving <= 0
                for clique in cliques_at.items[first:last]:
                    odd[clique] ^= 1
                    for other in faces[clique]:
                        counts[other] += 1 if odd[clique] else -1
                        if not listed[other]:
                            listed[other], active[size] = True, other
                            size += 1
        size = _drop_empty(counts, listed, active[:size])


@step
def _drop_empty(counts: np.ndarray, listed: np.ndarray, active: np.ndarray) -> int:
    size = 0
    for face in active:
        listed[face], active[size] = counts[face] > 0, face
        size += listed[face]
    return size
