"""Turn each recording's moments into a regression on every neuron, seen or hidden.

A target's true inputs are never at hand: those seen carry noise, and the rest are hidden. Each is
replaced by its best linear prediction from the seen regressors, which keeps the weights unbiased.
"""

from dataclasses import dataclass, replace

import numpy as np

from bouton.analytics.recovery.activations import ACTIVATIONS, Activation
from bouton.analytics.recovery.drives.moments import POLES, Moments, reciprocal

EIGENVALUE_FLOOR = 0.05
RIDGE = 0.002
"""A share of the mean variance that is added to every regressor's and every target's.

Near-copies then get no huge weights, and one near-perfect fit cannot outvote all other recordings.
"""
NODES = np.linspace(-4, 4, 17, dtype=np.float32)
DENSITY = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()
"""With `NODES`, a rule for means over a standard normal variable."""


@dataclass(frozen=True)
class Observation:
    """How states become traces: trace = blur · previous + (1 − blur) · state, plus white noise."""

    activation: Activation
    blur: float
    noise: float
    """The noise's standard deviation."""
    linear: bool = False
    """Predict φ(state) from the noisy state itself, not from φ of it: better in heavy noise."""

    @property
    def regressor(self) -> Activation:
        return "identity" if self.linear else self.activation

    @property
    def undone(self) -> np.ndarray:
        """What this frame's noise and the last one's add to a state, once the blur is undone."""
        return self.noise * np.array([1, -self.blur]) / (1 - self.blur)


@dataclass(frozen=True)
class Design:
    """With weights w, a target's residual variance is `variance − 2 w·cross + w·gram·w − (w·own)²`.

    The filter carries a target's own drive and noise over to the next frame, by an amount that
    differs between recordings. So what is unique to its own regressor is projected out of it.
    """

    gram: np.ndarray
    """By filter, block, and two neurons."""
    targets: np.ndarray
    cross: np.ndarray
    """By target, filter, block and neuron."""
    own: np.ndarray
    """Like `cross`: each neuron's covariance with the unique part, scaled to unit variance."""
    variance: np.ndarray
    """By target, filter and block."""
    steps: np.ndarray
    """By target and block; 0 where the block did not see the target."""

    def part(self, rows: slice | np.ndarray) -> "Design":
        fields = ("targets", "cross", "own", "variance", "steps")
        return replace(self, **{name: getattr(self, name)[rows] for name in fields})


@dataclass(frozen=True)
class _Noise:
    """What noise does to one block's regressors, taking its states as normal."""

    slope: np.ndarray
    """Of φ(state) against the state."""
    noisy_slope: np.ndarray
    """Of φ(state + noise) against the state."""
    variance: np.ndarray
    """By filter: the part of each regressor's variance that is noise."""
    carried: np.ndarray
    """By filter: the covariance of a neuron's noise with its own regressor a frame before."""

    @property
    def gain(self) -> np.ndarray:
        return self.slope * reciprocal(self.noisy_slope)


def design(
    blocks: list[Moments],
    size: int,
    observation: Observation,
    targets: np.ndarray,
    weights: np.ndarray | None = None,
) -> Design:
    """Predict hidden neurons from the pooled covariance or, given `weights`, through those."""
    noises = [_noise(block, observation) for block in blocks]
    shape = (len(targets), len(POLES), len(blocks))
    gram = np.empty((*shape[1:], size, size), np.float32)
    cross, own = np.zeros((2, *shape, size), np.float32)
    variance = np.zeros(shape, np.float32)
    steps = np.zeros((len(targets), len(blocks)))
    pooled = _pooled_precision(blocks, noises, size)
    slopes = _pooled_slopes(blocks, noises, size)

    for index, (block, noise) in enumerate(zip(blocks, noises, strict=True)):
        seen, hidden = block.seen, np.setdiff1d(np.arange(size), block.seen)
        identity = np.eye(len(seen), dtype=np.float32)
        # `expected` maps the seen, noisy regressors to every neuron's true one.
        expected = np.empty((len(POLES), size, len(seen)), np.float32)
        of_hidden = pooled[:, hidden]
        completion = -np.linalg.inv(of_hidden[:, :, hidden]) @ of_hidden[:, :, seen]
        denoise = noise.gain[:, None] * (identity - noise.variance[:, :, None] * block.precision)
        expected[:, seen] = denoise
        if weights is None:
            expected[:, hidden] = completion @ denoise
        else:
            # A hidden neuron varies with a seen one because both follow the frame before.
            inputs = weights[np.ix_(hidden, seen)] + weights[np.ix_(hidden, hidden)] @ completion
            lagged = (block.cross - noise.carried[:, :, None] * identity) * noise.gain
            shared = slopes[hidden, None] * (inputs @ lagged.mT) * noise.noisy_slope
            expected[:, hidden] = shared @ block.precision
        covariance = expected @ block.regressors
        gram[:, index] = covariance @ expected.mT
        diagonal = np.einsum("fii->fi", gram[:, index])
        diagonal += RIDGE * diagonal.mean(axis=1, keepdims=True)

        _, rows, columns = np.intersect1d(targets, seen, return_indices=True)
        with_target, unique = block.cross[:, columns], block.precision[:, columns]
        power = (unique @ block.regressors * unique).sum(axis=2, keepdims=True)
        unique *= reciprocal(np.sqrt(np.maximum(power, 0)))
        carried = (with_target * unique).sum(axis=2)
        with_unique = unique @ covariance.mT
        own[rows, :, index] = with_unique.swapaxes(0, 1)
        remaining = with_target @ expected.mT - carried[:, :, None] * with_unique
        cross[rows, :, index] = remaining.swapaxes(0, 1)
        floor = RIDGE * block.targets.mean(axis=1, keepdims=True)
        # Where traces are copies of each other, rounding can explain more than there is.
        variance[rows, :, index] = (np.maximum(block.targets[:, columns] - carried**2, 0) + floor).T
        steps[rows, index] = block.steps * (floor > 0).all()
    return Design(gram, targets, cross, own, variance, steps)


