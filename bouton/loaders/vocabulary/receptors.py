"""The gene families that are receptors, and the transmitters that they are known to bind."""

import re

TRANSCRIPTOME = 500
"""A table of expression with more genes than this is not a list of receptors."""

# Ligand-gated channels, and the G protein-coupled receptors of transmitters and monoamines.
# Each entry names the genes of the worm, of the fly and of mammals, in that order.
_LIGANDS = {
    "ACh": (
        r"acr-\d+|acc-[1-4]|deg-3|des-2|eat-2|lev-[18]|unc-(29|38|63)|gar-[1-3]"
        r"|lgc-(39|40|4[6-9]|5[78])",
        r"nAChR-?(alpha|beta|α|β)\d|mAChR-[ABC]",
        r"Chrn([ab]\d+|[deg])|Chrm\d",
    ),
    "Glu": (
        r"glr-\d|nmr-[12]|glc-\d|avr-1[45]|mgl-[1-3]",
        r"GluCl(alpha|α)?|GluRI[AB]|GluRII[A-E]|Nmdar[12]|KaiR1D|Ekar|Grik|clumsy|mGluR",
        r"Gri[ak]\d|Grin(1|2[a-d]|3[ab])|Grm\d",
    ),
    "GABA": (
        r"gab-1|unc-49|exp-1|lgc-3[5-8]|gbb-[12]",
        r"Rdl|Lcch3|Grd|CG8916|GABA-B-R[1-3]",
        r"Gabr([abgr]\d|[depq])|Gabbr[12]",
    ),
    "glycine": (r"Glra\d|Glrb",),
    "histamine": (r"ort|HisCl[12]", r"Hrh\d"),
    "dopamine": (r"dop-[1-6]|lgc-5[1-46]", r"Dop1R[12]|Dop2R|DopEcR", r"Drd\d"),
    "serotonin": (r"ser-[1457]|mod-1|lgc-(40|50)", r"5-HT(1[AB]|2[AB]|7)", r"Htr\d[a-f]?"),
    "octopamine": (r"octr-1|ser-[36]|lgc-39", r"Oamb|Oct(alpha|beta|α|β)\dR|Oct-TyrR"),
    "tyramine": (r"ser-2|tyra-[23]|lgc-(39|5[12456])", r"Oct-TyrR|TyrR(II)?"),
    "betaine": (r"acr-2[03]|deg-3|des-2|lgc-41",),
}
_BY_LIGAND = {name: re.compile("|".join(genes), re.IGNORECASE) for name, genes in _LIGANDS.items()}
_OTHERS = re.compile(r"lgc-\d+|ggr-[1-3]|pbo-[56]|cup-4|Grid[12]|Adr[ab]\d[a-d]?", re.IGNORECASE)


def ligands(gene: str) -> list[str] | None:
    """The transmitters that a receptor binds, if any is listed, or None if it is no known receptor.

    Examples
    --------
    >>> ligands("GluClalpha"), ligands("lgc-4"), ligands("eat-4")
    (['Glu'], [], None)
    """
    found = [name for name, genes in _BY_LIGAND.items() if genes.fullmatch(gene)]
    return found if found or _OTHERS.fullmatch(gene) else None
