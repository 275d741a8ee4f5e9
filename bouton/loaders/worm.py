"""The names of the worm's neurons."""

import csv
import re
from functools import cache
from importlib.resources import files


@cache
def classes() -> dict[str, str]:
    """The class of each of the hermaphrodite's 302 neurons."""
    text = files("bouton").joinpath("data/worm/neurons.csv").read_text(encoding="utf-8")
    return {row["neuron"]: row["type"] for row in csv.DictReader(text.splitlines())}


def spelling(name: str) -> str:
    """The usual spelling of a worm neuron, `VB1` for `VB01`. Any other name stays as it is."""
    unpadded = re.sub(r"^(AS|DA|DB|DD|VA|VB|VC|VD|CA|CP)0(\d)$", r"\1\2", name)
    return unpadded