def _noise(block: Moments, observation: Observation) -> _Noise:
    activation, undone = ACTIVATIONS[observation.activation], observation.undone
    amplified = float(undone @ undone)
    spread = np.sqrt(np.maximum(block.variance - amplified, 1e-3 * block.variance))
    states = block.mean[:, None] + spread[:, None] * NODES
    noisy = ACTIVATIONS[observation.regressor](states[:, :, None] + amplified**0.5 * NODES)
    mean = noisy @ DENSITY
    slope = (activation(states) * NODES) @ DENSITY * reciprocal(spread)
    noisy_slope = (mean * NODES) @ DENSITY * reciprocal(spread)
    # The noise in a regressor is a copy of the trace's, plus a white remainder from φ's bend.
    remainder = np.square(noisy - mean[:, :, None]) @ DENSITY @ DENSITY - noisy_slope**2 * amplified
    variance, carried = [], []
    for pole in POLES:
        response = np.convolve(pole ** np.arange(60), [1, -1])
        coloured = np.convolve(response, undone)
        variance.append(noisy_slope**2 * (coloured @ coloured) + remainder * (response @ response))
        carried.append(noisy_slope * (coloured[1:] @ coloured[:-1]))
    return _Noise(slope, noisy_slope, np.array(variance, "f4"), np.array(carried, "f4"))


def _pooled_precision(blocks: list[Moments], noises: list[_Noise], size: int) -> np.ndarray:
    """By filter, the inverse covariance of all true regressors.

    Pairs come from different recordings, so the pooled matrix is often indefinite. Its most
    negative eigenvalue measures that error, and no eigenvalue is believed below it.
    """
    total, steps = np.zeros((len(POLES), size * size)), np.zeros(size * size)
    for block, noise in zip(blocks, noises, strict=True):
        pairs = (block.seen[:, None] * size + block.seen).ravel()
        signal = block.regressors - noise.variance[:, :, None] * np.eye(len(block.seen), dtype="f4")
        signal *= block.steps * np.outer(noise.gain, noise.gain)
        for row, values in zip(total, signal, strict=True):
            row[pairs] += values.ravel()
        steps[pairs] += block.steps
    covariance = (total / np.maximum(steps, 1)).reshape(-1, size, size)
    variance = np.einsum("fii->fi", covariance)
    scale = np.maximum(variance, 1e-4 * np.abs(variance).mean() + 1e-30) ** -0.5
    scale = scale[:, :, None] * scale[:, None, :]
    values, vectors = np.linalg.eigh(covariance * scale)
    values = np.maximum(values, np.maximum(EIGENVALUE_FLOOR, -values[:, :1]))
    return (scale * ((vectors / values[:, None, :]) @ vectors.mT)).astype(np.float32)


def _pooled_slopes(blocks: list[Moments], noises: list[_Noise], size: int) -> np.ndarray:
    seen = np.concatenate([block.seen for block in blocks])
    total = np.bincount(seen, np.concatenate([noise.slope for noise in noises]), size)
    return (total / np.bincount(seen, minlength=size)).astype(np.float32)
