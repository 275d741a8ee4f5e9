"""Which cells the label of an expression row stands for."""

import re
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from bouton.loaders import worm


def members(labels: Sequence[str], cells: pd.DataFrame) -> pd.DataFrame:
    """The pairs (`label`, `name`) in which a label stands for one of `cells` (`name`, `type`).

    Each cell takes only its most specific labels: its own name, else a part of its class (as
    CeNGEN's `VC_4_5` or `IL2_DV`), else its type, else its class among the worm's neurons, else
    classes joined (`VD_DD`). `AWC_ON` and `AWC_OFF` both stand for both AWC neurons, since
    their side differs between animals.
    """
    given: dict[str, list[str]] = defaultdict(list)
    for label in dict.fromkeys(labels):
        given[worm.spelling(label)].append(label)
    pairs = []
    for name, cell_type in zip(cells["name"].tolist(), cells["type"].tolist(), strict=True):
        for rank in _labels(name, cell_type if isinstance(cell_type, str) else None):
            if found := [label for option in rank for label in given.get(option, ())]:
                pairs += [(label, name) for label in found]
                break
    return pd.DataFrame(sorted(pairs), columns=["label", "name"], dtype="str")


def _labels(name: str, cell_type: str | None) -> list[list[str]]:
    """The labels that could stand for a cell, from the most specific to the least."""
    name = worm.spelling(name)
    own_type = [worm.spelling(cell_type)] if cell_type else []
    worm_class = worm.classes().get(name)
    if worm_class is None:
        return [[name], own_type]
    member = name.removeprefix(worm_class)
    parts = []
    if re.fullmatch("[DV][LR]?", member):
        parts = [f"{worm_class}_DV"]
    elif member in ("L", "R"):
        parts = [f"{worm_class}_LR", *(["AWC_ON", "AWC_OFF"] if worm_class == "AWC" else [])]
    elif name in ("VC4", "VC5"):
        parts = ["VC_4_5"]
    return [[name], parts, own_type, [worm_class], ["VD_DD"] if worm_class in ("VD", "DD") else []]
