"""The whole inference: measured signs, then rules, then their majority, then one method."""

from dataclasses import replace
from functools import partial

import numpy as np

from bouton.analytics.parallel import spread
from bouton.analytics.polarity import significance
from bouton.analytics.polarity.calibration import (
    MIN_PAIRS,
    Reference,
    alpha_grid,
    best,
    calibrate,
)
from bouton.analytics.polarity.choice import choose
from bouton.analytics.polarity.evidence import Evidence, Ground
from bouton.analytics.polarity.expression import COMPLEX, KNOWN
from bouton.analytics.polarity.models import LEARNERS, Model
from bouton.analytics.polarity.options import Options
from bouton.analytics.polarity.result import BASES, Fit, Polarity
from bouton.analytics.polarity.threads import one_thread
from bouton.analytics.polarity.transmitter import (
    SPECIES_RULES,
    Calls,
    Predictions,
    transmitter_rule,
)
from bouton.errors import InputError


@one_thread()
def infer(evidence: Evidence, options: Options | None = None) -> Polarity:
    """Sign as many connections as the evidence supports, and leave the rest without a sign."""
    options = options or Options()
    ground, calls = Ground(evidence), _calls(evidence, options)
    method, reason = choose(ground, calls, evidence.species, options)

    signs = np.where(ground.measured, ground.measured, ground.ruled)
    basis = np.full(len(signs), -1, np.int8)
    basis[ground.classes == KNOWN] = BASES.index("rule")
    basis[ground.majority] = BASES.index("majority")
    basis[ground.measured != 0] = BASES.index("measured")
    scores = np.where(basis > BASES.index("measured"), ground.votes, np.nan)

    fit, z = None, None
    if method == "transmitter":
        pre = ground.wiring.pre
        # Where rules of both signs tie, the receptors have already contradicted the transmitter.
        guess = calls.sign[pre] * (ground.open & (ground.classes != COMPLEX))
        np.copyto(scores, (calls.sign * calls.confidence)[pre], where=guess != 0)
        signs += guess
        basis[guess != 0] = BASES.index("transmitter")
    elif method == "cm":
        z = _z_scores(Model(method, ground.expression), ground, scores, options)
    else:
        fit, predicted = _fit(method, ground, options)
        scored = ~np.isnan(predicted)
        np.copyto(scores, predicted, where=scored)
        threshold = fit.threshold or np.inf
        guess = (predicted >= threshold).view(np.int8) - (predicted <= -threshold)
        signs += guess
        basis[guess != 0] = BASES.index("model" if method in LEARNERS else "network")
        z = _z_scores(fit.model, ground, predicted, options)

    used = calls if method == "transmitter" else None
    return Polarity(
        method, reason, options, evidence.names, ground, signs, basis, scores, z, fit, used
    )


def _calls(evidence: Evidence, options: Options) -> Calls:
    missing = np.full(evidence.wiring.size, np.nan)
    return transmitter_rule(
        SPECIES_RULES.get(evidence.species or "", {}) | options.overrides(),
        evidence.predictions or Predictions(missing, missing, missing),
        evidence.expression,
        min_confidence=options.min_confidence,
        min_margin=options.min_margin,
    )


def _fit(method: str, ground: Ground, options: Options) -> tuple[Fit, np.ndarray]:
    """Train and calibrate. The scores are NaN where a connection is settled or gets no vote."""
    wiring, target = ground.wiring, options.precision
    model = Model.of(method, ground, options.alpha, options.seed)
    reference = Reference.find(ground, method, options.folds, options.seed)
    candidates = []
    if options.search:
        if not reference:
            raise InputError(f"search cannot choose alpha: {_NO_REFERENCE}.")
        models = alpha_grid(model)
        candidates = spread(reference.scores, models, "Searching α")
        model = models[best(candidates, reference.truth, target)]

    rules = None
    if ground.expression and method in LEARNERS:
        rules = model.rules(wiring, ground.known)
        scores = ground.expression.score(wiring, rules)
    else:
        scores = model(wiring, ground.known)

    by_majority = reference and reference.against == "majority"
    # The majority says nothing of connections that lack a transmitter or a receptor.
    eligible = ground.open & ground.covered if by_majority or method in LEARNERS else ground.open
    fit = Fit(model, rules, None, options.threshold, _NO_REFERENCE)
    if reference:
        if not candidates:
            candidates = [scores[reference.pairs] if by_majority else reference.scores(model)]
        calibration = calibrate(reference, candidates, scores[eligible], target)
        if calibration.unfair and method not in (*LEARNERS, "ensemble"):
            # A single count of neighbouring signs misleads even at its highest scores.
            calibration = replace(calibration, threshold=None, problem=_UNFAIR)
        threshold = options.threshold or calibration.threshold
        fit = Fit(model, rules, calibration, threshold, calibration.problem)
    return fit, np.where(eligible & (scores != 0), scores, np.nan)


_UNFAIR = (
    "the measured connections score higher than the unmeasured ones even when held out, so their "
    "precision would not carry over"
)
_NO_REFERENCE = (
    f"calibration takes {MIN_PAIRS} measured signs, or {MIN_PAIRS} connections that rules of both "
    "signs settle by majority"
)


def _z_scores(
    model: Model, ground: Ground, scores: np.ndarray, options: Options
) -> np.ndarray | None:
    if options.null is None:
        return None
    null = {
        "degrees": significance.with_same_degrees,
        "expression": significance.with_shuffled_expression,
    }[options.null]
    draw = partial(null, model, ground.wiring, ground.known)
    return significance.z_scores(scores, draw, options.draws or 100, options.seed)
