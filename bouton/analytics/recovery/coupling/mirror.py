"""Left and right: which pair of neurons is the mirror image of which."""

import numpy as np

OTHER_SIDE = {"L": "R", "R": "L"}
ASYMMETRIC = frozenset({"ASEL", "ASER", "AWCL", "AWCR"})
"""The left and right neurons of C. elegans that are known to differ in function."""
UNPAIRED = frozenset({"AQR", "AVL", "PQR", "PVR", "RIR"})
"""The neurons of C. elegans whose last letter is not a side."""


def mirror_images(names: list[str]) -> np.ndarray:
    """For each neuron, the index of its twin on the other side, as AVAR is of AVAL.

    A neuron with no side is its own image. One that differs from its twin, or whose twin is not
    among `names`, gets -1.

    >>> mirror_images(["AVAL", "AVAR", "RID", "ASEL", "ASER", "RIML"]).tolist()
    [1, 0, 2, -1, -1, -1]
    """
    index = {name: place for place, name in enumerate(names) if name not in ASYMMETRIC}

    def image(name: str) -> str:
        if name in UNPAIRED or name[-1:] not in OTHER_SIDE:
            return name
        return name[:-1] + OTHER_SIDE[name[-1]]

    return np.array([index.get(image(name), -1) for name in names])


def has_mirror_pair(images: np.ndarray) -> np.ndarray:
    """For each pair of neurons, whether its mirror image exists and is a different pair."""
    neurons = np.arange(len(images))
    sideless, known = images == neurons, images >= 0
    same_pair = np.outer(sideless, sideless) | (images[:, None] == neurons)
    return np.outer(known, known) & ~same_pair
