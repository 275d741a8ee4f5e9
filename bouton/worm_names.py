"""The classes of the worm's neurons, and the spelling of their names."""

import csv
import re
from functools import cache
from pathlib import Path


@cache
def hermaphrodite() -> dict[str, dict[str, str]]:
    """The `type`, which is its class, `side` and `kind` of each of the 302 neurons."""
    text = (Path(__file__).parent / "data/worm/neurons.csv").read_text(encoding="utf-8")
    return {row["neuron"]: row for row in csv.DictReader(text.splitlines())}


@cache
def classes() -> dict[str, str]:
    """The class of each of the hermaphrodite's 302 neurons."""
    return {name: row["type"] for name, row in hermaphrodite().items()}


def spelling(name: str) -> str:
    """A ventral cord neuron without its padding, `VB1` for `VB01`. Other names stay as they are.

    `DB1/3` and `DB3/1`, two cells whose lineage varies, each go by their first number.
    """
    if name in ("DB1/3", "DB3/1"):
        return name[:3]
    return name[:2] + name[3] if re.fullmatch(r"(AS|D[ABD]|V[ABCD]|C[AP])0\d", name) else name
