"""The whole inference: measured signs, then rules, then their majority, then one method."""

from dataclasses import replace
from functools import partial

import numpy as np

from bouton.analytics.parallel import spread
from bouton.analytics.polarity.calibration import significance
from bouton.analytics.polarity.calibration.thresholds import (
    MIN_PAIRS,
    Reference,
    alpha_grid,
    best,
    calibrate,
)
from bouton.analytics.polarity.choice import choose
from bouton.analytics.polarity.evidence import Evidence
from bouton.analytics.polarity.expression import COMPLEX, KNOWN
from bouton.analytics.polarity.known import BASES, KnownSigns
from bouton.analytics.polarity.methods.models import LEARNERS, Model
from bouton.analytics.polarity.methods.threads import one_thread
from bouton.analytics.polarity.methods.transmitter import (
    NT_BASES,
    SPECIES_RULES,
    CellSigns,
    transmitter_rule,
)
from bouton.analytics.polarity.options import Options
from bouton.analytics.polarity.results.polarity import Fit, Polarity
from bouton.errors import InputError


@one_thread()
def infer(evidence: Evidence, options: Options | None = None) -> Polarity:
    """Sign as many connections as the evidence supports, and leave the rest without a sign.

    A connection takes its sign from the first of: a person, a measurement, the rules that match
    its transmitters and receptors, and the method.

    Parameters
    ----------
    evidence
        The wiring, with any of measured signs, expression and rules, and transmitters.
    options
        The method and its settings. By default the method is chosen to suit the evidence.

    Returns
    -------
    Polarity
        Each connection's sign, and what it rests on.

    Examples
    --------
    >>> from bouton.analytics.polarity import Predictions, Wiring
    >>> wiring = Wiring(2, np.array([0, 1]), np.array([1, 0]), np.array([12, 7]))
    >>> predicted = Predictions(np.array(["ACh", "Glu"]), np.array([0.9, 0.8]), np.full(2, np.nan))
    >>> infer(Evidence(wiring, ["a", "b"], predictions=predicted, species="fly")).signs.tolist()
    [1, -1]

    References
    ----------
    Harris, Wytock and Kovács 2022, Computational Inference of Synaptic Polarities in Neuronal
    Networks.
    """
    options = options or Options()
    cell_signs = sign_cells(evidence, options)
    if evidence.expression and evidence.expression.receptors:
        corrected = cell_signs.basis == NT_BASES.index("manual")
        expression = evidence.expression.releasing(cell_signs.releases, only=corrected)
        evidence = replace(evidence, expression=expression)
    known = KnownSigns.of(evidence)
    method, reason = choose(known, cell_signs, evidence.species, options)

    signs = np.where(known.measured, known.measured, known.by_rules)
    basis = np.full(len(signs), -1, np.int8)
    basis[known.classes == KNOWN] = BASES.index("rule")
    basis[known.majority] = BASES.index(known.vote)
    basis[known.measured != 0] = BASES.index("measured")
    scores = np.where(basis > BASES.index("measured"), known.votes, np.nan)

    fit, z = None, None
    if method == "transmitter":
        pre = known.wiring.pre
        # Where rules of both signs tie, the receptors have already contradicted the transmitter.
        guess = cell_signs.sign[pre] * (known.unsigned & (known.classes != COMPLEX))
        np.copyto(scores, (cell_signs.sign * cell_signs.confidence)[pre], where=guess != 0)
        signs += guess
        basis[guess != 0] = BASES.index("transmitter")
    elif method == "cm":
        z = _z_scores(Model(method, known.expression), known, scores, options)
    else:
        fit, predicted = _fit(method, known, options)
        scored = ~np.isnan(predicted)
        np.copyto(scores, predicted, where=scored)
        threshold = fit.threshold or np.inf
        guess = (predicted >= threshold).view(np.int8) - (predicted <= -threshold)
        signs += guess
        basis[guess != 0] = BASES.index("model" if method in LEARNERS else "network")
        z = _z_scores(fit.model, known, predicted, options)

    if evidence.manual is not None:
        manual = evidence.manual != 0
        signs[manual], basis[manual] = evidence.manual[manual], BASES.index("manual")
        scores[manual] = np.nan
        if z is not None:
            z[manual] = np.nan

    return Polarity(
        method,
        reason,
        options,
        evidence.names,
        known,
        cell_signs,
        signs,
        basis,
        scores,
        z,
        fit,
        evidence.annotations.types,
    )


def sign_cells(evidence: Evidence, options: Options) -> CellSigns:
    """Each cell's transmitter and sign, by the species' rule as the options change it."""
    return transmitter_rule(
        SPECIES_RULES.get(evidence.species or "", {}) | options.overrides(),
        evidence,
        min_confidence=options.min_confidence,
        min_margin=options.min_margin,
    )


def _fit(method: str, known: KnownSigns, options: Options) -> tuple[Fit, np.ndarray]:
    """Train and calibrate. The scores are NaN where a connection has a sign or no score."""
    wiring, target = known.wiring, options.precision
    model = Model.of(method, known, options.alpha, options.seed)
    reference = Reference.find(known, method, options.folds, options.seed)
    candidates = []
    if options.search:
        if not reference:
            raise InputError(f"search cannot choose alpha: {_NO_REFERENCE}.")
        models = alpha_grid(model)
        candidates = spread(reference.scores, models, "Searching α")
        model = models[best(candidates, reference.truth, target)]

    rules = None
    if known.expression and method in LEARNERS:
        rules = model.rules(wiring, known.signs)
        scores = known.expression.score(wiring, rules)
    else:
        scores = model(wiring, known.signs)

    by_majority = reference and reference.against != "measured"
    # The majority says nothing of connections that lack a transmitter or a receptor.
    eligible = (
        known.unsigned & known.covered if by_majority or method in LEARNERS else known.unsigned
    )
    fit = Fit(model, rules, None, options.threshold, _NO_REFERENCE)
    if reference:
        if not candidates:
            candidates = [scores[reference.pairs] if by_majority else reference.scores(model)]
        calibration = calibrate(reference, candidates, scores[eligible], target)
        if calibration.biased and method not in (*LEARNERS, "ensemble"):
            # A single count of neighbouring signs misleads even at its highest scores.
            calibration = replace(calibration, threshold=None, problem=_BIASED)
        threshold = options.threshold or calibration.threshold
        fit = Fit(model, rules, calibration, threshold, calibration.problem)
    return fit, np.where(eligible & (scores != 0), scores, np.nan)


_BIASED = (
    "the measured connections score higher than the unmeasured ones even when held out, so their "
    "precision would not carry over"
)
_NO_REFERENCE = (
    f"calibration takes {MIN_PAIRS} measured signs, or {MIN_PAIRS} connections that rules of both "
    "signs settle by majority"
)


def _z_scores(
    model: Model, known: KnownSigns, scores: np.ndarray, options: Options
) -> np.ndarray | None:
    if options.null is None:
        return None
    null = {
        "degrees": significance.with_same_degrees,
        "expression": significance.with_shuffled_expression,
    }[options.null]
    draw = partial(null, model, known.wiring, known.signs)
    return significance.z_scores(scores, draw, options.draws or 100, options.seed)
