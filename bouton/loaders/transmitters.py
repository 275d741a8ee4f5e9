"""One spelling for each transmitter."""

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

KNOWN = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
"""Each known spelling, in lower case, with the name that bouton uses."""

NONE = ("unknown", "unclear", "unk", "none", "na", "n/a", "nan", "-")
"""What tables write where they name no transmitter."""


def canonical(name: str) -> str:
    """bouton's spelling of a transmitter: `ACH` and `acetylcholine` are `ACh`.

    A name that bouton does not know stays as it is.
    """
    return KNOWN.get(name.strip().lower(), name.strip())
