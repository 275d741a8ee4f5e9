"""One spelling for each transmitter."""

import re
import unicodedata

_SPELLINGS = {
    "ACh": ("ach", "acetylcholine", "cholinergic"),
    "Glu": ("glu", "glut", "glutamate", "glutamatergic"),
    "GABA": ("gaba", "gabaergic"),
    "dopamine": ("da", "dop", "dopamine", "dopaminergic"),
    "serotonin": ("ser", "5-ht", "5ht", "serotonin", "serotonergic"),
    "octopamine": ("oct", "oa", "octopamine", "octopaminergic"),
    "histamine": ("his", "hist", "ha", "histamine", "histaminergic"),
    "tyramine": ("tyr", "ta", "tyramine", "tyraminergic"),
    "glycine": ("gly", "glycine", "glycinergic"),
    "betaine": ("betaine",),
}

_KNOWN = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
_NONE = ("", "unknown", "unclear", "unk", "none", "null", "na", "n/a", "nan", "-", "?", "0")


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().rstrip(".").lower()


def canonical(name: str) -> str:
    """bouton's spelling of a transmitter: `ACH` and `acetylcholine` are `ACh`.

    A name that bouton does not know stays as it is.
    """
    return _KNOWN.get(_plain(name), name.strip())


def known(name: str) -> bool:
    """Whether this is a transmitter that bouton knows by name."""
    return _plain(name) in _KNOWN


def named(cell: str) -> str | None:
    """The transmitter in a cell of a table, or None for a blank, `unknown` and the like."""
    return None if _plain(cell) in _NONE else canonical(cell)


def of_probability(column: str) -> str | None:
    """The transmitter whose probability a column such as `gaba_avg` or `ntGabaProb` holds."""
    letters = re.sub(r"[\W_]", "", column).lower()
    found = re.fullmatch(r"(?:nt)?(.+?)(?:avg|prob|probability)", letters)
    return _KNOWN.get(found[1]) if found else None
