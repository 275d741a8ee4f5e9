"""The influence that remains when a linear network has settled."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import ArpackError, LinearOperator, bicgstab, eigs
from threadpoolctl import threadpool_limits

from bouton.analytics.compiled import inlined, kernel
from bouton.errors import InputError, TooLargeError

if TYPE_CHECKING:
    from bouton.analytics.circuits.circuit import Circuit
    from bouton.analytics.circuits.paths import Cells

RADIUS = 0.99
"""The spectral radius to which the synapse counts are scaled."""
RELATIVE, ABSOLUTE = 1e-9, 1e-11
"""A value has settled when one more pass over the cells changes it by less than these together."""
DENSE = 1_500
"""The most cells whose eigenvalues are found by a dense method, if the sparse one fails."""
MOST_PASSES = 20_000

_reordering = partial(kernel, fastmath={"reassoc", "contract"})


def steady_influence(
    circuit: Circuit,
    seed: np.ndarray,
    scale: float,
    *,
    silence: Cells = (),
    upstream: bool = False,
) -> np.ndarray:
    """Sum the walks of every length: `(I − W)⁻¹ s − s`, where `W` is the scaled synapse counts.

    Parameters
    ----------
    circuit, seed, silence, upstream
        As for `influence_by_step`.
    scale
        What the synapse counts are multiplied by, from `stable_scale`.

    Returns
    -------
    An array with the axes (part, cell). The parts are excitation, inhibition and unsigned.

    Examples
    --------
    >>> from bouton.analytics.circuits.circuit import Circuit
    >>> loop = Circuit.of([0, 1], [1, 0], [4, 4], [1, 1], total=[0, 0])
    >>> steady_influence(loop, np.array([1.0, 0]), stable_scale(loop))[0].round(2)
    array([49.25, 49.75])
    """
    speaks = np.ones(circuit.size)
    speaks[np.asarray(silence, int)] = 0
    arrays = circuit.starts, circuit.post, circuit.weight, circuit.sign
    # A cell sums over its row: its outputs if the walks are followed upstream, else its inputs.
    rows = tuple(map(_unsigned_indices, arrays if upstream else _transposed(*arrays)))
    start = np.repeat(np.asarray(seed, float)[:, None], 3, axis=1)
    gain = scale * speaks
    # Columns: the sum over all walks, over those with signs, and over those times their signs.
    sums = _settle(rows, gain, start if upstream else start * speaks[:, None])
    arriving = _sum_rows(*rows, sums) * (gain[:, None] if upstream else scale)
    every, signed, net = arriving.T
    return np.maximum([(signed + net) / 2, (signed - net) / 2, every - signed], 0)


def stable_scale(circuit: Circuit) -> float:
    """The factor that gives the unsigned synapse counts a spectral radius of 0.99.

    With no cycle the radius is 0, and the factor is 1 over the largest sum of a cell's inputs.
    """
    weights = circuit.matrix(circuit.weight)
    if not circuit.weight.all():
        weights = weights.copy()
        weights.eliminate_zeros()
    _, component = connected_components(weights, connection="strong")
    # The connections between components change no eigenvalue, but make them hard to compute.
    starts, post, weight = _within(weights.indptr, weights.indices, weights.data, component)
    if not len(weight):
        return 1 / (weights.sum(0).max(initial=0) or 1)
    return RADIUS / _spectral_radius(csr_array((weight, post, starts), (len(starts) - 1,) * 2))


def _spectral_radius(weights: csr_array) -> float:
    size = weights.shape[0]
    if size > 100:
        # Orthogonalising costs more than a product, so ARPACK is given a power of the matrix.
        # With the identity added, no eigenvalue is as large as the one that is sought.
        arrays = *map(_unsigned_indices, (weights.indptr, weights.indices)), weights.data
        shift = weights.data.mean()

        def cubed(vector: np.ndarray) -> np.ndarray:
            for _ in range(3):
                vector = _shifted_product(*arrays, 1 / shift, vector)
            return vector

        operator = LinearOperator((size, size), cubed, dtype=float)
        try:
            with threadpool_limits(1, "blas"):
                [value] = eigs(
                    operator, 1, v0=np.ones(size), ncv=12, tol=1e-9, maxiter=100,
                    return_eigenvectors=False,
                )  # fmt: skip
            return float((abs(value) ** (1 / 3) - 1) * shift)
        except ArpackError:
            if size > DENSE:
                raise TooLargeError(
                    "The spectral radius of this wiring cannot be computed, as happens when it is "
                    "one long ring of cells. Use --steps in place of --steady-state."
                ) from None
    return float(abs(np.linalg.eigvals(weights.toarray())).max())


def _settle(rows: tuple[np.ndarray, ...], gain: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Solve `x = start + gain · (rows x)`, by passes of Gauss–Seidel that BiCGSTAB speeds up."""

    def after_pass(values: np.ndarray, added: np.ndarray) -> np.ndarray:
        return _pass(*rows, gain, added, values.reshape(start.shape).copy())

    def settled(old: np.ndarray, new: np.ndarray) -> bool:
        return bool((abs(new - old) <= RELATIVE * abs(new[:, :1]) + ABSOLUTE).all())

    nothing = np.zeros_like(start)
    operator = LinearOperator(
        (start.size,) * 2, lambda x: x - after_pass(x, nothing).ravel(), dtype=float
    )
    first = after_pass(nothing, start)
    with threadpool_limits(1, "blas"), np.errstate(all="ignore"):
        guess, _ = bicgstab(operator, first.ravel(), rtol=0, atol=ABSOLUTE, maxiter=200)
        values = after_pass(guess, start)
        if settled(guess.reshape(start.shape), values):
            return values
        # BiCGSTAB can break down, as on a chain of cells. Plain passes are slow, but sure.
        values = first
        for _ in range(MOST_PASSES):
            old, values = values, after_pass(values, start)
            if not np.isfinite(values).all():
                break
            if settled(old, values):
                return values
    raise InputError(
        "The steady state is too large to compute: this wiring has strong chains of connections "
        "and only weak cycles, by which it is scaled. Use --steps in place of --steady-state."
    )


