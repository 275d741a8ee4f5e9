"""From recordings to a `Recovery`."""

from collections.abc import Sequence

import numpy as np

from bouton.analytics.recovery import paper
from bouton.analytics.recovery.agreement import Anatomy, agreement
from bouton.analytics.recovery.identifiability import assess
from bouton.analytics.recovery.method import Method
from bouton.analytics.recovery.recordings import Recording, pool
from bouton.analytics.recovery.result import Recovery
from bouton.errors import InputError, TooLargeError

MOST_NEURONS = 5_000


def recover(
    recordings: Sequence[Recording], method: Method | None = None, anatomy: Anatomy | None = None
) -> Recovery:
    """Estimate W in x(t+1) = W φ(x(t)) + drive, from recordings that each saw some neurons.

    >>> from bouton.analytics.recovery import error, simulate
    >>> truth = simulate(30, seed=1)
    >>> error(recover(truth.recordings).weights, truth.weights) < 0.01
    True
    """
    method = method or Method()
    if (size := len({name for each in recordings for name in each.neurons})) > MOST_NEURONS:
        raise TooLargeError(
            f"The recordings name {size:,} neurons, and the limit is {MOST_NEURONS:,}. "
            "Choose fewer with `recordings`, `types` or `names`."
        )
    pooled = pool(recordings, method)
    names, unseen = pooled.names, pooled.together == 0
    wiring = (anatomy or Anatomy([], np.empty((0, 0)))).among(names)
    if method.prior != "none" and not np.nan_to_num(wiring).any():
        raise InputError(
            "A prior needs anatomy, and no connection joins two of the recorded neurons. "
            "Load connections that name them as the recordings do."
        )

    if method.method == "paper":
        estimate = unaided = paper.estimate(pooled, method)
    else:
        from bouton.analytics.recovery.estimator import Estimator

        estimator = Estimator(pooled, method)
        estimate = unaided = estimator.estimate()
        if method.prior != "none":
            estimate = estimator.estimate(method.prior, wiring != 0)

    covariance, correlation = (
        paper.covariance(pooled.blocks, len(names), 0).mean,
        pooled.correlation(),
    )
    absent = [name for name, own in zip(names, np.diag(wiring), strict=True) if np.isnan(own)]
    notes = [f"Not in the anatomy: {', '.join(absent)}."] * (0 < len(absent) < len(names))
    if anatomy is not None and len(absent) == len(names):
        notes = [f"No recorded neuron, such as {names[0]}, has that name in the anatomy."]
    return Recovery(
        names=names,
        weights=np.where(unseen, np.nan, estimate.weights),
        stability=(estimate.folds * estimate.weights > 0).mean(axis=0),
        together=pooled.together,
        correlation=correlation,
        anatomy=wiring,
        generators=paper.generators(np.diag(covariance)),
        identifiability=assess(pooled, covariance, estimate),
        agreement=agreement(np.where(unseen, np.nan, unaided.weights), correlation, wiring),
        method=method.method,
        settings={"signed": method.signed, "prior": method.prior, **estimate.settings},
        uses=pooled.uses,
        rate=pooled.rate,
        simulated=pooled.simulated,
        notes=notes + pooled.notes,
    )
