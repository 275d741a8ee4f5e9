"""What the names of cells say: mirror images, and the worm's muscles and late cells."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

LATE_CLASSES = ("ALN", "AQR", "AVF", "AVM", "HSN", "PLN", "PVN", "RMF", "RMH", "SDQ")
"""The worm's neurons that join the brain after hatching (Witvliet et al. 2021)."""

_SIDE = re.compile(r"(?<=.)[LR]$|(?<=BWM)[LR](?=\d)|(?<=BWM-[DV])[LR](?=\d)")
_COOK_MUSCLE = re.compile(r"([dv])BWM([LR])(\d+)")


def mirror_images(names: Sequence[str]) -> np.ndarray:
    """For each name, the place of its twin with L and R exchanged, or its own if it has none.

    >>> mirror_images(["AVAL", "AVAR", "AVL", "BWM-DL01", "BWM-DR01"]).tolist()
    [1, 0, 2, 4, 3]
    """
    swapped = [_SIDE.sub(lambda side: "R" if side[0] == "L" else "L", name) for name in names]
    places = pd.Index(names).get_indexer(swapped)
    return np.where(places < 0, np.arange(len(names)), places)


def muscle_spelling(name: str) -> str:
    """A body wall muscle as Witvliet et al. name it: `BWM-DL01` for Cook et al.'s `dBWML1`."""
    found = _COOK_MUSCLE.fullmatch(name)
    return f"BWM-{found[1].upper()}{found[2]}{int(found[3]):02}" if found else name


def joins_late(names: Sequence[str]) -> np.ndarray:
    """Whether each of these worm cells or classes joins the brain after hatching."""
    return np.array([name[:3] in LATE_CLASSES and name[3:] in ("", "L", "R") for name in names])