def _unsigned_indices(array: np.ndarray) -> np.ndarray:
    """numba checks each signed index for being negative."""
    return array.view(np.uint32) if array.dtype == np.int32 else array


@kernel
def _transposed(
    starts: np.ndarray, post: np.ndarray, weight: np.ndarray, sign: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    input_starts = np.zeros_like(starts)
    for cell in post:
        input_starts[cell + 1] += 1
    for cell in range(len(starts) - 1):
        input_starts[cell + 1] += input_starts[cell]
    free = input_starts.copy()
    pre, weights, signs = np.empty_like(post), np.empty_like(weight), np.empty_like(sign)
    for cell in range(len(starts) - 1):
        for each in range(starts[cell], starts[cell + 1]):
            place = free[post[each]]
            free[post[each]] += 1
            pre[place], weights[place], signs[place] = cell, weight[each], sign[each]
    return input_starts, pre, weights, signs


@kernel
def _within(
    starts: np.ndarray, post: np.ndarray, weight: np.ndarray, component: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The connections inside components, among the cells that have any, numbered anew."""
    new_starts, number = np.zeros_like(starts), np.empty_like(starts)
    new_post, new_weight = np.empty_like(post), np.empty_like(weight)
    cells = kept = 0
    for cell in range(len(starts) - 1):
        for each in range(starts[cell], starts[cell + 1]):
            new_post[kept], new_weight[kept] = post[each], weight[each]
            kept += component[post[each]] == component[cell]
        if kept > new_starts[cells]:
            number[cell] = cells
            cells += 1
            new_starts[cells] = kept
    for each in range(kept):
        new_post[each] = number[new_post[each]]
    return new_starts[: cells + 1], new_post[:kept], new_weight[:kept]


@_reordering
def _shifted_product(
    starts: np.ndarray, partner: np.ndarray, weight: np.ndarray, factor: float, vector: np.ndarray
) -> np.ndarray:
    """`vector + factor · (matrix vector)`."""
    result = np.empty_like(vector)
    for cell in range(len(vector)):
        total = 0.0
        for each in range(starts[cell], starts[cell + 1]):
            total += weight[each] * vector[partner[each]]
        result[cell] = vector[cell] + factor * total
    return result


@inlined
def _row_sums(
    first: int,
    last: int,
    partner: np.ndarray,
    weight: np.ndarray,
    sign: np.ndarray,
    values: np.ndarray,
) -> tuple[float, float, float]:
    """The three sums go through the same arithmetic, so those that should be equal are, exactly."""
    every = signed = net = 0.0
    for each in range(first, last):
        other, with_sign = partner[each], weight[each] * sign[each]
        every += weight[each] * values[other, 0]
        signed += abs(with_sign) * values[other, 1]
        net += with_sign * values[other, 2]
    return every, signed, net


@kernel
def _pass(
    starts: np.ndarray,
    partner: np.ndarray,
    weight: np.ndarray,
    sign: np.ndarray,
    gain: np.ndarray,
    added: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    """Update each cell in turn, from the latest values of the others."""
    for cell in range(len(values)):
        sums = _row_sums(starts[cell], starts[cell + 1], partner, weight, sign, values)
        for column in range(3):
            values[cell, column] = added[cell, column] + gain[cell] * sums[column]
    return values


@kernel
def _sum_rows(
    starts: np.ndarray,
    partner: np.ndarray,
    weight: np.ndarray,
    sign: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    result = np.empty_like(values)
    for cell in range(len(values)):
        sums = _row_sums(starts[cell], starts[cell + 1], partner, weight, sign, values)
        for column in range(3):
            result[cell, column] = sums[column]
    return result
