"""One target's weights: minimise Σₖ (nₖ/2) log RSSₖ plus an MCP penalty, by coordinate descent.

The logarithm gives each recording its own residual variance, so one in which the target was
stimulated, or had a strong hidden input, counts for less. Each recording takes the filter that
fits it best. The arrays are one target's rows of a `Design`.
"""

from functools import partial

import numpy as np

from bouton.analytics import compiled

CONCAVITY = 3.0
"""MCP's γ: a weight this many times the penalty is no longer shrunk."""
ROUNDING = 1e-6

kernel = partial(compiled.kernel, fastmath={"reassoc", "contract"})


@kernel
def fit_path(
    gram: np.ndarray,
    diagonal: np.ndarray,
    cross: np.ndarray,
    own: np.ndarray,
    variance: np.ndarray,
    steps: np.ndarray,
    penalties: np.ndarray,
    signed: np.ndarray,
) -> np.ndarray:
    """Weights for each row of `penalties`, which are in standard errors, each from the last."""
    size = gram.shape[2]
    path = np.zeros((len(penalties), size))
    weights = np.zeros(size)
    rows = np.empty((size, size), np.float32)
    for level in range(len(penalties)):
        for _ in range(12):
            residual, filters = residuals(gram, cross, own, variance, steps, weights)
            trust = np.empty(len(steps), np.float32)
            for block in range(len(steps)):
                trust[block] = steps[block] / residual[block]
            moved = _descend(
                gram, diagonal, cross, own, trust, filters, penalties[level], signed, weights, rows
            )
            if moved < 0.5:
                break
        for source in range(size):
            path[level, source] = weights[source]
    return path


@kernel
def residuals(
    gram: np.ndarray,
    cross: np.ndarray,
    own: np.ndarray,
    variance: np.ndarray,
    steps: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each block's least residual variance and the filter that gives it; 1 if it has no steps."""
    active = np.empty(len(weights), np.int64)
    count = 0
    for source in range(len(weights)):
        active[count] = source
        count += weights[source] != 0
    least, filters = np.ones(len(steps)), np.zeros(len(steps), np.int64)
    for block in range(len(steps)):
        for choice in range(len(gram) if steps[block] > 0 else 0):
            residual, unique = float(variance[choice, block]), 0.0
            for place in range(count):
                source = active[place]
                row = gram[choice, block, source]
                term = row[source] * weights[source] / 2 - cross[choice, block, source]
                for other in active[:place]:
                    term += row[other] * weights[other]
                residual += 2 * term * weights[source]
                unique += own[choice, block, source] * weights[source]
            residual = max(residual - unique**2, ROUNDING * variance[choice, block])
            if choice == 0 or residual < least[block]:
                least[block], filters[block] = residual, choice
    return least, filters


@kernel
def _descend(
    gram: np.ndarray,
    diagonal: np.ndarray,
    cross: np.ndarray,
    own: np.ndarray,
    trust: np.ndarray,
    filters: np.ndarray,
    penalty: np.ndarray,
    signed: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
) -> float:
    """Solve the weighted least squares in place; return the longest move, in standard errors.

    `gradient` always equals the pooled cross minus the pooled gram times `weights`. A row of
    the pooled gram is summed only when its weight first leaves zero, and few do.
    """
    size = len(weights)
    gradient, curvature = np.empty(size, np.float32), np.empty(size, np.float32)
    _pool(cross, trust, filters, gradient)
    _pool(diagonal, trust, filters, curvature)
    summed = np.zeros(size, np.bool_)
    start, precision = weights.copy(), np.empty(size)
    for source in range(size):
        weights[source] = 0
        precision[source] = np.sqrt(max(curvature[source], 0.0))

    for sweep in range(100):
        longest = 0.0
        for source in range(size):
            if precision[source] == 0:
                continue
            wanted = start[source]
            if sweep > 0:
                score = gradient[source] / precision[source] + weights[source] * precision[source]
                wanted = _threshold(score, penalty[source], signed[source]) / precision[source]
            move = wanted - weights[source]
            if move == 0:
                continue
            row = rows[source]
            if not summed[source]:
                _pool_row(gram, own, source, trust, filters, row)
                summed[source] = True
            for other in range(size):
                gradient[other] -= np.float32(move) * row[other]
            weights[source] = wanted
            longest = max(longest, abs(move) * precision[source])
        if sweep > 0 and longest < 0.05:
            break

    moved = 0.0
    for source in range(size):
        moved = max(moved, abs(weights[source] - start[source]) * precision[source])
    return moved


@kernel
def _pool(values: np.ndarray, trust: np.ndarray, filters: np.ndarray, total: np.ndarray) -> None:
    total[:] = 0
    for block in range(len(trust)):
        _add(values[filters[block], block], trust[block], total)


@kernel
def _pool_row(
    gram: np.ndarray,
    own: np.ndarray,
    source: int,
    trust: np.ndarray,
    filters: np.ndarray,
    total: np.ndarray,
) -> None:
    total[:] = 0
    for block in range(len(trust)):
        unique = own[filters[block], block]
        _add(gram[filters[block], block, source], trust[block], total)
        _add(unique, -trust[block] * unique[source], total)


@kernel
def _add(values: np.ndarray, factor: np.float32, total: np.ndarray) -> None:
    for index in range(len(total) if factor != 0 else 0):
        total[index] += factor * values[index]


@kernel
def _threshold(score: float, penalty: float, signed: bool) -> float:
    """The minimiser of (value − score)² / 2 + MCP(value)."""
    excess = (abs(score) if signed else score) - penalty
    if excess <= 0:
        return 0.0
    return np.copysign(min(abs(score), excess * CONCAVITY / (CONCAVITY - 1)), score)
