"""What the traces' spectra say of the microscope: the calcium blur, and a bound on the noise."""

import numpy as np

from bouton.analytics.recovery.recordings import Block

WINDOW = 64
BINS = np.arange(2, WINDOW // 2)
"""The two lowest frequencies are left out: slow drive and bleaching own them."""
COSINES = np.cos(2 * np.pi * BINS / WINDOW)
MOST_TRACES = 400
BLURS = (0.15, 0.95)
"""Less blur than the first is taken as none, and more than the second is not undone."""


def spectra(blocks: list[Block]) -> np.ndarray:
    """Welch spectra of an even sample of the traces, a row each. White noise gives its variance.

    They are taken from differences, whose spectra are flat enough for the window not to distort.
    """
    taper = np.hanning(WINDOW + 1)[:-1]
    stride = 1 + sum(len(block.seen) for block in blocks) // MOST_TRACES
    rows = [np.empty((0, len(BINS)))]
    for index, block in enumerate(blocks):
        whole = (block.history >= WINDOW) & (block.history % (WINDOW // 2) == 0)
        if whole.any():
            frames = np.flatnonzero(whole)[:, None] + np.arange(-WINDOW, 1)
            windows = np.diff(block.values[:, index % stride :: stride].T[:, frames])
            power = np.abs(np.fft.rfft(windows * taper)[..., BINS]) ** 2
            rows.append(power.mean(axis=1) / (taper @ taper) / (2 - 2 * COSINES))
    power = np.vstack(rows)
    return power[power.min(axis=1) > 0]


def noise_ceiling(power: np.ndarray) -> float:
    """The most variance that observation noise can have: no trace has less at high frequencies."""
    return 1.25 * float(np.quantile(power[:, -10:].mean(axis=1), 0.1)) if len(power) else 0.0


def blur(power: np.ndarray) -> float:
    """The decay that all traces share, by Whittle's likelihood on a coarse and a fine grid."""
    if not len(power):
        return 0.0
    ceiling = noise_ceiling(power)
    power = (power / ceiling).astype(np.float32)

    def best(decays: np.ndarray, noises: np.ndarray) -> tuple[float, float]:
        grid = [(decay, noise) for decay in decays for noise in noises]
        return min(grid, key=lambda pair: _misfit(power, *pair))

    decay, noise = best(np.linspace(0, 0.9, 7), np.linspace(0, 0.9, 7))
    for step in (0.05, 0.02):
        near = step * np.arange(-2, 3)
        decay, noise = best(
            np.unique((decay + near).clip(0, BLURS[1])), np.unique((noise + near).clip(0))
        )
    return round(float(decay), 2) if decay >= BLURS[0] else 0.0


def _misfit(power: np.ndarray, decay: float, noise: float) -> float:
    """Fit each spectrum as shared noise plus its own blurred mixture of white and slow activity."""
    blurred = 1 / (1 + decay**2 - 2 * decay * COSINES)
    shapes = np.array([blurred, blurred / (1 - COSINES) ** 2], np.float32)
    amounts = np.column_stack([(power / shapes[0]).mean(axis=1), power[:, 0] / shapes[1, 0] / 2])
    for _ in range(25):  # Each multiplicative update keeps the amounts positive.
        inverse = 1 / (amounts @ shapes + float(noise))
        amounts *= ((power * inverse**2) @ shapes.T) / (inverse @ shapes.T)
    expected = amounts @ shapes + float(noise)
    return float((np.log(expected) + power / expected).mean(dtype=float))
