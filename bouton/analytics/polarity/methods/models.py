"""The methods that learn from known signs, behind one interface."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from bouton.analytics.polarity.expression import Expression
from bouton.analytics.polarity.known import KnownSigns
from bouton.analytics.polarity.methods.learning import (
    LOGISTIC_ALPHA,
    PAPER_ALPHA,
    logistic_alpha,
    logistic_rules,
    ridge_rules,
)
from bouton.analytics.polarity.methods.network import GCM_ALPHA, gcm, sl2, sl3, spa
from bouton.subgraph import Wiring

LEARNERS = {"scm": ridge_rules, "logistic": logistic_rules}
"""The methods that learn rules from expression."""
NETWORK = ("ensemble", "gcm", "sl2", "sl2-outputs", "sl2-inputs", "sl3", "spa")
ALPHAS = {"scm": PAPER_ALPHA, "logistic": LOGISTIC_ALPHA, "gcm": GCM_ALPHA}
MAX_ENSEMBLE = 200_000
"""The most connections that the ensemble takes."""


@dataclass(frozen=True)
class Model:
    """A method with its settings. Called with the known signs, it scores every connection."""

    method: str
    expression: Expression | None = None
    alpha: float = 0
    seed: int = 0

    @classmethod
    def of(cls, method: str, known: KnownSigns, alpha: float | None, seed: int) -> "Model":
        """The method with this α or, given None, with its default."""
        expression = known.expression
        if alpha is None and method == "logistic" and expression:
            levels = expression.releases, expression.expresses
            alpha = logistic_alpha(known.wiring, known.signs, *levels, seed, expression.ligands)
        return cls(method, expression, alpha or ALPHAS.get(method, 0), seed)

    def __call__(self, wiring: Wiring, signs: np.ndarray) -> np.ndarray:
        if self.method in LEARNERS:
            assert self.expression
            return self.expression.score(wiring, self.rules(wiring, signs))
        if self.method == "ensemble":
            from bouton.analytics.polarity.methods.ensemble import ensemble

            return ensemble(wiring, signs, self.seed)
        scorers: dict[str, Callable[[Wiring, np.ndarray], np.ndarray]] = {
            "gcm": partial(gcm, alpha=self.alpha),
            "sl2": sl2,
            "sl2-outputs": partial(sl2, shared="outputs"),
            "sl2-inputs": partial(sl2, shared="inputs"),
            "sl3": sl3,
            "spa": spa,
        }
        return scorers[self.method](wiring, signs)

    def rules(self, wiring: Wiring, signs: np.ndarray) -> np.ndarray:
        """Ô, for one of the `LEARNERS`."""
        assert self.expression
        levels = self.expression.releases, self.expression.expresses
        return LEARNERS[self.method](wiring, signs, *levels, self.alpha, self.expression.ligands)
