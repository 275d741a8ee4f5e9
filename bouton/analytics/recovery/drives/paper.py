"""The estimator of Simeon, arXiv:2603.18497, as published, and its oracle."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from bouton.analytics.recovery.activations import ACTIVATIONS
from bouton.analytics.recovery.holdout import FOLDS, Estimate, fold_of, parts
from bouton.analytics.recovery.recordings import Block, PairMeans, Pool

if TYPE_CHECKING:
    from bouton.analytics.recovery.method import Method
    from bouton.analytics.recovery.simulator import Simulation

GENERATOR_CONTRAST = 1.25
"""The least ratio of the generators' mean square to the other neurons'."""


def covariance(blocks: list[Block], size: int, lag: int) -> PairMeans:
    """The uncentred mean of yᵢ(t + lag) yⱼ(t), in each recording."""
    means = PairMeans.empty(size)
    for block in blocks:
        before = np.flatnonzero(block.history > 0) - 1
        means.add(block.seen, block.values[before + lag], block.values[before])
    return means


def solve(same: np.ndarray, lagged: np.ndarray, method: Method) -> np.ndarray:
    """Solve `W same = lagged`, then apply the constraints.

    The paper reaches its constraints by projected gradient. With its step size that is the same
    as setting the entries that break them to zero.
    """
    weights = lagged @ np.linalg.pinv(same + method.ridge * np.eye(len(same)), hermitian=True)
    if method.zero_diagonal:
        np.fill_diagonal(weights, 0)
    if method.granger:
        weights[same > lagged] = 0
    weights[:, generators(np.diag(same))] *= method.generator_weight
    return weights if method.signed else np.maximum(weights, 0)


def generators(power: np.ndarray) -> np.ndarray:
    """Flag likely central pattern generators: the upper group, where variances split best.

    There is none if the two groups are about as active, as z-scored traces are.
    """
    ordered = np.sort(power)
    below = np.arange(1, len(power))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (len(power) - below))
    cut = between.argmax() + 1
    stands_out = ordered[cut:].mean() >= GENERATOR_CONTRAST * ordered[:cut].mean()
    return (power > ordered[cut - 1]) & stands_out


def estimate(pool: Pool, method: Method) -> Estimate:
    """The weights, and how they predict held-out frames against each trace's mean."""
    size, blocks = len(pool.names), parts(pool.blocks)
    same, lagged = (covariance(pool.blocks, size, lag) for lag in (0, 1))
    weights = solve(same.mean, lagged.mean, method) * (pool.together > 0)
    if blocks is not pool.blocks:
        same, lagged = (covariance(blocks, size, lag) for lag in (0, 1))

    folds, gains = np.empty((FOLDS, size, size)), np.empty(len(blocks))
    for fold in range(FOLDS):
        members = np.flatnonzero(fold_of(len(blocks)) == fold)
        tested = [blocks[index] for index in members]
        others = same.without(covariance(tested, size, 0))
        fitted = solve(others.mean, lagged.without(covariance(tested, size, 1)).mean, method)
        folds[fold] = fitted * (others.count > 0)
        gains[members] = [_gain(block, folds[fold]) for block in tested]
    values = np.array([block.steps * len(block.seen) for block in blocks])
    settings = {
        name: getattr(method, name)
        for name in ("ridge", "zero_diagonal", "granger", "generator_weight")
    }
    return Estimate(weights, folds, gains, values, settings)


def _gain(block: Block, weights: np.ndarray) -> float:
    """How much the weights lower a block's log variance, summed over neurons and frames."""
    after = np.flatnonzero(block.history > 0)
    predicted = block.values[after - 1] @ weights[np.ix_(block.seen, block.seen)].T
    variance, left = block.values[after].var(axis=0), (block.values[after] - predicted).var(axis=0)
    varying = (variance > 0) & (left > 0)
    return block.steps * float(np.log(variance[varying] / left[varying]).sum())


def oracle(simulation: Simulation) -> tuple[np.ndarray, float]:
    """Estimate the weights knowing φ and every input, as in Simeon (arXiv:2603.18497).

    Parameters
    ----------
    simulation
        The traces, with the inputs that made them.

    Returns
    -------
    tuple
        The weights, and the condition number of the covariance that was inverted.

    Examples
    --------
    >>> from bouton.analytics.recovery import Protocol, error, simulate
    >>> truth = simulate(10, Protocol(recordings=3, steps=200, measured=1))
    >>> error(oracle(truth)[0], truth.weights) < 1e-3
    True
    """
    activation = ACTIVATIONS[simulation.protocol.activation]
    same, lagged = (PairMeans.empty(len(simulation.names)) for _ in range(2))
    for seen, traces, inputs in zip(
        simulation.observed, simulation.traces, simulation.inputs, strict=True
    ):
        same.add(seen, activation(traces[:-1]), traces[:-1])
        lagged.add(seen, traces[1:] - inputs[1:], traces[:-1])
    return lagged.mean @ np.linalg.pinv(same.mean), float(np.linalg.cond(same.mean))
