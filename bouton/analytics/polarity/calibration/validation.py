"""The paper's tests of a method: against the others, across folds, α and the training share."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from bouton.analytics.parallel import spread
from bouton.analytics.polarity.calibration.curve import Curve
from bouton.analytics.polarity.calibration.folds import assign_folds, out_of_fold
from bouton.analytics.polarity.calibration.thresholds import Reference, alpha_grid
from bouton.analytics.polarity.known import KnownSigns
from bouton.analytics.polarity.methods.models import ALPHAS, LEARNERS, MAX_ENSEMBLE, Model
from bouton.analytics.polarity.methods.threads import one_thread
from bouton.analytics.polarity.options import Options

_DRAWS = {"ensemble": 2, "gcm": 5, "logistic": 5}  # fewer for the methods that are slow to fit


@dataclass(frozen=True)
class Validation:
    """Each part is computed when first read, and is empty where nothing can judge it."""

    known: KnownSigns
    model: Model | None
    """The model of the run, if it had one."""
    options: Options

    @cached_property
    @one_thread()
    def models(self) -> list[Model]:
        """Every method that the evidence allows: the run's as it ran, the others at defaults."""
        known = self.known
        methods = list(LEARNERS) if (known.signs * known.covered).any() else []
        if known.signs.any():
            methods += ["ensemble"] if len(known.wiring) <= MAX_ENSEMBLE else []
            methods += ["spa", "gcm", "sl3", "sl2"]
        own = {self.model.method: self.model} if self.model else {}
        return [
            own.get(method) or Model.of(method, known, None, self.options.seed)
            for method in dict.fromkeys([*methods, *own])
        ]

    @cached_property
    def reference(self) -> Reference | None:
        method = self.model.method if self.model else "cm"
        return Reference.find(self.known, method, self.options.folds, self.options.seed)

    @cached_property
    @one_thread()
    def by_method(self) -> dict[str, Curve]:
        if not self.reference:
            return {}
        curves = spread(self.reference.curve, self.models, "Methods")
        return {model.method: curve for model, curve in zip(self.models, curves, strict=True)}

    @cached_property
    @one_thread()
    def by_alpha(self) -> dict[float, Curve]:
        if not (self.reference and self.model and self.model.method in ALPHAS):
            return {}
        models = sorted(alpha_grid(self.model), key=lambda model: model.alpha)
        curves = spread(self.reference.curve, models, "Values of α")
        return {model.alpha: curve for model, curve in zip(models, curves, strict=True)}

    @cached_property
    @one_thread()
    def by_share(self) -> dict[tuple[float, bool], list[Curve]]:
        """The draws for each share, with α as it was and with α scaled by the share."""
        if not (self.reference and self.model):
            return {}
        scalings = [False, True] if self.model.method in ALPHAS else [False]
        cases = [(share, scaled) for share in sorted(self.options.shares) for scaled in scalings]
        draws = self.options.draws or _DRAWS.get(self.model.method, 20)
        trial = partial(_train_on_share, self.reference, self.model, draws)
        return dict(zip(cases, spread(trial, cases, "Training shares"), strict=True))

    @cached_property
    @one_thread()
    def cross_validation(self) -> pd.DataFrame:
        """The share of held-out known signs that each method gets right. Abstaining is wrong."""
        wiring, known = self.known.wiring, self.known.signs
        pairs = np.flatnonzero(known)
        rows = []
        for held_out, groups in ("connections", pairs), ("postsynaptic cells", wiring.post[pairs]):
            fold = assign_folds(groups, self.options.folds, self.options.seed)
            for model in self.models:
                margins = out_of_fold(model, wiring, known, pairs, fold) * known[pairs]
                rows.append((model.method, held_out, np.mean(margins > 0), np.mean(margins == 0)))
        return pd.DataFrame(rows, columns=["method", "heldOut", "accuracy", "abstained"])

    def tables(self) -> dict[str, pd.DataFrame]:
        target = self.options.precision
        methods = [(name, c.reach(target), c.reach(1)) for name, c in self.by_method.items()]
        alphas = [(alpha, c.reach(target), c.reach(1)) for alpha, c in self.by_alpha.items()]
        shares = [
            (*case, len(curves), *np.percentile([c.reach(target) for c in curves], [50, 25, 75]))
            for case, curves in self.by_share.items()
        ]
        return {
            "methods": pd.DataFrame(methods, columns=["method", "reach", "reachAt100"]),
            "cross-validation": self.cross_validation,
            "alphas": pd.DataFrame(alphas, columns=["alpha", "reach", "reachAt100"]),
            "shares": pd.DataFrame(
                shares,
                columns=["share", "alphaScaled", "draws", "reach", "reachLow", "reachHigh"],
            ),
        }


def _train_on_share(
    reference: Reference, model: Model, draws: int, case: tuple[float, bool]
) -> list[Curve]:
    share, scaled = case
    model = replace(model, alpha=model.alpha * share) if scaled else model
    pairs = np.flatnonzero(reference.known)
    random = np.random.default_rng(reference.seed)
    curves = []
    for _ in range(draws):
        known = reference.known.copy()
        known[random.permutation(pairs)[max(1, round(share * len(pairs))) :]] = 0
        curves.append(reference.curve(model, known))
    return curves
