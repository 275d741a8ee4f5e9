"""From recordings to a `Recovery`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from bouton.analytics.recovery.agreement import agreement, undirected_wiring, wiring_among
from bouton.analytics.recovery.coupling.estimator import estimate_coupling
from bouton.analytics.recovery.drives import paper
from bouton.analytics.recovery.drives.controls import Controls
from bouton.analytics.recovery.holdout import Estimate
from bouton.analytics.recovery.identifiability import assess
from bouton.analytics.recovery.method import Method
from bouton.analytics.recovery.recordings import Pool, Recording, pool
from bouton.analytics.recovery.result import Recovery
from bouton.errors import InputError, TooLargeError
from bouton.subgraph import Subgraph

MOST_NEURONS = 5_000
THREADED_NEURONS = 500
"""With fewer, linear algebra runs on one thread. The matrices are then small and many, and on a
busy machine threads that wait for each other make a run ten times slower."""


def recover(
    recordings: Sequence[Recording],
    method: Method | None = None,
    anatomy: Subgraph | None = None,
    gap_junctions: Subgraph | None = None,
) -> Recovery:
    """Estimate connectivity from recordings that each saw some of the neurons.

    There are two answers. Undirected coupling is always given. Directed weights, W in
    x(t+1) = W φ(x(t)) + input, are reported only if they predict held-out recordings and beat
    time-reversed and shifted traces.

    Parameters
    ----------
    recordings
        Traces of one circuit, at one frame rate. See `Recording.animal` for several of one.
    method
        The options.
    anatomy
        Connections to compare with. They shape the directed weights only if `method.prior` asks,
        and never the coupling. Neurons that it lacks are left out of the comparison.
    gap_junctions
        Further connections among the same neurons, to compare the coupling with.

    Returns
    -------
    Recovery
        With the tables `coupling` and `table`, the directed edges.

    References
    ----------
    Simeon, Recovering Sparse Neural Connectivity from Partial Measurements (arXiv:2603.18497).

    Examples
    --------
    >>> from bouton.analytics.recovery import error, simulate
    >>> truth = simulate(30, seed=1)
    >>> result = recover(truth.recordings)
    >>> error(result.weights, truth.weights) < 0.01
    True
    >>> len(result.coupling)
    435
    """
    method = method or Method()
    if (size := len({name for each in recordings for name in each.neurons})) > MOST_NEURONS:
        raise TooLargeError(
            f"The recordings name {size:,} neurons, and the limit is {MOST_NEURONS:,}. "
            "Choose fewer with `recordings`, `types` or `names`."
        )
    with threadpool_limits(1 if size < THREADED_NEURONS else None, "blas"):
        return _recover(pool(recordings, method), method, anatomy, gap_junctions)


def _recover(
    pooled: Pool, method: Method, anatomy: Subgraph | None, gap_junctions: Subgraph | None
) -> Recovery:
    names, unseen = pooled.names, pooled.together == 0
    wiring = wiring_among(anatomy, names)
    either_way = undirected_wiring(wiring, wiring_among(gap_junctions, names))
    if method.prior != "none" and not np.nan_to_num(wiring).any():
        raise InputError(
            "A prior needs anatomy, and no connection joins two of the recorded neurons. "
            "Load connections that name them as the recordings do."
        )

    estimate, without_prior, controls = _directed(pooled, method, wiring)
    coupling = estimate_coupling(pooled, mirror=method.mirror)
    covariance = paper.covariance(pooled.blocks, len(names), 0).mean
    correlation = pooled.correlation()
    absent = [name for name, own in zip(names, np.diag(wiring), strict=True) if np.isnan(own)]
    notes = [f"Not in the anatomy: {', '.join(absent)}."] * (0 < len(absent) < len(names))
    if anatomy is not None and len(absent) == len(names):
        notes = [f"No recorded neuron, such as {names[0]}, has that name in the anatomy."]
    result = Recovery(
        names=names,
        undirected=coupling,
        weights=np.where(unseen, np.nan, estimate.weights),
        stability=(estimate.folds * estimate.weights > 0).mean(axis=0),
        together=pooled.together,
        correlation=correlation,
        anatomy=wiring,
        undirected_anatomy=either_way,
        generators=paper.generators(np.diag(covariance)),
        identifiability=assess(pooled, covariance, estimate, controls),
        agreement=None,
        coupling_agreement=agreement(
            coupling.strength, coupling.reliable, correlation, either_way, directed=False
        ),
        method=method.method,
        settings={"signed": method.signed, "prior": method.prior, **estimate.settings},
        uses=pooled.uses,
        rate=pooled.rate,
        simulated=pooled.simulated,
        notes=notes + pooled.notes,
    )
    scores = np.where(unseen, np.nan, np.abs(without_prior.weights))
    reported = (scores > 0) & (not result.withheld)
    return replace(
        result,
        agreement=agreement(scores, reported, correlation, wiring),
        generators=result.generators & (not result.withheld),
    )


def _directed(
    pooled: Pool, method: Method, wiring: np.ndarray
) -> tuple[Estimate, Estimate, Controls]:
    """The directed weights, those found without a prior, and the controls."""
    from bouton.analytics.recovery.drives.design import Observation  # these load numba
    from bouton.analytics.recovery.drives.estimator import Estimator, controls

    if method.method == "paper":
        estimate = without_prior = paper.estimate(pooled, method)
        observation = Observation("identity", blur=0, noise=0)  # The paper fits a linear model.
    else:
        estimator = Estimator(pooled, method)
        estimate = without_prior = estimator.estimate()
        if method.prior != "none":
            estimate = estimator.estimate(method.prior, wiring != 0)
        observation = estimator.observation
        del estimator  # The controls need its memory.
    found = controls(pooled, observation, signed=method.signed, rough=without_prior.rough)
    return estimate, without_prior, found
