"""The influence that remains when a linear network has settled."""

from __future__ import annotations

from contextlib import suppress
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

Rows = tuple[np.ndarray, ...]
"""Where each cell's connections start, and their other cells, weights and signs."""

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
    # A cell sums over its inputs or, if the walks are followed upstream, over its outputs.
    order, rows = circuit.output_rows if upstream else circuit.input_rows
    speaks = speaks[order, None]
    start = np.repeat(np.asarray(seed, float)[order, None], 3, axis=1)
    gain = scale * speaks
    # Columns: the sum over all walks, over those with signs, and over those times their signs.
    sums = _settle(rows, gain.ravel(), start if upstream else start * speaks)
    arriving = np.empty_like(sums)
    arriving[order] = _sum_rows(*rows, sums) * (gain if upstream else scale)
    every, signed, net = arriving.T
    return np.maximum([(signed + net) / 2, (signed - net) / 2, every - signed], 0)


def stable_scale(circuit: Circuit) -> float:
    """The factor that gives the unsigned synapse counts a spectral radius of 0.99.

    With no cycle the radius is 0, and the factor is 1 over the largest sum of a cell's inputs.
    """
    _, (starts, pre, weight, _) = circuit.input_rows
    shape = circuit.size, circuit.size
    weights = csr_array((weight, pre.view(np.int32), starts.view(np.int32)), shape)
    _, component = connected_components(weights, connection="strong")
    # The connections between components change no eigenvalue, but make them hard to compute.
    within = _within(starts, pre, weight, component)
    if not within.any():
        return 1 / (weights.sum(1).max(initial=0) or 1)
    return RADIUS / _spectral_radius(csr_array((within, weights.indices, weights.indptr), shape))


def arranged(
    size: int, row: np.ndarray, partner: np.ndarray, weight: np.ndarray, sign: np.ndarray
) -> tuple[np.ndarray, Rows]:
    """Gather the connections by one of their cells, with the cells numbered anew.

    Returns the old number of each cell, and the rows. The longest come first, so that the cells
    that are read most lie together in memory, and the processor foresees where a row ends.
    """
    if not weight.all():
        row, partner, sign, weight = (each[weight > 0] for each in (row, partner, sign, weight))
    lengths = _lengths(row, size)
    order = np.argsort(-lengths.clip(max=2**15 - 1).astype(np.int16), kind="stable")
    number, starts = np.empty(size, np.uint32), np.zeros(size + 1, np.uint32)
    number[order], starts[1:] = np.arange(size), lengths[order].cumsum()
    return order, (starts, *_filled(starts[number], number, row, partner, weight, sign))


def _spectral_radius(weights: csr_array) -> float:
    size = weights.shape[0]
    if size > 100:
        # Orthogonalising costs more than a product, so ARPACK is given a power of the matrix.
        # With the identity added, no other eigenvalue is as large as the one that is sought.
        arrays = weights.indptr.view(np.uint32), weights.indices.view(np.uint32), weights.data
        shift = weights.data.sum() / np.count_nonzero(weights.data > 0)

        def cubed(vector: np.ndarray) -> np.ndarray:
            for _ in range(3):
                vector = _shifted_product(*arrays, 1 / shift, vector)
            return vector

        operator = LinearOperator((size, size), cubed, dtype=float)
        options = {"ncv": 12, "tol": 1e-9, "maxiter": 100, "return_eigenvectors": False}
        with suppress(ArpackError), threadpool_limits(1, "blas"):
            [value] = eigs(operator, 1, v0=weights @ np.ones(size), **options)
            return float((abs(value) ** (1 / 3) - 1) * shift)
    on_cycles = np.flatnonzero(weights.sum(1))
    if len(on_cycles) > DENSE:
        raise TooLargeError(
            "The spectral radius of this wiring cannot be computed, as happens when it is one "
            "long ring of cells. Use --steps in place of --steady-state."
        )
    return float(abs(np.linalg.eigvals(weights[on_cycles][:, on_cycles].toarray())).max())


def _settle(rows: Rows, gain: np.ndarray, start: np.ndarray) -> np.ndarray:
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
        guess, _ = bicgstab(
            operator, first.ravel(), first.ravel(), rtol=0, atol=ABSOLUTE, maxiter=200
        )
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


@kernel
def _lengths(row: np.ndarray, size: int) -> np.ndarray:
    lengths = np.zeros(size, np.int32)
    for cell in row:
        lengths[cell] += 1
    return lengths


@kernel
def _filled(
    free: np.ndarray,
    number: np.ndarray,
    row: np.ndarray,
    partner: np.ndarray,
    weight: np.ndarray,
    sign: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Put each connection in the next free place of its row."""
    partners = np.empty(len(row), np.uint32)  # numba checks a signed index for being negative
    weights, signs = np.empty_like(weight), np.empty_like(sign)
    for each in range(len(row)):
        place = free[row[each]]
        free[row[each]] += 1
        partners[place] = number[partner[each]]
        weights[place], signs[place] = weight[each], sign[each]
    return partners, weights, signs


@kernel
def _within(
    starts: np.ndarray, partner: np.ndarray, weight: np.ndarray, component: np.ndarray
) -> np.ndarray:
    """The weights, with 0 for those between components."""
    within = np.empty_like(weight)
    for cell in range(len(component)):
        for each in range(starts[cell], starts[cell + 1]):
            within[each] = weight[each] * (component[partner[each]] == component[cell])
    return within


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
