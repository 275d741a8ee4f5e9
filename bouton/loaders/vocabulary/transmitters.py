"""One spelling for each transmitter, and the properties under which sources give them."""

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
    "nitric oxide": ("nitric oxide", "nitric_oxide", "nitricoxide"),
}

NEGATIVE = "-negative"
"""The ending of a transmitter that a cell was tested for and does not have: `GABA-negative`."""

KNOWN_PROPERTIES = (
    "knownNt",
    "known_nt",  # flywire_annotations
    "neurotransmitter_verified",  # BANC
    "Verified NT type",  # Codex
    "ground_truth",  # the male CNS
    "transmitter",
    "neurotransmitter",
)
"""The properties of a cell that hold its transmitters as experiments show them."""

CONSENSUS_PROPERTIES = (
    "consensusNt",
    "consensus_nt",
    "celltypePredictedNt",
    "celltype_predicted_nt",
)
"""Those that hold a source's own conclusion for the cell's type, the best first."""

PROBABILITY_PROPERTIES = {
    "ntAcetylcholineProb": "ACh",
    "ntGlutamateProb": "Glu",
    "ntGabaProb": "GABA",
    "ntGlycineProb": "glycine",
    "ntHistamineProb": "histamine",
    "ntDopamineProb": "dopamine",
    "ntSerotoninProb": "serotonin",
    "ntOctopamineProb": "octopamine",
    "ntTyramineProb": "tyramine",
    "ach_avg": "ACh",
    "glut_avg": "Glu",
    "gaba_avg": "GABA",
    "da_avg": "dopamine",
    "ser_avg": "serotonin",
    "oct_avg": "octopamine",
}
"""Those that hold a classifier's probabilities, as neuPrint and Codex name them."""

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
    return None if is_blank(cell) else canonical(cell)


def is_blank(cell: str) -> bool:
    """Whether a cell of a table says only that nothing is known."""
    return _plain(cell) in _NONE


def listed(cell: str) -> dict[str, bool]:
    """The transmitters in a list, each with whether it is present or was looked for in vain.

    One that is in doubt (`GABA?`), or that the list both affirms and denies, is left out.

    Examples
    --------
    >>> listed("acetylcholine; sNPF, gaba-negative")
    {'ACh': True, 'sNPF': True, 'GABA': False}
    """
    found: dict[str, set[bool]] = {}
    for part in [] if is_blank(cell) else re.split(r"[,;|+/&]| and ", cell):
        text, denied = re.subn(r"(^|[-_ ]+)neg(ative)?$", "", part.strip(), flags=re.IGNORECASE)
        if (name := named(text)) and not name.endswith("?"):
            found.setdefault(name, set()).add(not denied)
    return {name: each.pop() for name, each in found.items() if len(each) == 1}


def of_probability(column: str) -> str | None:
    """The transmitter whose probability a column such as `gaba_avg` or `ntGabaProb` holds."""
    letters = re.sub(r"[\W_]", "", column).lower()
    found = re.fullmatch(r"(?:nt)?(.+?)(?:avg|prob|probability)", letters)
    return _KNOWN.get(found[1]) if found else None
