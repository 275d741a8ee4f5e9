"""The names of the worm's cells."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from bouton.worm_names import classes as classes
from bouton.worm_names import hermaphrodite
from bouton.worm_names import spelling as spelling

_MALE_NEURONS = re.compile(
    r"CEM[DV][LR]|(MCM|PHD|PC[ABC]|SP[CDV]|R[1-9][AB])[LR]|HO[AB]|PV[VXYZ]|DV[EF]|(DX|EF)[1-4]"
    r"|PDC|PGA|C[AP]\d"
)
_CLASS_PARTS = re.compile(r"(IL2|RMD|RME)_(DV|LR)|AWC_(ON|OFF)|VC_4_5|VD_DD")
_OTHER_CELLS = {
    "muscle": re.compile(
        r"[dv]BWM[LR]\d+|BWM-[DV][LR]\d+|M[DV]([LR]|lr)\d\d|pm\d\w*|[uv]m[12]\w+|mu_\w+|anal|sph|int[LR]"
        r"|dgl[LR]\d|(aob|pob|gec|grt|cdl|ail|pil|pol|dsp|vsp|dsr|vsr)[LR]|LegacyBodyWallMuscles"
    ),
    "glia": re.compile(r"CEPsh[DV][LR]|GLR[DV]?[LR]|R\d(sh|st)[LR]"),
    "other": re.compile(
        r"mc[123][DVdv][LRlr]?|e[23](D|V[LR])|g1(p|A[LR])|g2[LR]|bm|exc_?(cell|gl)|hmc|hyp|int"
        r"|intestine|gonad|proctodeum"
    ),
}


def class_and_side(name: str) -> tuple[str | None, str | None]:
    """A neuron's class and side, in either sex. An unpaired neuron has no side.

    Examples
    --------
    >>> class_and_side("RMDVL"), class_and_side("CEMDR"), class_and_side("dBWML1")
    (('RMD', 'left'), ('CEM', 'right'), (None, None))
    """
    if row := hermaphrodite().get(name):
        return row["type"], row["side"] or None
    if _MALE_NEURONS.fullmatch(name):
        stem = re.sub(r"(?<=CEM)[DV][LR]$|(?<=...)[LR]$|\d$", "", name)
        return stem, {"L": "left", "R": "right"}.get(name[-1])
    return (name if name in _names() else None), None


@cache
def _names() -> frozenset[str]:
    return frozenset(classes()) | frozenset(classes().values())


def neuron(name: str) -> str | None:
    """The usual spelling of a worm neuron or class typed in any case, if `name` is one."""
    usual = spelling(unicodedata.normalize("NFKC", name).upper().rstrip(".").replace(" ", "_"))
    known = usual in _names() or _MALE_NEURONS.fullmatch(usual) or _CLASS_PARTS.fullmatch(usual)
    return usual if known else None


def other_cell(name: str) -> str | None:
    """What a cell of the worm is, if it is known to be no neuron: muscle, glia or other."""
    return next((kind for kind, names in _OTHER_CELLS.items() if names.fullmatch(name)), None)


def recognised(names: Collection[str]) -> bool:
    """Whether these are a worm's cells.

    Most must be, and not only by names such as M1 or DA1, which other animals have too.
    """
    if len(names) > 2000:
        return False
    neurons = [usual for name in names if (usual := neuron(name))]
    known = len(neurons) + sum(other_cell(name) is not None for name in names)
    return 2 * known > len(names) and any(re.match("[A-Z]{3}|V[BD]|D[BD]", n) for n in neurons)


def gene(name: str) -> str:
    """A gene named as the worm's are, in lower case: `glr-1` for `GLR-1`."""
    usual = unicodedata.normalize("NFKC", name).lower().rstrip(".")
    return usual if re.fullmatch(r"[a-z]{3}-\d+", usual) else name
