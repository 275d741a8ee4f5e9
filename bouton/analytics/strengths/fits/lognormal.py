"""Whether a lognormal fits a tail better than a power law does."""

import math

import numpy as np


def compare_lognormal(
    values: np.ndarray, counts: np.ndarray, exponent: float
) -> tuple[float, float]:
    """The log-likelihood that a lognormal gains on the fitted power law, and its p-value.

    With x = ln(s/start), the discrete lognormal is p(s) ∝ exp(−a·x − b·x²), b ≥ 0. The power
    law is its edge b = 0, so twice the gain is 0 or χ²(1), half of the time each. The
    likelihood is concave in (a, b), and Newton's method climbs it from the power law.
    """
    start, partners = values[0], counts.sum()
    logs = np.log(values / start)
    observed = np.array([logs @ counts, logs**2 @ counts]) / partners
    x, log_weights = _support(start, max(50 / (exponent - 1), 2 * logs[-1]))
    features = np.array([x, x**2])

    def evaluate(point: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean log-likelihood, and each node's probability."""
        terms = log_weights - point @ features
        mass = np.exp(terms - terms.max())
        return -point @ observed - terms.max() - math.log(mass.sum()), mass / mass.sum()

    point = np.array([exponent, 0.0])
    power_law, mass = evaluate(point)
    if features[1] @ mass <= observed[1]:  # The tail is no lighter than the power law's.
        return 0.0, 1.0
    best = power_law
    for _ in range(100):
        mean = features @ mass
        centred = features - mean[:, None]
        step = np.linalg.lstsq((centred * mass) @ centred.T, mean - observed)[0]
        if partners * (step @ (mean - observed)) < 1e-9:
            break
        for trial in point + step * 0.5 ** np.arange(30)[:, None]:
            likelihood, trial_mass = evaluate(trial)
            if trial[1] >= 0 and likelihood > best:
                point, best, mass = trial, likelihood, trial_mass
                break
        else:
            break
    gain = float(partners * (best - power_law))
    return gain, math.erfc(math.sqrt(gain)) / 2


def _support(start: float, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """Nodes x and log weights that sum over s: 1,000 whole numbers, then Simpson's rule in x."""
    whole = np.log1p(np.arange(1000) / start)
    far, step = np.linspace(0, reach, 2001, retstep=True)
    far += math.log1p(999.5 / start)
    simpson = np.r_[1, np.tile([4, 2], 1000)[:-1], 1] * step / 3
    return np.r_[whole, far], np.r_[np.zeros(1000), np.log(simpson * start) + far]
