"""Which method suits the evidence, and whether a method that was asked for can run."""

import numpy as np

from bouton.analytics.polarity.known import KnownSigns
from bouton.analytics.polarity.methods.models import ALPHAS, LEARNERS, MAX_ENSEMBLE, NETWORK
from bouton.analytics.polarity.methods.transmitter import OUTCOMES, SPECIES_RULES, CellSigns
from bouton.analytics.polarity.options import Options
from bouton.errors import InputError, TooLargeError


def choose(
    known: KnownSigns, cell_signs: CellSigns, species: str | None, options: Options
) -> tuple[str, str]:
    """The method, and the reason for it."""
    if not len(known.wiring):
        raise InputError("There are no connections to sign. Load some, or widen the selection.")
    method, reason = str(options.method), "as asked"
    if method == "auto":
        method, reason = _best(known, cell_signs, species, options)
    if lack := missing_evidence(method, known, cell_signs, species):
        raise InputError(f"The method {method} {lack}.")
    if method == "ensemble" and len(known.wiring) > MAX_ENSEMBLE:
        raise TooLargeError(
            f"The ensemble takes up to {MAX_ENSEMBLE:,} connections, and there are "
            f"{len(known.wiring):,}. Select fewer, or use the method spa or sl3."
        )
    scoring = (*LEARNERS, *NETWORK)
    for option, given, methods in (
        ("alpha", options.alpha is not None, tuple(ALPHAS)),
        ("search", options.search, tuple(ALPHAS)),
        ("threshold", options.threshold is not None, scoring),
        ("transmitter_signs", options.transmitter_signs, ("transmitter",)),
        ("null=expression", options.null == "expression", ("cm", *LEARNERS)),
        # SPA is a function of the signed degrees, so it never varies among those networks.
        ("null=degrees", options.null == "degrees", tuple(m for m in scoring if m != "spa")),
    ):
        if given and method not in methods:
            raise InputError(
                f"{option} does not apply to the method {method}, only to: {', '.join(methods)}."
            )
    return method, reason


def _best(
    known: KnownSigns, cell_signs: CellSigns, species: str | None, options: Options
) -> tuple[str, str]:
    if options.transmitter_signs:
        return "transmitter", "since transmitter signs were given"
    called = np.count_nonzero(cell_signs.sign[known.wiring.pre])
    if called and "Glu" in cell_signs.rule and known.covered.any():
        # Where every fast transmitter has a usual sign, receptors only make exceptions to it.
        return "transmitter", "since there are transmitters; rules decide where receptors are known"
    # In the worm receptors say more than a transmitter, unless they are known for few cells.
    if 2 * np.count_nonzero(known.covered) >= called:
        learner = "logistic" if options.alpha is None else "scm"
        if not missing_evidence(learner, known, cell_signs, species):
            source = "rules" if known.has_rules else "measured signs"
            return learner, f"since there are expression and {source}"
        if known.by_rules.any():
            return "cm", "since there are expression and rules, but no known signs to learn from"
    if called:
        return "transmitter", "since there are transmitters, and few or no receptors to go by"
    if known.signs.any():
        if len(known.wiring) <= MAX_ENSEMBLE:
            return "ensemble", "since there are only known signs"
        return "spa", "since there are only known signs, and too many connections for the ensemble"
    if (cell_signs.outcome != OUTCOMES.index("no transmitter")).any():
        if lack := missing_evidence("transmitter", known, cell_signs, species):
            raise InputError(
                "There are transmitters, but no receptors with rules for them. Load both of "
                f"those, or sign by transmitter alone: that method {lack}."
            )
        return "transmitter", "since there are only transmitters"
    raise InputError(
        "There is nothing to infer signs from. Load transmitters and receptors with their rules, "
        "a table of measured signs, or a neuron table with predicted transmitters."
    )


def missing_evidence(
    method: str, known: KnownSigns, cell_signs: CellSigns, species: str | None
) -> str | None:
    """What a method needs and the evidence does not have."""
    if method == "transmitter":
        if (cell_signs.outcome == OUTCOMES.index("no transmitter")).all():
            return "needs transmitters. Load them, or a neuron table that predicts them"
        if not cell_signs.rule:
            return (
                f"has no rule for {f'the species {species}' if species else 'an unknown species'}, "
                "and glutamate alone excites in some animals and inhibits in others. Load with "
                f"--species {'|'.join(SPECIES_RULES)}, or give each sign, as in "
                "--transmitter-signs Glu=1"
            )
        return None
    if method == "cm":
        usable = known.has_rules and known.covered.any()
        return None if usable else "needs transmitters, receptors and rules. Load all three"
    if method in LEARNERS and not (known.signs * known.covered).any():
        return (
            "needs known signs on connections that have a transmitter and a receptor. Load "
            "transmitters and receptors, with rules or measured signs"
        )
    if not known.signs.any():
        return "needs known signs. Load measured signs, or transmitters, receptors and rules"
    return None
